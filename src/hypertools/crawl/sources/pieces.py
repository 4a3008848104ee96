"""Dividing the sources into pieces that can be read independently."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, repeat
from typing import BinaryIO, NamedTuple, TypeVar

import numpy as np

from hypertools.crawl import records
from hypertools.crawl.records import Record
from hypertools.crawl.sources import containers, decompression, json_rows, members
from hypertools.crawl.sources.columns import Columns
from hypertools.errors import DataError
from hypertools.files import files
from hypertools.files.guard import note_input
from hypertools.files.paths import STANDARD, PathLike, absolute, is_remote

Item = TypeVar("Item")
_RECORD_OVERHEAD = 512
_GZIP_RATIO = 4
_READ_AT_ONCE = 1 << 20
_SMALLEST_BATCH, _USUAL_BATCH, _LARGEST_BATCH = 1 << 20, 4 << 20, 24 << 20
_SUFFIXES = re.compile(r"(\.(tar|gtar|tgz|gz|xz|bz2|zst|zip|w?arc|wacz|jsonl?|jl|parquet|html?))+$")


class File(NamedTuple):
    """A file inside a folder. `refusal` says why it will not be read, if so."""

    path: str
    size: int
    modified: int
    refusal: str = ""


@dataclass(frozen=True)
class Source:
    """`name` is what the user typed, and `short_name` tells it from the other sources."""

    name: str
    path: str
    short_name: str
    listing: list[File] | None


@dataclass(frozen=True)
class Files:
    """Some files of a folder."""

    source: int
    name: str
    folder: str
    listing: Sequence[File]
    beside_html: bool  # whether the whole folder has any HTML file

    def read(self, columns: Columns) -> Iterator[Record]:
        for file in self.listing:
            path = members.printable(file.path)
            origin = f"{self.name}/{path}"
            if file.refusal:
                yield records.skipped(origin, file.refusal)
                continue
            try:
                with files.open_listed(f"{self.folder}/{file.path}", file.size) as stream:
                    yield from containers.read_file(
                        stream, file.size, path, origin, columns, beside_html=self.beside_html
                    )
            except OSError as error:
                yield records.skipped(origin, f"cannot be read: {error.strerror}")


class LargeJson(Files):
    """One JSON file of a folder, which may hold many batches of pages."""


@dataclass(frozen=True)
class Stream:
    """A file that can only be read from end to end."""

    source: int
    name: str
    path: str

    def read(self, columns: Columns) -> Iterator[Record]:
        with files.open_input(self.path) as stream:
            yield from containers.read_container(stream, self.name, columns)


@dataclass(frozen=True)
class WarcRange:
    """A stretch of a WARC file."""

    source: int
    name: str
    path: str
    start: int
    stop: int
    gzipped: bool

    def read(self, columns: Columns) -> Iterator[Record]:
        from hypertools.crawl.sources.warc import read_range

        with files.open_input(self.path) as file:
            yield from read_range(file, self.name, self.start, self.stop, self.gzipped)


@dataclass(frozen=True)
class JsonLines:
    """Some lines of a JSON Lines file, of which the first is at the byte `start`."""

    source: int
    name: str
    path: str
    start: int
    numbers: range

    def read(self, columns: Columns) -> Iterator[Record]:
        with files.open_input(self.path, _READ_AT_ONCE) as file:
            file.seek(self.start)
            yield from json_rows.read_lines(file, self.name, columns, self.numbers)


Piece = Files | Stream | WarcRange | JsonLines
STREAMS = (Stream, LargeJson)


def batch_bytes(number: int) -> int:
    """Small batches first, so that a small crawl uses every core; then fewer and larger ones."""
    return min(_LARGEST_BATCH, (1 + (number > 1) + number // 8) << 20)


def batches(sized: Iterable[tuple[Item, int]], wanted: Iterable[int]) -> Iterator[list[Item]]:
    """Group (item, bytes) pairs. Batch `n` ends once it holds the `n`th of the `wanted` sizes."""
    items = iter(sized)
    for room in wanted:
        batch = []
        for item, size in items:
            batch.append(item)
            if (room := room - size - _RECORD_OVERHEAD) <= 0:
                break
        if not batch:
            return
        yield batch


def batch_sizes(piece: Piece) -> Iterator[int]:
    """The sizes of a piece's batches. Only a stream has many; other pieces are cut to fit one."""
    return map(batch_bytes, count()) if isinstance(piece, STREAMS) else repeat(2 * _LARGEST_BATCH)


