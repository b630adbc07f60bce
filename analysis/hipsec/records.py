"""Records, and the formats in which programs read them."""

import csv
import itertools
import json
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

Record = dict[str, Any]


def flatten(groups: Iterable[Sequence[Record]]) -> list[Record]:
    return list(itertools.chain.from_iterable(groups))


def columns(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(itertools.chain.from_iterable(records)))


def write_csv(records: Sequence[Record], out: TextIO) -> None:
    names = columns(records)
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(names)
    writer.writerows([_cell(record.get(name)) for name in names] for record in records)


def write_json(records: Sequence[Record], out: TextIO) -> None:
    """An array, with one record on each line."""
    out.write("[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@")):
        return "'" + value  # or a spreadsheet would run it as a formula
    return value
