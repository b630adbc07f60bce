"""What a reader finds in one file."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from hipsec import _core
from hipsec._core import InputError

# Terminals' colour codes, and what consoles and loggers put before a line.
_CONTROL = re.compile(r"(?:\x1b|␛)\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")
_PREFIX = re.compile(
    r"""^(?:\s*(?:
        \[[\d\s:.,/T-]+\] | (?:\d{4}-\d\d-\d\d[T\ ])?\d\d:\d\d:\d\d(?:[.,:]\d+)?Z?(?:\s*-?>)?
        | [IWD]\ \(\d+\)\ [\w-]+: | <inf>\ [\w-]+: | >+
    ))+""",
    re.VERBOSE,
)
LONGEST_LINE = 2000
LONGEST_MS = 1e8
# Two runs on one device differ by less.
SAME_DEVICE = 1.25
# For primes, which take luck.
_SEARCHES = {("rsa", "keygen"), ("dsa", "keygen")}

NUMBER = r"\d+(?:[.,]\d+)?"


@dataclass(frozen=True)
class Options:
    clock_mhz: float | None = None
    implementation: str | None = None


@dataclass(frozen=True)
class Line:
    where: str
    text: str


@dataclass
class Cost:
    """`rows` are a profile's, without algorithm and operation: one, or one for each size."""

    label: str
    where: str
    rows: list[dict[str, Any]]


@dataclass
class Reading:
    """`source` is empty where nothing can be cited."""

    kind: str
    source: str
    library: str = ""
    device: str = ""
    clock_mhz: float | None = None
    # A built-in device with the same core, which lends its costs by clock alone.
    same_core: str = ""
    extends: str = ""
    costs: dict[tuple[str, str], Cost] = field(default_factory=dict)
    skipped: dict[str, dict[str, None]] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)

    def skip(self, label: str, why: str) -> None:
        self.skipped.setdefault(why, {})[" ".join(label.split())] = None

    def add(
        self, line: Line, label: str, algorithm: str | None, operation: str, *rows: dict[str, Any]
    ) -> None:
        """Skips what the catalogue lacks. A later row for the same cost replaces an earlier one."""
        if algorithm is None:
            self.skip(label, "unknown algorithm")
            return
        if operation not in (known := operations().get(algorithm, [])):
            self.skip(label, f"not one of the operations {', '.join(known)}")
            return
        if not rows:
            self.skip(label, "not measured")
            return
        cost = Cost(" ".join(label.split()), line.where, list(rows))
        if not all(0 < _magnitude(row) <= LONGEST_MS for row in rows):
            raise InputError(f"{line.where}: {cost.label} has no plausible time; mend or remove it")
        if earlier := self.costs.get((algorithm, operation)):
            low, high = sorted(_magnitude(each.rows[-1]) for each in (earlier, cost))
            if earlier.label == cost.label and (algorithm[:3], operation) in _SEARCHES:
                cost.rows = [{"time_ms": (low + high) / 2}]
                self.costs[algorithm, operation] = cost
                return
            if earlier.label == cost.label and high > SAME_DEVICE * low:
                raise InputError(
                    f"{line.where}: {cost.label} stands twice with different figures (also "
                    f"{earlier.where}); a profile is one device and library, so keep one run"
                )
            self.skip(earlier.label, "a later row gives the same cost")
        self.costs[algorithm, operation] = cost


def _magnitude(row: dict[str, Any]) -> float:
    return float(row["time_ms"] / row.get("bytes", 1) + row.get("ms_per_byte", 0))


def operations() -> dict[str, list[str]]:
    return _operations(_core.catalogue_edition())


@functools.cache
def _operations(_edition: int) -> dict[str, list[str]]:
    return _core.operations()


def lines_of(name: str, text: str) -> Iterator[Line]:
    for count, raw in enumerate(text.split("\n"), 1):
        if len(raw) <= LONGEST_LINE:
            yield Line(f"{name} line {count}", _PREFIX.sub("", _CONTROL.sub("", raw)).strip())


def number(text: str) -> float:
    """Benchmarks never group digits, so a comma is a decimal mark."""
    return float(text.replace(",", "."))


def per_second(rate: float) -> list[dict[str, Any]]:
    """A rate of 0 is no measurement."""
    return [{"time_ms": 1e3 / rate}] if rate > 0 else []


def per_byte(bytes_per_s: float, size: int | None) -> list[dict[str, Any]]:
    if bytes_per_s <= 0:
        return []
    if size:
        return [{"time_ms": 1e3 * size / bytes_per_s, "bytes": size}]
    return [{"time_ms": 0, "ms_per_byte": 1e3 / bytes_per_s}]


def refuse_many(line: Line, option: str) -> InputError:
    return InputError(
        f"{line.where}: these are totals of several processes, and a profile is one core; "
        f"run the benchmark again without {option}"
    )