def _piece_sizes(total: int) -> Iterator[int]:
    """The bytes of each piece of a whole. The last ones shrink, so that cores end together."""
    left, usual = total, min(total // 12, _USUAL_BATCH)
    for number in count():
        yield (size := max(_SMALLEST_BATCH, min(max(usual, batch_bytes(number)), left // 3)))
        left -= size


def note_sources(given: Sequence[PathLike]) -> dict[str, str]:
    """Tell the guard what will be read. Returns each distinct source's path and name."""
    names: dict[str, str] = {}
    for name in (os.fspath(path) for path in given):
        if name != STANDARD and not files.exists(name):
            raise DataError(f"{name}: no such file or folder")
        note_input(name, whole=not files.is_folder(name))
        is_pipe = name == STANDARD or (os.path.exists(name) and _is_pipe(name))
        names.setdefault(name if is_pipe else absolute(name), name.rstrip("/") or name)
    return names


def find_sources(given: Sequence[PathLike], output: str) -> list[Source]:
    """The sources, each once. A folder's listing leaves out `output`, which may lie inside it."""
    names = note_sources(given)
    short = _short_names(
        [name if is_remote(name) else os.path.abspath(name) for name in names.values()]
    )
    return [
        Source(members.printable(name), path, short_name, _list(path, output))
        for (path, name), short_name in zip(names.items(), short)
    ]


def _is_pipe(path: str) -> bool:
    return not (os.path.isfile(path) or os.path.isdir(path))


def is_piped(source: Source) -> bool:
    if is_remote(source.path):
        return False
    return source.path == STANDARD or _is_pipe(source.path)


def _short_names(paths: list[str]) -> list[str]:
    """Each path's last part, with as many folders before it as it takes to tell them apart."""
    parts = [members.printable(path).split("/") for path in paths]
    for path in parts:
        path[-1] = "stdin" if path[-1] == STANDARD else _SUFFIXES.sub("", path[-1]) or path[-1]
    names = [path[-1] for path in parts]
    for length in range(2, max(map(len, parts), default=0) + 1):
        folders: dict[str, set[str]] = {}
        for name, path in zip(names, parts):
            folders.setdefault(name.lower(), set()).add("/".join(path))
        names = [
            "-".join(filter(None, path[-length:])) if len(folders[name.lower()]) > 1 else name
            for name, path in zip(names, parts)
        ]
    seen: Counter[str] = Counter()
    for number, name in enumerate(names):
        seen[name.lower()] += 1
        if seen[name.lower()] > 1:
            names[number] = f"{name}-{seen[name.lower()]}"
    return names


def _list(path: str, output: str) -> list[File] | None:
    if path == STANDARD or not files.is_folder(path):
        return None
    if is_remote(path):
        prefix = len(files.locate(path)[1]) + 1
        entries = files.listing(path, recursive=True)
        return [File(e.path[prefix:], e.size, e.mtime_ns) for e in entries if e.is_file]
    parent, base = os.path.split(output)
    own = (base, f".{base}.partial")
    found, folders = [], [path]
    while folders:
        folder = folders.pop()
        inner = f"{folder}/"[len(path) + 1 :]
        try:
            with _entries(folder) as inside:
                for entry in inside:
                    if folder == parent and entry.name in own:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(f"{folder}/{entry.name}")
                    else:
                        found.append(_describe(entry, path, inner + entry.name))
        except OSError as error:
            found.append(File(inner[:-1], 0, 0, f"cannot be read: {error.strerror}"))
    return sorted(found)


@contextmanager
def _entries(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    # From an open folder, the system need not walk the whole path for each file.
    handle = os.open(folder, os.O_RDONLY)
    try:
        with os.scandir(handle) as entries:
            yield entries
    finally:
        os.close(handle)


def _describe(entry: os.DirEntry[str], root: str, path: str) -> File:
    if entry.is_symlink():
        if not os.path.realpath(f"{root}/{path}").startswith(f"{root}/"):
            return File(path, 0, 0, "a link that leads outside the folder")
        if not os.path.isfile(f"{root}/{path}"):
            return File(path, 0, 0, "a link to a folder, or to nothing")
    if not entry.is_file():
        return File(path, 0, 0, "not a regular file")
    try:
        status = entry.stat()
    except OSError as error:
        return File(path, 0, 0, f"cannot be read: {error.strerror}")
    return File(path, status.st_size, status.st_mtime_ns)


def divide(number: int, source: Source, *, cut: bool) -> Iterator[Piece]:
    """The pieces of a source. They depend on its content alone. `cut` lets WARC files be cut."""
    if source.listing is None:
        yield from _divide_file(number, source.name, source.path, cut)
        return
    loose = []
    has_html = any(members.is_html(file.path) for file in source.listing)
    for file in source.listing:
        if members.is_container(file.path) and not file.refusal:
            name = posixpath.join(source.name, members.printable(file.path))
            yield from _divide_file(number, name, f"{source.path}/{file.path}", cut)
        elif file.size > _SMALLEST_BATCH and members.is_json(file.path):
            yield LargeJson(number, source.name, source.path, [file], has_html)
        else:
            loose.append((file, file.size))
    total = sum(size + _RECORD_OVERHEAD for _, size in loose)
    for batch in batches(loose, _piece_sizes(total)):
        yield Files(number, source.name, source.path, batch, has_html)


def _divide_file(number: int, name: str, path: str, cut: bool) -> Iterator[Piece]:
    with files.open_input(path) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        if size > _SMALLEST_BATCH and json_rows.has_plain_lines(file):
            for start, numbers in _line_ranges(file, size):
                yield JsonLines(number, name, path, start, numbers)
            return
        file.seek(0)
        gzipped = file.read(len(decompression.GZIP)) == decompression.GZIP
        cuts = _warc_cuts(file, size, gzipped) if cut else [0]
    if len(cuts) == 1:
        yield Stream(number, name, path)
    else:
        for start, stop in zip(cuts, [*cuts[1:], size]):
            yield WarcRange(number, name, path, start, stop, gzipped)


def _line_ranges(file: BinaryIO, size: int) -> Iterator[tuple[int, range]]:
    """Where each piece starts, and its lines. Counting them costs little beside parsing them."""
    start, first, sizes = file.seek(0), 1, _piece_sizes(size)
    while start < size:
        stop, lines, block = start + next(sizes), 0, b""
        while file.tell() < stop and (block := file.read(min(_READ_AT_ONCE, stop - file.tell()))):
            lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        lines += not block.endswith(b"\n")
        while block and not block.endswith(b"\n"):
            block = file.readline(_READ_AT_ONCE)
        yield start, range(first, first + lines)
        start, first = file.tell() if block else size, first + lines


def _warc_cuts(file: BinaryIO, size: int, gzipped: bool) -> list[int]:
    """The bytes at which a file's pieces start. Only a WARC file has more than one."""
    cuts = [0]
    file.seek(0)
    if not (gzipped or file.read(5) == b"WARC/"):
        return cuts
    file.seek(0)
    if decompression.unpacked(file)[0].startswith(b"WARC/"):
        from hypertools.crawl.sources.warc import find_cut

        ratio, near = _GZIP_RATIO if gzipped else 1, 0
        while (near := near + batch_bytes(len(cuts)) // ratio) < size:
            if found := find_cut(file, near, gzipped):
                cuts.append(near := found)
            elif len(cuts) == 1:  # gzipped as a whole
                break
    return cuts
