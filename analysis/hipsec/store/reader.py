"""Reading a folder of results, also while a sweep writes to it."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hipsec._core import InputError
from hipsec.runs import Block, Record, Runs, blocks_of
from hipsec.store import files

if TYPE_CHECKING:
    import pandas as pd


def read_points(folder: Path) -> dict[tuple[object, ...], Runs]:
    """Each point's runs, by the values of its settings."""
    from hipsec.store import arrow

    parts = files.parts(folder)
    layouts = files.read_manifest(folder)["columns"]
    found: dict[Path, list[Block]] = {}
    # A part that has gone by now is in the whole file, so that is read last.
    for path in [*parts, folder / files.RECORDS]:
        with _reading(path), contextlib.suppress(FileNotFoundError):
            found[path] = list(arrow.read(path, layouts))
    points: dict[tuple[object, ...], Runs] = {}
    for path in [folder / files.RECORDS, *parts]:
        for block in found.get(path, ()):
            points.setdefault(block.key(), Runs()).add(block)
    return points


def read(folder: Path) -> tuple[pd.DataFrame, Record]:
    """The records, and the manifest."""
    from hipsec.store import arrow

    manifest = files.read_manifest(folder)
    if not files.has_records(folder):
        raise InputError(f"{folder} holds no records; run the study again with --out {folder}")
    given = [key for study in manifest["studies"] for key in study["keys"]]
    if files.parts(folder):
        blocks = blocks_of(list(read_points(folder).values()))
        return to_frame(blocks, given, manifest["costs"]), manifest
    with _reading(folder / files.RECORDS):
        table = arrow.read_table(folder / files.RECORDS)
    return _annotated(table.to_pandas(), given, manifest["costs"]), manifest


def to_frame(blocks: Sequence[Block], given: Iterable[str], costs: list[Record]) -> pd.DataFrame:
    from hipsec.store import arrow

    return _annotated(arrow.to_table(blocks, arrow.schema_of(blocks)).to_pandas(), given, costs)


def _annotated(frame: pd.DataFrame, given: Iterable[str], costs: list[Record]) -> pd.DataFrame:
    """With what figures need to know beyond the records."""
    estimated = {cost["device"] for cost in costs if cost["power_basis"] == "derived"}
    frame.attrs = {"given": list(dict.fromkeys(given)), "estimated_energy": sorted(estimated)}
    return frame


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"{path} is damaged ({error}); move it away, and run the study again for its runs"
        ) from None


def unfinished(folder: Path) -> str:
    return f"the last sweep into {folder} has not finished, so runs are missing; run it again"
