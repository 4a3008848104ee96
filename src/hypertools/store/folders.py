"""Folders of tables: how one is opened, and how one is built, resumed and put in place."""

import fcntl
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from hypertools import __version__
from hypertools.errors import DataError
from hypertools.files import files
from hypertools.files.guard import note_input, note_output
from hypertools.files.paths import STANDARD, PathLike, absolute, is_remote
from hypertools.store import seals, unsealed
from hypertools.store.manifest import (
    MANIFEST,
    WRITTEN,
    kind_of,
    part_name,
    read_manifest,
    write_manifest,
)
from hypertools.store.replacement import carry_over_droppings, check_replaceable
from hypertools.store.schemas import MARKUP_LINK_COLUMNS, SCHEMAS

_MAKERS = {"corpus": "hypertools ingest", "index": "hypertools preprocess"}

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Folder:
    """A finished corpus or index, open for reading. It gives only parts that belong together."""

    def __init__(self, path: PathLike, kind: str) -> None:
        self.name = os.fspath(path)
        self.path = absolute(path)
        cure = f"make the {kind} with `{_MAKERS[kind]}`"
        if not files.exists(self.path):
            raise DataError(f"{self.name}: no such folder; {cure}")
        self.stamp = self._stamp()
        found = kind_of(self.path)
        if found is None:
            raise DataError(f"{self.name}: not a finished {kind} (no valid {MANIFEST}); {cure}")
        if found != kind:
            raise DataError(f"{self.name}: is a hypertools {found}, not the {kind}; {cure}")
        self.manifest = read_manifest(self.path, self.name)
        for entry in (MANIFEST, *self.manifest["entries"]):
            note_input(os.path.join(self.name, entry))
        for table in self.manifest["entries"]:
            self._check_sizes(table)

    def has(self, table: str) -> bool:
        """What was made from a corpus of format 1 lacks the tables of markup."""
        return table in self.manifest["entries"]

    def parts_of(self, table: str) -> dict[str, int]:
        """The bytes of each part that is there, by its path in the folder."""
        if not files.is_folder(folder := f"{self.path}/{table}"):
            return {}
        sizes = {f"{table}/{entry.base_name}": entry.size for entry in files.listing(folder)}
        listed = self.manifest.get("files", sizes)
        return {name: n for name, n in sizes.items() if name in listed and WRITTEN.fullmatch(name)}

    def read(self, table: str, part: int = 0, columns: Sequence[str] | None = None) -> pa.Table:
        return self.read_part(f"{table}/{part_name(part)}", columns, part)

    def read_part(self, name: str, columns: Sequence[str] | None = None, part: int = 0) -> pa.Table:
        try:
            opened = files.open_parquet(f"{self.path}/{name}")
            fits = self._belongs(name, part, opened)
            rows = opened.read(columns, use_threads=False) if fits else None
        except (OSError, pa.ArrowInvalid):
            self._check_stamp()
            raise DataError(
                f"{self.name}: {name} is missing or damaged; copy or make the folder again"
            ) from None
        if rows is None:
            raise self._mixed(name)
        self._check_stamp()
        return rows.replace_schema_metadata()

    def _belongs(self, name: str, part: int, opened: pq.ParquetFile) -> bool:
        if "files" in self.manifest:
            seal = self.manifest["files"].get(name, {})
            return bool(seals.stated_digest(opened) == seal.get("digest"))
        table, _, base = name.partition("/")

        def beside(other: str) -> pq.ParquetFile:
            return opened if other == table else files.open_parquet(f"{self.path}/{other}/{base}")

        return unsealed.fits(self.manifest, table, part, beside)

    def _check_sizes(self, table: str) -> None:
        """This finds most mixed folders before any work is done."""
        for name, size in self.parts_of(table).items():
            if os.path.islink(f"{self.path}/{name}"):
                note_input(os.path.join(self.name, name))
            if "files" in self.manifest and size != self.manifest["files"][name]["bytes"]:
                raise self._mixed(name)

    def _mixed(self, name: str) -> DataError:
        self._check_stamp()
        return DataError(
            f"{self.name}: {name} does not fit the rest, so something was edited, cut short or"
            " copied from another run; copy the whole folder again, or remove it and make it again"
        )

    def _stamp(self) -> tuple[int, int] | None:
        return files.size_and_time(f"{self.path}/{MANIFEST}")

    def _check_stamp(self) -> None:
        if self._stamp() != self.stamp:
            raise DataError(f"{self.name}: was replaced while it was being read; run this again")


