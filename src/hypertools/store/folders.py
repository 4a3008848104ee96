"""Folders of tables: their manifest, and how one is built, resumed and put in place."""

import fcntl
import json
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa

from hypertools import __version__
from hypertools.errors import DataError
from hypertools.store import files

MANIFEST = "_manifest.json"
FORMAT_VERSION = 1
_MAKERS = {"corpus": "hypertools ingest", "index": "hypertools preprocess"}

Result = TypeVar("Result")
log = logging.getLogger(__name__)


def part_name(number: int) -> str:
    return f"part-{number:05d}.parquet"


def _read_json(path: str) -> Any:
    with files.open_input(path) as stream:
        return json.load(stream)


def kind_of(folder: str) -> str | None:
    """`corpus` or `index` if hypertools wrote and finished this folder."""
    try:
        kind = _read_json(f"{folder}/{MANIFEST}")["hypertools"]
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None
    return str(kind)


class Folder:
    """A finished corpus or index, open for reading."""

    def __init__(self, path: files.PathLike, kind: str) -> None:
        self.name = os.fspath(path)
        self.path = files.absolute(path)
        cure = f"make the {kind} with `{_MAKERS[kind]}`"
        if not files.exists(self.path):
            raise DataError(f"{self.name}: no such folder; {cure}")
        self.stamp = self._stamp()
        found = kind_of(self.path)
        if found is None:
            raise DataError(f"{self.name}: not a finished {kind} (no valid {MANIFEST}); {cure}")
        if found != kind:
            raise DataError(f"{self.name}: is a hypertools {found}, not the {kind}; {cure}")
        self.manifest: dict[str, Any] = _read_json(f"{self.path}/{MANIFEST}")
        if self.manifest["version"] > FORMAT_VERSION:
            raise DataError(
                f"{self.name}: has format version {self.manifest['version']}, and this program"
                f" reads up to {FORMAT_VERSION}; upgrade hypertools"
            )

    def _stamp(self) -> tuple[int, int] | None:
        return files.size_and_time(f"{self.path}/{MANIFEST}")

    def read(self, table: str, part: int = 0, columns: Sequence[str] | None = None) -> pa.Table:
        name = f"{table}/{part_name(part)}"
        try:
            rows = files.read_parquet(f"{self.path}/{name}", columns)
        except (OSError, pa.ArrowInvalid):
            rows = None
        if self._stamp() != self.stamp:
            raise DataError(f"{self.name}: was replaced while it was being read; run this again")
        if rows is None:
            raise DataError(f"{self.name}: {name} is missing or damaged; make the folder again")
        return rows


@dataclass(frozen=True)
class Build:
    """A folder in the making: its tables go in `tables`, and all else in `scratch`."""

    tables: str
    scratch: str

    def once(self, name: str, work: Callable[[], Result]) -> Result:
        """Do `work`, unless an interrupted run of the same job did. Results are kept as JSON."""
        marker = f"{self.scratch}/{name}.done"
        if files.exists(marker):
            stored: Result = _read_json(marker)
            return stored
        result = work()
        files.write_text(marker, json.dumps(result))
        return result

    def write(self, table: str, part: int, rows: pa.Table, repetitive: Sequence[str] = ()) -> None:
        files.write_parquet(f"{self.tables}/{table}/{part_name(part)}", rows, repetitive)

    def finish(self, kind: str, facts: dict[str, Any]) -> None:
        for entry in files.listing(self.tables, recursive=True):
            if entry.base_name.endswith(".partial"):  # left by a worker that was killed
                files.locate(self.tables)[0].delete_file(entry.path)
        manifest = {"hypertools": kind, "version": FORMAT_VERSION, **facts}
        files.write_text(f"{self.tables}/{MANIFEST}", json.dumps(manifest, indent=1) + "\n")


@contextmanager
def building(output: files.PathLike, kind: str, job: str) -> Iterator[Build]:
    """Build a folder out of sight, then put it in place.

    `job` identifies the input and options. The work of an interrupted run is kept, and is
    picked up only by a run of the same job.
    """
    name, target = os.fspath(output), files.absolute(output)
    job = f"{__version__} {kind} {job}"
    if name == files.STANDARD:
        raise DataError(f"a {kind} is a folder and cannot go to standard output; name one with -o")
    if files.is_remote(target):
        yield from _building_in_place(target, job)
        return
    _check_replaceable(name, files.require_utf8(target), kind)
    files.make_parent(name)
    parent, base = os.path.split(target)
    stage = f"{parent}/.{base}.partial"
    with _locked(stage, name):
        build = Build(f"{stage}/tables", f"{stage}/scratch")
        try:
            _start(build, job)
            yield build
            _check_replaceable(name, target, kind)
            # From here on, the stage may hold the old output, which must not be resumed.
            os.unlink(f"{build.scratch}/job")
            _swap(build.tables, target)
        except Exception:
            files.remove_folder(stage)
            raise
        os.utime(f"{target}/{MANIFEST}")
        os.utime(target)
        files.remove_folder(stage)


def _building_in_place(target: str, job: str) -> Iterator[Build]:
    build = Build(target, f"{target}/_scratch")
    if files.exists(f"{target}/{MANIFEST}"):
        raise DataError(f"{target}: is finished, and S3 cannot swap folders; choose another output")
    if files.listing(target) and not files.exists(f"{build.scratch}/job"):
        raise DataError(
            f"{target}: holds files that hypertools did not write; choose another output"
        )
    _start(build, job)
    yield build
    files.remove_folder(build.scratch)


def _start(build: Build, job: str) -> None:
    path = f"{build.scratch}/job"
    if files.exists(path) and _read_json(path) == job:
        log.info("resuming an interrupted run")
        return
    files.remove_folder(build.scratch)
    files.remove_folder(build.tables)
    files.write_text(path, json.dumps(job))


def _check_replaceable(name: str, target: str, kind: str) -> None:
    if not os.path.exists(target) or (os.path.isdir(target) and not os.listdir(target)):
        return
    if kind_of(target) != kind:
        raise DataError(f"{name}: exists and is not a hypertools {kind}; choose another output")
    written = _read_json(f"{target}/{MANIFEST}")["entries"]
    # Hidden files are what file managers leave behind.
    foreign = sorted(e for e in os.listdir(target) if e not in (*written, MANIFEST) and e[0] != ".")
    if foreign:
        raise DataError(
            f"{name}: holds {foreign[0]}, which hypertools did not write;"
            " move it away or choose another output"
        )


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
