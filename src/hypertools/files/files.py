"""Single files, local or on S3. A written file appears whole or not at all."""

import io
import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, BinaryIO, cast

import pyarrow as pa
import pyarrow.fs as pafs
import pyarrow.parquet as pq

from hypertools.errors import DataError
from hypertools.files.guard import note_input, note_output
from hypertools.files.paths import STANDARD, PathLike, is_remote

_SMALL_BYTES = 1 << 16


@cache
def _bucket(name: str, _process: int) -> pafs.FileSystem:
    # Cached by process, since a forked child must not share its parent's connections.
    if endpoint := os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"):
        return pafs.S3FileSystem(endpoint_override=endpoint)
    return pafs.S3FileSystem(region=pafs.resolve_s3_region(name))


def locate(path: str) -> tuple[pafs.FileSystem, str]:
    if is_remote(path):
        inner = path.removeprefix("s3://")
        return _bucket(inner.partition("/")[0], os.getpid()), inner
    return pafs.LocalFileSystem(), require_utf8(os.path.abspath(path))


def require_utf8(path: str) -> str:
    """Arrow opens no other paths."""
    if path.encode(errors="replace").decode() != path:
        raise DataError(f"{path!a}: the path is not valid UTF-8; rename it, or choose another")
    return path


def size_and_time(path: str) -> tuple[int, int] | None:
    """A file's bytes, and when it was last changed. None if there is no such file."""
    if is_remote(path):
        info = _remote_info(path)
        return (info.size, info.mtime_ns) if info.is_file else None
    with suppress(FileNotFoundError, NotADirectoryError):
        if stat.S_ISREG((status := os.stat(path)).st_mode):
            return status.st_size, status.st_mtime_ns
    return None


def _remote_info(path: str) -> pafs.FileInfo:
    system, inner = locate(path)
    return system.get_file_info(inner)


def exists(path: str) -> bool:
    if is_remote(path):
        return bool(_remote_info(path).type != pafs.FileType.NotFound)
    with suppress(FileNotFoundError, NotADirectoryError):  # but being denied is an error
        return bool(os.stat(path))
    return False


def is_folder(path: str) -> bool:
    if is_remote(path):
        return bool(_remote_info(path).type == pafs.FileType.Directory)
    return os.path.isdir(path)


def listing(folder: str, *, recursive: bool = False) -> list[pafs.FileInfo]:
    system, inner = locate(folder)
    selector = pafs.FileSelector(inner, allow_not_found=True, recursive=recursive)
    return sorted(system.get_file_info(selector), key=lambda entry: entry.path)


def sizes_under(folder: str) -> dict[str, int]:
    """The bytes of each file, at any depth, by its path inside the folder."""
    prefix = len(locate(folder)[1]) + 1
    return {e.path[prefix:]: e.size for e in listing(folder, recursive=True) if e.is_file}


def remove_folder(folder: str) -> None:
    system, inner = locate(folder)
    if is_folder(folder):
        system.delete_dir(inner)


def open_input(path: str, buffer_bytes: int = -1) -> BinaryIO:
    if not is_remote(path):
        return open(path, "rb", buffer_bytes)
    system, inner = locate(path)
    return cast(BinaryIO, io.BufferedReader(system.open_input_file(inner), 1 << 20))


def open_listed(path: str, size: int) -> BinaryIO:
    """Open a file of known size. A small one is read at once, with half the system calls."""
    if size > _SMALL_BYTES or is_remote(path):
        return open_input(path)
    handle = os.open(path, os.O_RDONLY)
    try:
        data = b""
        while len(data) < size and (more := os.read(handle, size - len(data))):
            data += more
        return io.BytesIO(data)
    finally:
        os.close(handle)


@contextmanager
def reading(path: PathLike, expected: str) -> Iterator[BinaryIO]:
    """Open a file that the user named. `expected` says what it should be, for the error."""
    path = os.fspath(path)
    if path == STANDARD:
        note_input(path)
        yield sys.stdin.buffer
        return
    if is_folder(path):
        raise DataError(f"{path}: is a folder, but {expected} is needed here")
    if not exists(path):
        raise DataError(f"{path}: no such file; {expected} is needed here")
    note_input(path)
    with open_input(path) as stream:
        yield stream


