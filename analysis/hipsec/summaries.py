"""Summaries of a DataFrame of records. Runs that failed are counted beside every figure."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from hipsec import frames, statistics
from hipsec._core import InputError
from hipsec.frames import Names
from hipsec.runs import Record

RESAMPLES = 2000
# From here on the resampled means are as good as normal, and resampling only takes time.
MOST_RESAMPLED = 5000


def interval(sample: Any) -> tuple[float, float]:
    """The 95% bootstrap interval of the mean, the same whatever the sample's order.

    Plain percentiles are too narrow for few runs, so they are expanded as in Hesterberg, "What
    Teachers Should Know About the Bootstrap", The American Statistician 69(4), 2015.
    """
    count = len(sample)
    if count < 2:
        return math.nan, math.nan
    values = np.sort(sample)
    if values[0] == values[-1]:
        return float(values[0]), float(values[0])
    reach = math.sqrt(count / (count - 1)) * statistics.student(count - 1)
    if count > MOST_RESAMPLED:
        half = reach * values.std() / math.sqrt(count)
        return float(values.mean() - half), float(values.mean() + half)
    random = np.random.default_rng(0)
    batches = (random.integers(count, size=(100, count)) for _ in range(RESAMPLES // 100))
    means = np.concatenate([values[batch].mean(axis=1) for batch in batches])
    tail = NormalDist().cdf(-reach)
    low, high = np.quantile(means, [tail, 1 - tail])
    return float(low), float(high)


def counts(runs: pd.DataFrame) -> Record:
    sound, succeeded = len(frames.sound(runs)), int(runs["ok"].eq(True).sum())
    return {
        "runs": len(runs),
        "crashed": len(runs) - sound,
        "failed": sound - succeeded,
        "failure_rate": (sound - succeeded) / sound if sound else math.nan,
    }


def describe(sample: Any) -> Record:
    low, high = interval(sample)
    mean = low if low == high else float(sample.mean()) if len(sample) else math.nan
    return {"n": len(sample), "mean": mean, "ci_low": low, "ci_high": high}


def summarize(
    runs: pd.DataFrame, columns: Names, by: Names, percentiles: Sequence[float]
) -> pd.DataFrame:
    names = frames.numeric(runs, columns, "columns") or frames.metrics(runs)
    if not all(0 <= percent <= 100 for percent in percentiles):
        raise InputError("percentiles: give numbers from 0 to 100")
    keys = _keys(runs, by)
    labels = ["median", *(f"p{percent:g}" for percent in percentiles)]
    rows = []
    for values, group in frames.groups(runs, keys):
        counted = counts(group)
        for name in names:
            sample = frames.sample(group, name)
            quantiles = np.percentile(sample if len(sample) else [math.nan], [50, *percentiles])
            rows.append(
                dict(zip(keys, values, strict=True))
                | {"column": name}
                | counted
                | describe(sample)
                | dict(zip(labels, quantiles, strict=True))
                | {"estimate": frames.is_estimate(group, name)}
            )
    return pd.DataFrame(rows)


def _keys(runs: pd.DataFrame, by: Names) -> list[str]:
    if by is None:
        return frames.varying(runs)
    keys = frames.named(runs, by, "by")
    if pooled := frames.axes(runs, keys):
        warnings.warn(f"the groups mix runs that differ in {', '.join(pooled)}", stacklevel=4)
    return keys


def paired(runs: pd.DataFrame, key: str, baseline: object, column: str | None) -> pd.DataFrame:
    [key] = frames.named(runs, [key], "key")
    [name] = frames.numeric(runs, [column or frames.main(runs)], "column")
    others = frames.axes(runs, [key])
    base = frames.select(runs, {key: [baseline]})
    rest = runs[~runs[key].isin(base[key].unique())]
    on = [*others, *(["seed"] if "seed" in runs else []), "run"]
    if rest.empty or runs.duplicated([key, *on]).any():
        raise InputError(f"{key}: pairs need another value than {baseline}, and each run only once")

    def side(part: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
        usable = part["ok"].eq(True) | (name == "ok")
        values = (
            part[name].astype(float).where(usable & ~part.get("crashed", usable & False).eq(True))
        )
        return part[list(keys)].assign(_value=values.to_numpy())

    pairs = side(rest, [key, *on]).merge(side(base, on), "left", on, suffixes=("", "_base"))
    rows = []
    for values, group in frames.groups(pairs, [*others, key]):
        whole = group.dropna(subset=["_value", "_value_base"])
        rows.append(
            dict(zip([*others, key], values, strict=True))
            | {"column": name, "runs": len(group), "unpaired": len(group) - len(whole)}
            | describe((whole["_value"] - whole["_value_base"]).to_numpy())
            | {"baseline_mean": whole["_value_base"].mean()}
        )
    return pd.DataFrame(rows)
