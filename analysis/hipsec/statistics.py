"""Means over runs, and how sure they are."""

import math
import statistics
from collections.abc import Sequence

from hipsec.records import Record

# Student's t at 97.5%, for 1 to 4 degrees of freedom.
_SMALL_T = (12.706, 4.303, 3.182, 2.776)


def values(records: Sequence[Record], column: str) -> list[float]:
    """Those of the runs that succeeded."""
    return [r[column] for r in records if r["ok"] and r.get(column) is not None]


def mean(records: Sequence[Record], column: str) -> float | None:
    sample = values(records, column)
    return statistics.fmean(sample) if sample else None


def success_rate(records: Sequence[Record]) -> float:
    return statistics.fmean(record["ok"] for record in records)


def half_width(sample: Sequence[float]) -> float:
    """Of the 95% confidence interval of the mean; 0 for a single value."""
    freedom = len(sample) - 1
    if freedom < 1 or min(sample) == max(sample):
        return 0.0
    if freedom <= len(_SMALL_T):
        t = _SMALL_T[freedom - 1]
    else:  # Abramowitz and Stegun, 26.7.5
        t = 1.95996 + 2.37227 / freedom + 2.8225 / freedom**2 + 2.5558 / freedom**3
    return t * statistics.stdev(sample) / math.sqrt(len(sample))
