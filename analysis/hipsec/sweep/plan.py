"""A study's points, checked, with all that identifies their results."""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hipsec import _core, worker
from hipsec._core import InputError
from hipsec.runs import Record
from hipsec.study import Point, Study, cautions_before

MOST_PROBLEMS_SHOWN = 10

Key = tuple[object, ...]


@dataclass(frozen=True)
class Plan:
    """No two points have the same settings. `profiles` holds the text of each file, read once."""

    study: Study
    points: list[Point]
    keys: list[Key]
    profiles: dict[str, str]
    identity: Record
    warnings: list[str]


def make(study: Study, points: Sequence[Point] | None = None) -> Plan:
    """Raises one InputError with what is wrong at any point."""
    points = study.points() if points is None else points
    names = sorted({name for point in points for name in point.profiles()})
    files = {n: _core.read_text_file(n) for n in names if n not in _core.profile_names()}
    hashes = worker.apart(_check, points, names, files)
    unique: dict[Key, Point] = {}
    for point in points:
        key = tuple(sys.intern(v) if isinstance(v, str) else v for v in point.record().values())
        if (earlier := unique.setdefault(key, point)).runs < point.runs:
            unique[key] = replace(point, given=earlier.given)
    program = study.program
    identity = {
        "model": _core.model_version(),
        "program": {"name": program.name, "sha256": program.digest} if program else None,
        "profiles": hashes,
    }
    warnings = study.unused_keys(points) + cautions_before(points)
    return Plan(study, list(unique.values()), list(unique), files, identity, warnings)


def profile_hashes(names: Sequence[str]) -> dict[str, str]:
    """Of what each says, however its file was saved."""
    texts = (json.dumps(_core.profile(name)).encode() for name in names)
    return {n: hashlib.sha256(text).hexdigest() for n, text in zip(names, texts, strict=True)}


def _check(points: Sequence[Point], names: Sequence[str], files: dict[str, str]) -> dict[str, str]:
    _core.pin_profiles(files)
    problems: dict[str, None] = {}
    for point in points:
        try:
            if not point.program:
                point.settings().check()
        except InputError as error:
            problems.update(dict.fromkeys(str(error).splitlines()))
            if len(problems) >= MOST_PROBLEMS_SHOWN:
                break
    if problems:
        raise InputError("\n".join(problems))
    return profile_hashes(names)
