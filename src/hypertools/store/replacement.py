"""Whether a folder may be replaced: only if all that is in it is as a run left it."""

import os
import shutil
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from hypertools.errors import DataError
from hypertools.files import files
from hypertools.store.manifest import (
    MANIFEST,
    WRITTEN,
    kind_of,
    part_name,
    read_manifest,
    was_edited,
)
from hypertools.store.seals import is_intact, seal_of

# File managers leave these unasked, so they are carried over and are no reason to refuse.
_DROPPINGS = (".DS_Store", ".directory", "Thumbs.db", "desktop.ini")


def check_replaceable(name: str, folder: str, kind: str) -> None:
    if not os.path.exists(folder):
        return
    is_empty = os.path.isdir(folder) and not {*os.listdir(folder)} - {*_DROPPINGS}
    if not is_empty and kind_of(folder) != kind:
        raise DataError(f"{name}: exists and is not a hypertools {kind}; choose another output")
    files.refuse_read_only(folder, name)
    if is_empty:
        return
    manifest = read_manifest(folder, name)
    finished = os.stat(f"{folder}/{MANIFEST}").st_mtime_ns
    for inner, entry in _walk(folder):
        if _is_dropping(entry):
            continue
        if not _was_written(manifest, inner, entry):
            cause = "which hypertools did not write"
        elif entry.is_file() and _has_changed(manifest, inner, entry, finished):
            cause = "which has changed since hypertools wrote it"
        else:
            files.refuse_read_only(entry.path, os.path.join(name, inner))
            continue
        what = "the folder" if inner == MANIFEST else "it"
        raise DataError(
            f"{name}: holds {inner}, {cause}; move {what} away or choose another output"
        )


def carry_over_droppings(old: str, new: str) -> None:
    for inner, entry in _walk(old) if os.path.exists(old) else ():
        if _is_dropping(entry):
            shutil.copy2(entry.path, f"{new}/{inner}")


def _is_dropping(entry: os.DirEntry[str]) -> bool:
    return entry.name in _DROPPINGS and entry.is_file(follow_symlinks=False)


def _walk(folder: str, inside: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    with os.scandir(f"{folder}/{inside}") as found:
        entries = sorted(found, key=lambda entry: entry.name)
    for entry in entries:
        yield inside + entry.name, entry
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(folder, f"{inside}{entry.name}/")


def _was_written(manifest: dict[str, Any], inner: str, entry: os.DirEntry[str]) -> bool:
    if entry.is_dir(follow_symlinks=False):
        return inner in manifest["entries"] and not WRITTEN.fullmatch(inner)
    if not entry.is_file(follow_symlinks=False):
        return False
    if inner == MANIFEST:
        return True
    if "files" in manifest:
        return inner in manifest["files"]
    table, _, part = inner.partition("/")
    if not (table in manifest["entries"] and WRITTEN.fullmatch(inner)):
        return False
    parts = 1 if table == "sites" else len(manifest["parts"])
    return table in ("skipped", "labels.csv") or part in map(part_name, range(parts))


def _has_changed(
    manifest: dict[str, Any], inner: str, entry: os.DirEntry[str], finished: int
) -> bool:
    if inner == MANIFEST:
        return was_edited(manifest)
    status = entry.stat()
    try:
        if "files" not in manifest:
            return _looks_changed(manifest, entry.path, status.st_mtime_ns > finished)
        seal = manifest["files"][inner]
        # As for make, a file that is older than the manifest need not be read.
        return seal_of(entry.path, status.st_size) != seal or (
            status.st_mtime_ns >= finished and not is_intact(entry.path, seal)
        )
    except pa.ArrowInvalid:
        return True


def _looks_changed(manifest: dict[str, Any], path: str, is_newer: bool) -> bool:
    """The best guess, where the manifest lists no files."""
    if path.endswith(".csv"):
        with open(path, "rb") as lines:
            return is_newer or sum(1 for _ in lines) != manifest["labels"] + 1
    # Times say nothing in a copy. But other programs write statistics, or another codec.
    footer = files.open_parquet(path).metadata
    first = footer.row_group(0).column(0) if footer.num_row_groups else None
    return bool(first and (first.is_stats_set or first.compression not in ("LZ4", "LZ4_RAW")))
