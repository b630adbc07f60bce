"""A folder of results: Parquet records, and a manifest that says what made them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hipsec import _core
from hipsec._core import InputError
from hipsec.records import Record
from hipsec.study import KEYS, Point
from hipsec.version import __version__

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1
MANIFEST = "manifest.json"
RECORDS = "records.parquet"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; name another folder") from None


def claim(folder: Path, points: Sequence[Point]) -> None:
    """Refuse, before anything runs, a folder whose results a write would replace with others."""
    make_folder(folder)
    taken = (folder / MANIFEST).exists() or (folder / RECORDS).exists()
    if taken and _read_manifest(folder) != _manifest(points):
        raise InputError(
            f"{folder} holds the results of other settings, profiles or another version; "
            "name another folder, or remove it"
        )


def claim_empty(folder: Path) -> None:
    """For results that cannot be made again."""
    make_folder(folder)
    if (folder / MANIFEST).exists() or (folder / RECORDS).exists():
        raise InputError(f"{folder} already holds results; name another folder, or remove it")


def write(
    folder: Path, points: Sequence[Point], records: Sequence[Record], emulated: bool = False
) -> None:
    import pandas as pd

    manifest = _manifest(points) | ({"emulated": True} if emulated else {})
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")
    partial = folder / (RECORDS + ".partial")
    pd.DataFrame(records).to_parquet(partial)
    partial.replace(folder / RECORDS)


def read(folder: Path) -> pd.DataFrame:
    import pandas as pd

    if _read_manifest(folder).get("format") != FORMAT:
        raise InputError(f"{folder / MANIFEST}: this version reads format {FORMAT}; upgrade hipsec")
    try:
        return pd.read_parquet(folder / RECORDS)
    except (OSError, ValueError) as error:
        raise InputError(f"{folder / RECORDS}: {error}; run the study again") from None


def _manifest(points: Sequence[Point]) -> dict[str, Any]:
    roles = [name for name, key in KEYS.items() if key["is_profile"]]
    profiles = {point.given.get(role, KEYS[role]["default"]) for point in points for role in roles}
    return {
        "format": FORMAT,
        "hipsec": __version__,
        "profiles": {
            name: hashlib.sha256(json.dumps(_core.profile(name)).encode()).hexdigest()
            for name in sorted(profiles)
        },
        "points": [{"settings": point.given, "runs": point.runs} for point in points],
    }


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / MANIFEST).read_text()))
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"{folder}: no readable {MANIFEST}, so this is not a folder that --out wrote"
        ) from None
