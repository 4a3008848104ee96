"""Recognising a file by its first bytes, and reading all that it holds. Nothing is extracted."""

import io
import posixpath
import re
import shutil
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import BinaryIO, cast

from hypertools.crawl import limits, records
from hypertools.crawl.records import Kind, Record
from hypertools.crawl.sources import decompression, json_rows, members, parquet
from hypertools.crawl.sources.columns import Columns
from hypertools.crawl.sources.zip_salvage import salvage_zip

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_MOST_NESTED_ARCHIVES = 3
_OUTSIDE = "its name leads outside the archive"


def read_container(
    stream: BinaryIO, name: str, columns: Columns, depth: int = 0
) -> Iterator[Record]:
    if depth > _MOST_NESTED_ARCHIVES:
        yield records.skipped(name, f"archives nested more than {_MOST_NESTED_ARCHIVES} deep")
        return
    try:
        head, plain = decompression.unpacked(stream)
        if head.lstrip().startswith((b"WARC/", b"filedesc://")):
            from hypertools.crawl.sources.warc import read_warc

            yield from read_warc(plain, name, arc=head.startswith(b"filedesc://"))
        elif head[257:262] == b"ustar":
            yield from _read_tar(plain, name, columns, depth)
        elif head.startswith((*_ZIP, b"PAR1")):
            if depth == 0 and stream.seek(0) == 0 and stream.read(4) == head[:4]:
                yield from _read_indexed(stream, head, name, columns, depth)
            else:
                with tempfile.TemporaryFile() as copy:
                    shutil.copyfileobj(plain, copy)
                    yield from _read_indexed(copy, head, name, columns, depth)
        elif json_rows.is_json(head):
            yield from json_rows.read_json(plain, name, columns)
        else:
            yield _read_single_page(head, plain, name)
    except decompression.Damaged as damage:
        yield Record(name, Kind.DAMAGE, str(damage))


def read_file(
    stream: BinaryIO, size: int, path: str, origin: str, columns: Columns, *, beside_html: bool
) -> Iterator[Record]:
    """A file of a folder or archive whose name does not say that it is a crawl."""
    if not members.is_json(path):
        yield from members.read_member(stream, size, path, origin)
        return
    try:
        head, plain = decompression.unpacked(stream)
        if json_rows.is_json(head):
            yield from json_rows.read_json_if_crawl(plain, origin, columns, beside_html=beside_html)
        elif path.endswith(members.PACKINGS):
            yield records.skipped(origin, "not HTML")
        else:
            yield from members.read_member(plain, size, path, origin)
    except decompression.Damaged as damage:
        yield Record(origin, Kind.DAMAGE, str(damage))


def _read_single_page(head: bytes, stream: BinaryIO, name: str) -> Record:
    path = re.sub(r"\.(gz|xz|bz2|zst)$", "", posixpath.basename(name))
    body = stream.read(limits.PAGE_BYTES + 1)
    if len(body) > limits.PAGE_BYTES:
        return records.skipped(name, limits.TOO_LARGE)
    if not records.looks_like_html(head) and not path.lower().endswith((".html", ".htm")):
        return records.skipped(name, "not an archive, a crawl or HTML" if body else "empty")
    return next(members.read_member(io.BytesIO(body), len(body), path, name))


def _read_indexed(
    file: BinaryIO, head: bytes, name: str, columns: Columns, depth: int
) -> Iterator[Record]:
    """Formats with their table of contents at the end."""
    if head.startswith(_ZIP):
        return _read_zip(file, name, columns, depth)
    return parquet.read_parquet(file, name, columns)


def _inside(path: str) -> str | None:
    path = posixpath.normpath(members.printable(path).lstrip("/"))
    return None if path.partition("/")[0] == ".." else path


class _Entries:
    """Reads the entries of one archive, in their order."""

    def __init__(self, name: str, columns: Columns, depth: int) -> None:
        self._name, self._columns, self._depth = name, columns, depth
        self._has_html = False

    def read(self, stream: BinaryIO, size: int, path: str) -> Iterator[Record]:
        origin = f"{self._name}/{path}"
        if members.is_container(path):
            return read_container(stream, origin, self._columns, self._depth + 1)
        self._has_html = self._has_html or members.is_html(path)
        found = read_file(stream, size, path, origin, self._columns, beside_html=self._has_html)
        return (record._replace(identifier=origin) if record.path else record for record in found)


