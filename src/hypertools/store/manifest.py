"""The manifest, which says what a finished folder is and which files were written to it."""

import json
import re
from typing import Any

from hypertools.errors import DataError
from hypertools.files import files
from hypertools.files.paths import is_remote
from hypertools.store.schemas import FOLDER_VERSIONS
from hypertools.store.seals import Seal, seal_of
from hypertools.urls.identity import fingerprint

MANIFEST = "_manifest.json"
# The names of all that a run writes, but for the manifest.
WRITTEN = re.compile(r"labels\.csv|[a-z]+/part-(\d{5,}|last)(-\d{5,})?\.parquet")
_REQUIRED = {"parts": list, "entries": list, "settings": dict, "sites": int}


def part_name(number: int) -> str:
    return f"part-{number:05d}.parquet"


def kind_of(folder: str) -> str | None:
    """`corpus` or `index` if hypertools wrote and finished this folder."""
    try:
        kind = files.read_json(f"{folder}/{MANIFEST}")["hypertools"]
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None
    return str(kind) if kind in [*FOLDER_VERSIONS] else None


def read_manifest(folder: str, name: str) -> dict[str, Any]:
    manifest: dict[str, Any] = files.read_json(f"{folder}/{MANIFEST}")
    newest = FOLDER_VERSIONS[manifest["hypertools"]]
    if isinstance(version := manifest.get("version"), int) and version > newest:
        raise DataError(
            f"{name}: has format version {version}, and this program"
            f" reads up to {newest}; upgrade hypertools"
        )
    if not all(isinstance(manifest.get(key), kind) for key, kind in _REQUIRED.items()):
        raise DataError(f"{name}: {MANIFEST} is damaged; remove the folder and make it again")
    return manifest


def write_manifest(folder: str, kind: str, facts: dict[str, Any]) -> None:
    sizes = files.sizes_under(folder)
    names = [name for name in sizes if WRITTEN.fullmatch(name)]

    def seal(name: str) -> Seal:
        return seal_of(f"{folder}/{name}", sizes[name])

    if is_remote(folder):  # where each file is a round trip
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(16) as threads:
            seals = [*threads.map(seal, names)]
    else:
        seals = [*map(seal, names)]
    manifest = {"hypertools": kind, "version": FOLDER_VERSIONS[kind], **facts}
    manifest["files"] = dict(zip(names, seals))
    manifest["digest"] = _digest(manifest)
    files.write_json(f"{folder}/{MANIFEST}", manifest)


def was_edited(manifest: dict[str, Any]) -> bool:
    return "digest" in manifest and manifest["digest"] != _digest(manifest)


def _digest(manifest: dict[str, Any]) -> str:
    return f"{fingerprint(json.dumps(manifest | {'digest': None}, sort_keys=True)):016x}"
