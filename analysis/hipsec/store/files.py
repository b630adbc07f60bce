"""The files of a folder of results."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from hipsec._core import InputError
from hipsec.runs import Record

FORMAT = 1
MANIFEST = "manifest.json"
RECORDS = "records.parquet"
UNFINISHED = "unfinished"
LOCK = ".lock"
FIELDS = {
    "model": str,
    "profiles": dict,
    "studies": list,
    "finished": bool,
    "columns": dict,
    "costs": list,
}


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}; name another folder") from None


def parts(folder: Path) -> list[Path]:
    return sorted((folder / UNFINISHED).glob("part-" + "[0-9]" * 8 + ".parquet"))


def has_records(folder: Path) -> bool:
    return (folder / RECORDS).exists() or bool(parts(folder))


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives the name to write to. The file gets its own once it is whole and on the disk."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        _sync(partial)
        partial.replace(path)
        _sync(path.parent)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def read_manifest(folder: Path) -> Record:
    path = folder / MANIFEST
    try:
        manifest = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"{folder}: no readable {MANIFEST}, so this is not a folder that --out wrote"
        ) from None
    if manifest.get("format") != FORMAT:
        raise InputError(f"{path}: this version reads format {FORMAT}; upgrade hipsec")
    for name, kind in FIELDS.items():
        if not isinstance(manifest.get(name), kind):
            raise InputError(f"{path}: '{name}' is damaged; put the file back as it was written")
    return manifest
