"""Text for people. Nothing printed here is read as markup."""

import contextlib
import math
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

TEXT_WIDTH = 100


def _console(width: int | None = None) -> Console:
    return Console(markup=False, highlight=False, emoji=False, width=width)


def heading(text: str) -> None:
    _console().print(Text("\n" + text, style="bold"), soft_wrap=True)


def paragraph(text: str, bullet: str = "") -> None:
    width = min(_console().width, TEXT_WIDTH) if sys.stdout.isatty() else TEXT_WIDTH
    print(
        textwrap.fill(
            text,
            max(width, 40),
            initial_indent=bullet,
            subsequent_indent=" " * len(bullet),
            break_on_hyphens=False,
            break_long_words=False,
        )
    )


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A header that ends in ">" aligns its column to the right. No cell is ever cut short."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for header in headers:
        grid.add_column(header.rstrip(">"), justify="right" if header.endswith(">") else "left")
    for row in rows:
        grid.add_row(*map(Text, row))
    console = _console(width=100_000)
    with console.capture() as capture:
        console.print(grid)
    print(*(line.rstrip() for line in capture.get().splitlines()), sep="\n")


def number(value: float | None, digits: int = 4) -> str:
    """To so many significant digits, without an exponent; "-" if there is none."""
    if value is None:
        return "-"
    if value == 0:
        return "0"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    return f"{value:.{min(decimals, 9)}f}"


def percent(share: float) -> str:
    """Only all is 100% and only nothing is 0%."""
    rounded = round(100 * share)
    if rounded == 100 and share < 1:
        return ">99%"
    return "<1%" if rounded == 0 and share > 0 else f"{rounded}%"


def setting(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if value is None:
        return "-"
    return f"{value:g}" if isinstance(value, float) else str(value)


@contextlib.contextmanager
def progress(total: int) -> Iterator[Callable[[int], None]]:
    """A bar on standard error, if that is a terminal. Without a thread, since workers fork."""
    if not sys.stderr.isatty():
        yield lambda runs: None
        return
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, auto_refresh=False, transient=True) as bar:
        console.show_cursor()  # Ctrl-C would leave it hidden
        task = bar.add_task(f"{total:,} runs", total=total)
        yield lambda runs: bar.update(task, advance=runs, refresh=True)