def _link(path: str, target: str, name: str) -> Record:
    """A link inside an archive stands for the member that it names, and is never followed."""
    origin, inside = f"{name}/{path}", _inside(target)
    if inside is None or target.startswith("/"):
        return records.skipped(origin, "a link that leads outside the archive")
    return Record(origin, Kind.COPY, path=path, identifier=f"{name}/{inside}")


class _Forward:
    """A stream that can seek forward. tarfile's own stream mode copies every byte once more."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._position = stream, 0
        self.last_read = b""

    def read(self, size: int) -> bytes:
        if size > limits.PAGE_BYTES + records.HEAD_BYTES:  # an extended header of absurd size
            raise tarfile.ReadError
        self.last_read = self._stream.read(size)
        self._position += len(self.last_read)
        return self.last_read

    def seek(self, position: int) -> None:
        while position > self._position and self.read(min(position - self._position, 1 << 22)):
            pass

    def tell(self) -> int:
        return self._position


class _TarEntry:
    """The bytes of one regular member."""

    def __init__(self, archive: _Forward, size: int) -> None:
        self._archive, self._left = archive, size

    def read1(self, size: int) -> bytes:
        data = self._archive.read(min(size, self._left))
        if self._left and size and not data:
            raise decompression.Damaged(decompression.CUT_SHORT)
        self._left -= len(data)
        return data

    def read(self, size: int) -> bytes:
        wanted = min(size, self._left)
        data = self.read1(wanted)
        return data if len(data) == wanted else data + self.read1(1)


def _read_tar(stream: BinaryIO, name: str, columns: Columns, depth: int) -> Iterator[Record]:
    forward, entries = _Forward(stream), _Entries(name, columns, depth)
    try:
        archive = tarfile.TarFile(fileobj=cast(BinaryIO, forward))
        while entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or memory grows with each
            path = _inside(entry.name)
            if entry.isdir():
                continue
            if path is None:
                yield records.skipped(f"{name}/{members.printable(entry.name)}", _OUTSIDE)
            elif entry.issym():
                yield _link(path, posixpath.join(posixpath.dirname(path), entry.linkname), name)
            elif entry.islnk():
                yield _link(path, entry.linkname, name)
            elif entry.isreg() and not entry.issparse():
                content = cast(BinaryIO, _TarEntry(forward, entry.size))
                yield from entries.read(content, entry.size, path)
            else:
                yield records.skipped(f"{name}/{path}", "not a regular file")
    except tarfile.TarError:
        raise decompression.Damaged("the archive is cut short or corrupt") from None
    # tarfile takes any unreadable header for the end; the true end is a block of zeros.
    if forward.last_read != bytes(tarfile.BLOCKSIZE):
        raise decompression.Damaged("the archive is cut short or corrupt")
    while stream.read(1 << 22):  # to check the compressed stream's checksum, which comes last
        pass


def _read_zip(file: BinaryIO, name: str, columns: Columns, depth: int) -> Iterator[Record]:
    archives: Iterable[zipfile.ZipFile]
    entries = _Entries(name, columns, depth)
    try:
        archives = [zipfile.ZipFile(file)]
    except zipfile.BadZipFile:
        yield Record(name, Kind.DAMAGE, decompression.CUT_SHORT)
        archives = salvage_zip(file)
    for archive, entry in ((a, entry) for a in archives for entry in a.infolist()):
        path = _inside(_zip_name(entry))
        if entry.is_dir():
            continue
        if path is None:
            yield records.skipped(f"{name}/{entry.filename}", _OUTSIDE)
            continue
        try:
            with archive.open(entry) as opened:
                content = cast(BinaryIO, opened)
                if stat.S_ISLNK(entry.external_attr >> 16):
                    target = content.read(4096).decode(errors="replace")
                    yield _link(path, posixpath.join(posixpath.dirname(path), target), name)
                else:
                    yield from entries.read(content, entry.file_size, path)
        except (zipfile.BadZipFile, zlib.error, EOFError):
            yield Record(f"{name}/{path}", Kind.DAMAGE, decompression.CORRUPT)
        except (RuntimeError, NotImplementedError):
            yield records.skipped(f"{name}/{path}", "encrypted, or packed by an unknown method")


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """Unix tools store a name's own bytes without marking them as UTF-8."""
    name = entry.filename.replace("\\", "/")
    if entry.flag_bits & 0x800 or entry.create_system == 0:
        return name
    return name.encode("cp437", "replace").decode(errors="surrogateescape")
