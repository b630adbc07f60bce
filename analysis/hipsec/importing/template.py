"""The costs that a study lacks, as a CSV profile to fill in."""

import os
from pathlib import Path

from hipsec import _core, worker
from hipsec._core import InputError
from hipsec.runs import Record
from hipsec.study import Point, Study

COLUMNS = ["algorithm", "operation", "time_ms", "source", "extends", "role"]


def rows(study: Study, folder: Path) -> list[Record]:
    """`extends` is as seen from the folder."""
    if study.program:
        raise InputError("experiment: only the needs of a built-in experiment are known beforehand")
    roles: dict[tuple[str, str, str], dict[str, None]] = {}
    for role, device, algorithm, operation in worker.apart(_lacking, study.points()):
        if device not in _core.profile_names():
            device = os.path.join(".", os.path.relpath(device, folder))  # noqa: PTH118 (keeps ./)
        roles.setdefault((device, algorithm, operation), {})[role] = None
    return [
        dict(zip(COLUMNS, (algorithm, operation, None, None, device, " ".join(who)), strict=True))
        for (device, algorithm, operation), who in sorted(roles.items())
    ]


def _lacking(points: list[Point]) -> set[tuple[str, str, str, str]]:
    return {
        (row["role"], row["device"], row["algorithm"], row["operation"])
        for point in points
        for row in point.settings().lacking()
    }
