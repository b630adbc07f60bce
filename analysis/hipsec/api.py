"""The functions that scripts and notebooks call."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from hipsec import runner, store
from hipsec.records import flatten
from hipsec.study import Study, cautions_before

if TYPE_CHECKING:
    import pandas as pd


def run(
    study: str | os.PathLike[str] | Mapping[str, object] | None = None,
    *,
    jobs: int = 1,
    **settings: object,
) -> pd.DataFrame:
    """Simulate a study and return one row for each run.

    `study` is a study file or its contents as a mapping, and `settings` override it. A list is a
    sweep axis. Dotted keys are written `link={"loss": 0.1}` or `**{"link.loss": 0.1}`.
    Raises `InputError` before anything runs if a setting or a file is wrong.
    """
    import pandas as pd

    if study is None or isinstance(study, Mapping):
        base = Study.from_mapping(study or {})
    else:
        base = Study.from_file(Path(study))
    whole = base.overridden(Study.from_mapping(settings))
    points = whole.points()
    runner.check(points)
    for message in whole.unused_keys(points) + cautions_before(points):
        warnings.warn(message, stacklevel=2)
    return pd.DataFrame(flatten(runner.simulate(points, jobs)))


def load(folder: str | os.PathLike[str]) -> pd.DataFrame:
    """Read the records that `--out` stored in a folder."""
    return store.read(Path(folder))
