"""Studies: settings, from a file or a command line, and the points that they sweep."""

from __future__ import annotations

import itertools
import math
import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hipsec import _core
from hipsec._core import InputError

FORMAT = 1
MAX_RUNS = 10_000_000
KEYS = {key["name"]: key for key in _core.setting_keys()}

Axes = dict[str, list[str]]


@dataclass(frozen=True)
class Point:
    """One value for each key that was given, and how often to run it."""

    given: dict[str, str]
    runs: int

    def settings(self) -> _core.Settings:
        return _core.Settings(self.given)


@dataclass(frozen=True)
class Study:
    """Axes that are crossed with each other, once for each case."""

    axes: Axes = field(default_factory=dict)
    cases: list[Axes] = field(default_factory=list)

    @staticmethod
    def from_mapping(contents: Mapping[str, object], folder: Path | None = None) -> Study:
        """Profiles are looked for in `folder` first."""
        table = dict(leaves(contents))
        check_format(table)
        cases = table.pop("case", [])
        if not isinstance(cases, list) or not all(isinstance(case, Mapping) for case in cases):
            raise InputError("case: write each one as a [[case]] table")
        return Study(_axes(table.items(), folder), [_axes(leaves(case), folder) for case in cases])

    @staticmethod
    def from_file(path: Path) -> Study:
        contents = read_toml(path)
        try:
            return Study.from_mapping(contents, path.parent)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @staticmethod
    def from_arguments(arguments: Sequence[str]) -> Study:
        """An optional file, and KEY=VALUE or KEY=A,B settings that override it."""
        files = [a for a in arguments if "=" not in a or _is_study_file(a)]
        stray = [a for a in files if not os.path.lexists(a) and not a.lower().endswith(".toml")]
        if stray or len(files) > 1:
            raise InputError(
                f"'{(stray or files[1:])[0]}': give at most one study file, and settings as "
                "KEY=VALUE or KEY=A,B without spaces"
            )
        pairs: list[tuple[str, object]] = []
        for key, value in (a.split("=", 1) for a in arguments if a not in files):
            whole = "," not in value or os.path.isfile(value)  # noqa: PTH113 (never raises)
            pairs.append((key.strip().lower(), [value] if whole else value.split(",")))
        base = Study.from_file(Path(files[0])) if files else Study()
        return base.overridden(Study(_axes(pairs, None)))

    def overridden(self, other: Study) -> Study:
        """The other's keys win, over those of cases too."""
        cases = [{k: v for k, v in case.items() if k not in other.axes} for case in self.cases]
        return Study(self.axes | other.axes, other.cases or cases)

    def points(self) -> list[Point]:
        cases = [self.axes | case for case in self.cases or [{}]]
        total = sum(math.prod(map(len, case.values())) * _runs(case) for case in cases)
        if total > MAX_RUNS:
            raise InputError(
                f"the study has {total:,} runs, and the limit is {MAX_RUNS:,}; "
                "lower runs or shorten an axis"
            )
        points: dict[frozenset[tuple[str, str]], Point] = {}
        for case in cases:
            axes = {key: values for key, values in case.items() if key != "runs"}
            for values in itertools.product(*axes.values()):
                given = dict(zip(axes, values, strict=True))
                points.setdefault(frozenset(given.items()), Point(given, _runs(case)))
        return list(points.values())

    def unused_keys(self, points: Sequence[Point]) -> list[str]:
        """A warning for each key that has an effect at no point."""
        messages = []
        for name in dict.fromkeys(itertools.chain(self.axes, *self.cases)):
            key = KEYS.get(name)
            if key and (other := key["only_key"]):
                values = {point.given.get(other, KEYS[other]["default"]) for point in points}
                if values.isdisjoint(key["only_values"]):
                    wanted = " or ".join(key["only_values"])
                    messages.append(f"{name} has no effect unless {other} is {wanted}")
        return messages


def read_toml(path: Path) -> dict[str, object]:
    text = _core.read_text_file(str(path))
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f'{path}: not valid TOML: {error}. Text takes quotes (delay = "5ms"), '
            "numbers a decimal point, and a title a # in front"
        ) from None


def check_format(table: dict[str, object]) -> None:
    """Takes the key out of the table."""
    if table.pop("format", FORMAT) != FORMAT:
        raise InputError(f"format: this version reads format {FORMAT}; upgrade hipsec")


def cautions_before(points: Sequence[Point]) -> list[str]:
    """What a user must be told before these run, each thing once."""
    return list(filter(None, dict.fromkeys(point.settings().caution() for point in points)))


def _is_study_file(argument: str) -> bool:
    return argument.lower().endswith(".toml") and os.path.lexists(argument)


def _runs(axes: Axes) -> int:
    return int(axes.get("runs", ["1"])[0])


def leaves(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    seen = set()
    for name, value in table.items():
        key = prefix + str(name).strip().lower()
        nested = isinstance(value, Mapping) and key != "case"
        for leaf in leaves(value, key + ".") if nested else [(key, value)]:  # type: ignore[arg-type]
            if leaf[0] in seen:
                raise InputError(f"{leaf[0]} is given twice; keep one")
            seen.add(leaf[0])
            yield leaf


def _axes(pairs: Iterable[tuple[str, object]], folder: Path | None) -> Axes:
    axes: Axes = {}
    for key, given in pairs:
        if key in axes:
            raise InputError(f"{key} is given twice; to sweep it, write {key}=A,B")
        many = isinstance(given, Iterable) and not isinstance(given, str)
        values = list(given) if many else [given]  # type: ignore[call-overload]
        if not values:
            raise InputError(f"{key}: the list is empty; give at least one value")
        axes[key] = list(dict.fromkeys(_checked(key, value, folder) for value in values))
    if len(axes.get("runs", [])) > 1:
        raise InputError("runs: give one number, not a list")
    return axes


def _checked(key: str, value: object, folder: Path | None) -> str:
    text = str(value).strip()
    if not text.isprintable():
        raise InputError(f"{key}={text!a}: remove the characters that are not text")
    if key == "runs":
        if not (text.isascii() and text.isdigit() and len(text) < 12 and int(text) > 0):
            raise InputError(f"runs={text}: give a whole number from 1 to {MAX_RUNS:,}")
        return text
    names_file = key in KEYS and KEYS[key]["is_profile"] and text not in _core.profile_names()
    if names_file and folder is not None and os.path.lexists(folder / text):
        text = str(folder / text)
    return _core.check_setting(key, text)