@dataclass(frozen=True)
class Build:
    """A folder in the making: its tables go in `tables`, and all else in `scratch`."""

    kind: str
    tables: str
    scratch: str

    def once(self, name: str, work: Callable[[], Result]) -> Result:
        """Do `work`, unless an interrupted run of the same job did. Results are kept as JSON."""
        marker = f"{self.scratch}/{name}.done"
        if files.exists(marker):
            stored: Result = files.read_json(marker)
            return stored
        result = work()
        files.write_json(marker, result)
        return result

    def write(self, table: str, part: int, rows: pa.Table, repetitive: Sequence[str] = ()) -> None:
        schema = SCHEMAS[self.kind][table]
        lacking = {*MARKUP_LINK_COLUMNS} - {*rows.column_names}
        schema = pa.schema(column for column in schema if column.name not in lacking)
        rows = rows.select(schema.names).cast(schema)
        seals.write_part(f"{self.tables}/{table}/{part_name(part)}", rows, repetitive)

    def finish(self, facts: dict[str, Any]) -> None:
        for entry in files.listing(self.tables, recursive=True):
            if entry.base_name.endswith(".partial"):  # left by a worker that was killed
                files.locate(self.tables)[0].delete_file(entry.path)
        write_manifest(self.tables, self.kind, facts)


@contextmanager
def building(output: PathLike, kind: str, job: str) -> Iterator[Build]:
    """Build a folder out of sight, then put it in place.

    `job` identifies the input and options. The work of an interrupted run is kept, and is
    picked up only by a run of the same job.
    """
    name, target = os.fspath(output), absolute(output)
    job = f"{__version__} {kind} {job}"
    if name == STANDARD:
        raise DataError(f"a {kind} is a folder and cannot go to standard output; name one with -o")
    if is_remote(target):
        note_output(target, exists=False)
        yield from _building_in_place(target, kind, job)
        return
    parent, base = os.path.split(files.require_utf8(target))
    stage = f"{parent}/.{base}.partial"
    note_output(name)
    note_output(stage, exists=False)
    files.make_parent(name)
    with _locked(stage, name):
        build = Build(kind, f"{stage}/tables", f"{stage}/scratch")
        try:
            check_replaceable(name, target, kind)
        except Exception:
            with suppress(OSError):  # unless it holds the work of an interrupted run
                os.rmdir(stage)
            raise
        try:
            _start(build, job)
            yield build
        except Exception:
            files.remove_folder(stage)
            raise
        # If the folder was changed meanwhile, the work is kept for the next run.
        check_replaceable(name, target, kind)
        # From here on, the stage may hold the old output, which must not be resumed.
        os.unlink(f"{build.scratch}/job")
        carry_over_droppings(target, build.tables)
        _swap(build.tables, target)
        os.utime(f"{target}/{MANIFEST}")
        os.utime(target)
        files.remove_folder(stage)


def _building_in_place(target: str, kind: str, job: str) -> Iterator[Build]:
    build = Build(kind, target, f"{target}/_scratch")
    if files.exists(f"{target}/{MANIFEST}"):
        raise DataError(f"{target}: is finished, and S3 cannot swap folders; choose another output")
    was_started = files.exists(f"{build.scratch}/job")
    for name in files.sizes_under(target):
        if not (was_started and (name.startswith("_scratch/") or WRITTEN.fullmatch(name))):
            raise DataError(
                f"{target}: holds {name}, which hypertools did not write; choose another output"
            )
    _start(build, job)
    yield build
    files.remove_folder(build.scratch)


def _start(build: Build, job: str) -> None:
    path = f"{build.scratch}/job"
    if files.exists(path) and files.read_json(path) == job:
        log.info("resuming an interrupted run")
        return
    files.remove_folder(build.scratch)
    files.remove_folder(build.tables)
    files.write_json(path, job)


@contextmanager
def _locked(stage: str, name: str) -> Iterator[None]:
    while True:
        with suppress(FileExistsError):  # `makedirs` would fail if it vanished again at once
            os.mkdir(stage)
        try:
            handle = os.open(stage, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except FileNotFoundError:
            continue
        try:
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                log.info("%s: waiting for another run that is writing it", name)
                fcntl.flock(handle, fcntl.LOCK_EX)
            # The run that held the lock has removed its stage; lock the next one.
            if _is_still_there(handle, stage):
                yield
                return
        finally:
            os.close(handle)


def _is_still_there(handle: int, path: str) -> bool:
    try:
        return os.path.samestat(os.fstat(handle), os.stat(path))
    except FileNotFoundError:
        return False


def _swap(new: str, target: str) -> None:
    if os.path.exists(target):
        import ctypes

        # Linux exchanges two folders in one step. Elsewhere there is a moment with no output.
        exchange = getattr(ctypes.CDLL(None), "renameat2", None)
        here, flag = -100, 2  # AT_FDCWD, RENAME_EXCHANGE
        if exchange and exchange(here, os.fsencode(new), here, os.fsencode(target), flag) == 0:
            return
        os.rename(target, f"{new}.old.{os.getpid()}")
    os.rename(new, target)
