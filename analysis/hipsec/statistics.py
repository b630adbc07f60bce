"""Means over runs, and how sure they are."""

import math
from collections.abc import Sequence

from hipsec.runs import Runs

# Student's t at 97.5%, for 1 to 4 degrees of freedom.
_SMALL_T = (12.706, 4.303, 3.182, 2.776)


def values(runs: Runs, column: str) -> list[float]:
    """Those of the runs that succeeded."""
    pairs = zip(runs.column("ok"), runs.column(column), strict=True)
    return [value for ok, value in pairs if ok and isinstance(value, int | float)]


def outcomes(runs: Runs) -> list[float]:
    """A run that crashed says nothing about the protocol, so it has none."""
    pairs = zip(runs.column("ok"), runs.column("crashed"), strict=True)
    return [ok for ok, crashed in pairs if not crashed]


def average(sample: Sequence[float]) -> float:
    return math.fsum(sample) / len(sample)


def mean(runs: Runs, column: str) -> float | None:
    sample = values(runs, column)
    return average(sample) if sample else None


def success_rate(runs: Runs) -> float | None:
    sample = outcomes(runs)
    return average(sample) if sample else None


def student(freedom: int) -> float:
    """Its t at 97.5%."""
    if freedom <= len(_SMALL_T):
        return _SMALL_T[freedom - 1]
    # Abramowitz and Stegun, 26.7.5
    return 1.95996 + 2.37227 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3


def half_width(sample: Sequence[float]) -> float:
    """Of the 95% confidence interval of the mean; 0 for a single value."""
    freedom = len(sample) - 1
    if freedom < 1 or min(sample) == max(sample):
        return 0.0
    centre = average(sample)
    variance = math.fsum((value - centre) ** 2 for value in sample) / freedom
    return student(freedom) * math.sqrt(variance / len(sample))