def read_json(path: str) -> Any:
    with open_input(path) as stream:
        return json.load(stream)


def check_writable(path: PathLike) -> None:
    """Fail before the work, not after it."""
    path = os.fspath(path)
    if path == STANDARD or _is_stream(path):
        return
    if is_remote(path):
        note_output(path, exists=exists(path))
        return
    if os.path.isdir(path):
        raise DataError(f"{path}: is a folder; name a file to write")
    note_output(path)
    refuse_read_only(path, path)
    make_parent(path)


def refuse_read_only(path: str, name: str) -> None:
    """A rename would replace it all the same, and root may write anything."""
    if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise DataError(f"{name}: is read-only; make it writable or choose another output")


def make_parent(path: str) -> None:
    parent = os.path.dirname(os.path.realpath(path))
    with suppress(OSError):
        os.makedirs(parent, exist_ok=True)
    if not (os.path.isdir(parent) and os.access(parent, os.W_OK)):
        raise DataError(f"{path}: cannot write in {parent}; choose another output")


def _is_stream(path: str) -> bool:
    return os.path.exists(path) and stat.S_IFMT(os.stat(path).st_mode) in (
        stat.S_IFCHR,
        stat.S_IFIFO,
    )


@contextmanager
def writing(path: PathLike) -> Iterator[BinaryIO]:
    """Write beside `path`, and put the file in its place only if the block ends well."""
    check_writable(path := os.fspath(path))
    if path == STANDARD:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with open(path, "wb") if _is_stream(path) else writing_own(path) as stream:
            yield stream


@contextmanager
def writing_own(path: str) -> Iterator[BinaryIO]:
    """`writing` in a folder that this run has made, where nothing is the user's."""
    yield from _uploading(path) if is_remote(path) else _replacing(path)


def _uploading(path: str) -> Iterator[BinaryIO]:
    import shutil
    import tempfile

    # Closing an S3 stream publishes it, even after an error, so it is opened last.
    with tempfile.TemporaryFile() as local:
        yield local
        local.seek(0)
        system, inner = locate(path)
        with system.open_output_stream(inner, compression=None) as remote:
            shutil.copyfileobj(local, remote, 1 << 22)


def _replacing(path: str) -> Iterator[BinaryIO]:
    make_parent(path)
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    partial = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.partial")
    try:
        with open(partial, "xb") as stream:
            with suppress(FileNotFoundError):
                os.chmod(partial, stat.S_IMODE(os.stat(target).st_mode))
            yield stream
        os.replace(partial, target)
    except OSError as error:
        if error.filename in (None, partial):
            error.filename = path
        raise
    finally:
        with suppress(FileNotFoundError):
            os.unlink(partial)


def write_text(path: PathLike, text: str) -> None:
    with writing(path) as stream:
        stream.write(text.encode())


def write_json(path: str, value: object) -> None:
    with writing_own(path) as stream:
        stream.write(f"{json.dumps(value, indent=1)}\n".encode())


def _random_access(path: str) -> pa.NativeFile:
    if not is_remote(path):
        return pa.memory_map(require_utf8(path))
    system, inner = locate(path)
    return system.open_input_file(inner)


def open_parquet(path: str) -> pq.ParquetFile:
    return pq.ParquetFile(_random_access(path))


def write_scratch(path: str, table: pa.Table, rows_per_batch: int | None = None) -> None:
    """Write a table that only this run reads, in Arrow's own format, which needs no decoding."""
    with writing_own(path) as stream, pa.ipc.new_file(stream, table.schema) as writer:
        writer.write_table(table.combine_chunks(), rows_per_batch)


def open_scratch(path: str) -> pa.ipc.RecordBatchFileReader:
    return pa.ipc.open_file(_random_access(path))


def read_scratch(path: str) -> pa.Table:
    return open_scratch(path).read_all()
