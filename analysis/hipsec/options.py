"""Options that several commands share."""

import enum
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from hipsec import records
from hipsec.records import Record


class Format(enum.StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


Arguments = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[STUDY.toml] [KEY=VALUE ...]",
        help="A study file, and settings that override it. KEY=A,B sweeps. See `hipsec keys`.",
        show_default=False,
    ),
]
FormatOption = Annotated[
    Format, typer.Option("--format", help="A summary for people, or records for programs.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Processes; by default one for each core.")
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Store the records here.")]


def print_records(rows: Sequence[Record], form: Format, show: Callable[[], None]) -> None:
    if form is Format.TABLE:
        show()
    else:
        (records.write_csv if form is Format.CSV else records.write_json)(rows, sys.stdout)
