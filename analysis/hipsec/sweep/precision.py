"""How many runs make a confidence interval as narrow as was asked."""

import math
from collections.abc import Iterator, Sequence

from hipsec import _core, columns, statistics
from hipsec._core import InputError
from hipsec.runs import Groups, Runs
from hipsec.study import Point, Precision


def next_count(precision: Precision, runs: Runs) -> int:
    """Their own number if that is enough. It depends on them alone, so a resumed sweep agrees."""
    count = len(runs)
    ratio = _width_over_target(precision, runs)
    if ratio <= 1:
        return count
    wanted = count * min(2, max(1.1, ratio**2))
    return min(precision.max_runs, math.ceil(wanted))


def _width_over_target(precision: Precision, runs: Runs) -> float:
    names = runs.names()
    if not any(runs.column("ok")):
        return math.inf
    column = precision.column or columns.main(runs["experiment"], names)
    known = [name for name in names[names.index("run") + 1 :] if not isinstance(runs[name], str)]
    if column not in known:
        raise InputError(f"precision_of: {_core.unknown_name('column', column, known)}")
    is_rate = column == "ok"
    sample = statistics.outcomes(runs) if is_rate else statistics.values(runs, column)
    # Until a loss can be expected to have shown (the rule of three), a narrow interval is luck.
    losses = [loss for key in ("link.loss", "link.frame_loss") if (loss := runs[key])]
    if len(sample) < 2 or any(len(runs) * loss < 3 for loss in losses):
        return math.inf
    half = statistics.half_width(sample)
    target = precision.share * abs(statistics.average(sample))
    return half / target if target else math.inf if half else 0


def shortfalls(points: Sequence[Point], groups: Groups) -> Iterator[str]:
    short = sum(
        point.precision is not None and _width_over_target(point.precision, runs) > 1
        for point, runs in zip(points, groups, strict=True)
    )
    if short:
        yield f"{short} of {len(points)} points did not reach the precision; raise max_runs"
