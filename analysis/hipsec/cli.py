"""The command line. Exit status: 0 done, 2 bad input, 1 anything else."""

import itertools
import json
import signal
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Annotated

import typer

from hipsec import _core, cautions, listings, records, runner, store, summary, terminal
from hipsec import explain as explaining
from hipsec._core import InputError
from hipsec.compare import figure, plan, results, table
from hipsec.emulate.command import WithCommand, emulate
from hipsec.options import Arguments, Format, FormatOption, Jobs, Out, print_records
from hipsec.records import Record
from hipsec.study import Point, Study, cautions_before
from hipsec.version import __version__

app = typer.Typer(
    help="What HIP and IKE cost on small devices, in time, bytes and joules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
profile_app = typer.Typer(help="The devices and their costs.", no_args_is_help=True)
app.add_typer(profile_app, name="profile")


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print it.")] = False) -> None:
    if version:
        print(f"hipsec {__version__}")
        raise typer.Exit


@app.command()
def compare(
    arguments: Arguments = None,
    out: Out = None,
    jobs: Jobs = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """RSA, ECC and CLS on the N810, Imote2 and E51: a table and a figure.

    The figure goes to --out, or else to results/compare.
    """
    study = plan.study_for(Study.from_arguments(arguments or []))
    points = plan.points_of(study)
    _prepare(study, points, out)
    folder = out or Path("results/compare")
    store.make_folder(folder)
    n = len(points)
    groups = _simulate(points + plan.at_bound(points, "low") + plan.at_bound(points, "high"), jobs)
    entries = list(map(results.Entry, groups[:n], groups[n : 2 * n], groups[2 * n :]))
    panels = results.arrange(points, entries)
    _finish(points, groups[:n], out, form, lambda: table.show(panels))
    if files := figure.write(panels, folder):
        stream = sys.stdout if form is Format.TABLE else sys.stderr
        print("\nFigure:", ", ".join(map(str, files)), file=stream)


@app.command()
def run(
    arguments: Arguments = None,
    out: Out = None,
    jobs: Jobs = None,
    form: FormatOption = Format.TABLE,
    pcap: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write captures and their keys here.")
    ] = None,
) -> None:
    """Any experiment, once or swept."""
    study = Study.from_arguments(arguments or [])
    points = study.points()
    _prepare(study, points, out)
    if pcap:
        store.make_folder(pcap)
    groups = _simulate(points, jobs, pcap)
    _finish(points, groups, out, form, lambda: summary.show(groups, list(points[0].given)))
    for message in cautions.about_fairness(groups):
        terminal.warn(message)


@app.command()
def explain(
    arguments: Arguments = None,
    number: Annotated[int, typer.Option("--run", min=1, max=2**62, help="The run's number.")] = 1,
    form: FormatOption = Format.TABLE,
) -> None:
    """One run taken apart: its steps and waits, and each cost with its source."""
    study = Study.from_arguments(arguments or [])
    points = study.points()
    if len(points) > 1:
        swept = [key for key in points[0].given if len({p.given.get(key) for p in points}) > 1]
        raise InputError(
            f"explain takes one run, but these settings sweep {len(points)} points; "
            f"give one value for {', '.join(swept) or 'each key of the cases'}"
        )
    _prepare(study, points, None)
    record, charges, steps = explaining.explain(points[0], number)
    if form is Format.JSON:
        print(json.dumps({"record": record, "charges": charges, "steps": steps}, indent=1))
    else:
        print_records(charges, form, lambda: explaining.show(points[0], record, charges, steps))


app.command(cls=WithCommand)(emulate)


@profile_app.command("list")
def profile_list(form: FormatOption = Format.TABLE) -> None:
    """The built-in devices, and how many of their costs were measured."""
    _list(listings.profile_rows(), form)


@profile_app.command("show")
def profile_show(
    name: Annotated[str, typer.Argument(help="A built-in name, or a TOML or CSV file.")],
    form: FormatOption = Format.TABLE,
) -> None:
    """Each cost of a device, with its basis and source."""
    profile = _core.profile(name)
    print_records(profile["costs"], form, lambda: listings.show_profile(profile))


@app.command()
def keys(form: FormatOption = Format.TABLE) -> None:
    """The keys of a study."""
    _list(listings.key_rows(), form)


@app.command()
def algorithms(form: FormatOption = Format.TABLE) -> None:
    """The values of auth and kex, with their security levels and sizes."""
    _list([dict(entry) for entry in _core.algorithms()], form)


def _prepare(study: Study, points: Sequence[Point], out: Path | None) -> None:
    runner.check(points)
    if out:
        store.claim(out, points)
    for message in study.unused_keys(points) + cautions_before(points):
        terminal.warn(message)


def _simulate(
    points: Sequence[Point], jobs: int | None, pcap: Path | None = None
) -> list[list[Record]]:
    with terminal.progress(sum(point.runs for point in points)) as advance:
        return runner.simulate(points, jobs or runner.default_jobs(), pcap, advance)


def _finish(
    points: Sequence[Point],
    groups: cautions.Groups,
    out: Path | None,
    form: Format,
    show: Callable[[], None],
) -> None:
    rows = records.flatten(groups)
    if out:
        store.write(out, points, rows)
    print_records(rows, form, show)
    sys.stdout.flush()
    for message in cautions.about_runs(groups):
        terminal.warn(message)


def _list(rows: list[Record], form: Format) -> None:
    print_records(rows, form, lambda: listings.show_rows(rows))


def main() -> None:
    # Python would hold Ctrl-C back until a simulation returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        ours = itertools.takewhile(lambda a: a != "--" or "emulate" not in sys.argv, sys.argv[1:])
        if not all(argument.isprintable() for argument in ours):
            raise InputError("an argument holds characters that are not text; remove them")
        app(prog_name="hipsec")
    except InputError as error:
        print(f"hipsec: {error}", file=sys.stderr)
        sys.exit(2)
    except (OSError, RuntimeError, BrokenExecutor) as error:
        print(f"hipsec: {error}", file=sys.stderr)
        sys.exit(1)
