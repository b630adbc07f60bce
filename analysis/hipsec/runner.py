"""Checking and simulating points, in one process or several."""

from __future__ import annotations

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from hipsec._core import InputError
from hipsec.records import Record
from hipsec.study import Point

MOST_RUNS_IN_A_BATCH = 200
MOST_PROBLEMS_SHOWN = 10


@dataclass(frozen=True)
class _Batch:
    index: int
    point: Point
    runs: range
    pcap: Path | None


def default_jobs() -> int:
    return len(os.sched_getaffinity(0))


def check(points: Sequence[Point]) -> None:
    """Raise one InputError with what is wrong at any point."""
    problems: dict[str, None] = {}
    for point in points:
        try:
            point.settings().check()
        except InputError as error:
            problems.update(dict.fromkeys(str(error).splitlines()))
            if len(problems) >= MOST_PROBLEMS_SHOWN:
                break
    if problems:
        raise InputError("\n".join(problems))


def simulate(
    points: Sequence[Point],
    jobs: int,
    pcap: Path | None = None,
    advance: Callable[[int], object] = lambda runs: None,
) -> list[list[Record]]:
    """The records of each point. They do not depend on the number of jobs."""
    total = sum(point.runs for point in points)
    size = max(1, min(MOST_RUNS_IN_A_BATCH, total // (8 * jobs)))
    batches = [
        _Batch(index, point, range(first, min(first + size, point.runs + 1)), pcap)
        for index, point in enumerate(points)
        for first in range(1, point.runs + 1, size)
    ]
    results: list[list[Record]] = [[] for _ in points]
    for batch, records in zip(batches, _map(batches, min(jobs, len(batches))), strict=True):
        results[batch.index] += records
        advance(len(records))
    return results


def _map(batches: Sequence[_Batch], jobs: int) -> Iterator[list[Record]]:
    if jobs <= 1:
        yield from map(_run, batches)
        return
    # Forked workers start at once, with ns-3 and the profiles already loaded.
    pool = ProcessPoolExecutor(jobs, mp_context=multiprocessing.get_context("fork"))
    try:
        yield from pool.map(_run, batches)
    finally:
        pool.shutdown(cancel_futures=True)


def _run(batch: _Batch) -> list[Record]:
    settings = batch.point.settings()
    shared = settings.to_record()
    records = []
    for run in batch.runs:
        record = shared | {"run": run}
        prefix = ""
        if batch.pcap is not None:
            name = f"{batch.index + 1:03}-{shared['protocol']}-{shared['auth']}-run{run}"
            record["pcap"] = name
            prefix = str(batch.pcap / name)
        records.append(record | settings.run(run, prefix))
    return records
