"""WARC and ARC files. warcio parses each record; finding records, even past damage, is here."""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import pyarrow as pa
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeadersParserException

from hypertools.crawl import limits, records
from hypertools.crawl.records import Kind, Record
from hypertools.crawl.sources import decompression

_LINE_BYTES = 1 << 16
_HEADER_BYTES = 1 << 20
_RECORD_START = re.compile(rb"WARC/\d\.\d+\r?\n")
_CUT_SEARCH_BYTES = 1 << 22
_NOT_A_RECORD = "bytes that are not a record"
_LOADER = ArcWarcRecordLoader(verify_http=False, arc2warc=False)


class _Bounded:
    """A stream for warcio that limits a header's size, and raises if the data ends inside one."""

    def __init__(self, stream: BinaryIO) -> None:
        self.read, self._stream, self._left = stream.read, stream, _HEADER_BYTES

    def readline(self, size: int | None = None) -> bytes:
        line = self._stream.readline(min(size or _LINE_BYTES, _LINE_BYTES))
        self._left -= len(line)
        if self._left < 0:
            raise ValueError("endless header")
        if not line:
            raise decompression.Damaged(decompression.CUT_SHORT)
        return line

    def tell(self) -> int:
        return 0


def read_warc(
    stream: BinaryIO, name: str, *, arc: bool = False, done: Callable[[], bool] = lambda: False
) -> Iterator[Record]:
    """All records of an unpacked stream. `done` is asked between records."""
    lost = False
    while not done():
        try:
            line = stream.readline(_LINE_BYTES)
            if not line:
                return
            if not line.strip():
                continue
            if not (arc or _RECORD_START.fullmatch(line)):
                raise decompression.Damaged(
                    _NOT_A_RECORD if line.endswith(b"\n") else decompression.CUT_SHORT
                )
            yield _read_record(stream, line, name, arc)
            lost = False
        except decompression.Damaged as damage:
            if not lost:
                yield Record(name, Kind.DAMAGE, str(damage))
            lost = True


def _read_record(stream: BinaryIO, line: bytes, name: str, arc: bool) -> Record:
    try:
        parsed = _LOADER.parse_record_stream(
            _Bounded(stream), line, "arc" if arc else "warc", no_record_parse=True
        )
    except (ArchiveLoadFailed, StatusAndHeadersParserException, ValueError):
        raise decompression.Damaged(_NOT_A_RECORD) from None
    if parsed.length is None:
        raise decompression.Damaged(_NOT_A_RECORD)
    header = {key.lower(): value for key, value in parsed.rec_headers.headers}
    url = header.get("warc-target-uri") or header.get("uri") or ""
    block = stream.read(min(parsed.length, limits.PAGE_BYTES + _HEADER_BYTES))
    left = parsed.length - len(block)
    while left and (passed := len(stream.read(min(left, 1 << 22)))):
        left -= passed
    if left:
        raise decompression.Damaged(decompression.CUT_SHORT)
    record = Record(
        f"{name}: {url}" if url else name,
        Kind.PAGE,
        url=url,
        content_type=parsed.content_type or "",
        date=re.sub(r"\D", "", header.get("warc-date") or header.get("archive-date") or ""),
        digest=header.get("warc-payload-digest", ""),
        identifier=header.get("warc-record-id", ""),
    )
    try:
        return _interpret(record, parsed.rec_type, header, block)
    except limits.Refused as refusal:
        return records.skipped(record.origin, str(refusal))


def _interpret(record: Record, kind: str, header: dict[str, str], block: bytes) -> Record:
    if kind not in ("response", "revisit", "resource"):
        raise limits.Refused(f"{str(kind)[:20]} record")
    if not record.url.lower().startswith(("http:", "https:")):
        raise limits.Refused(f"{kind} record of something else than a web address")
    http: dict[str, str] = {}
    if kind != "resource" and block.startswith(b"HTTP/"):
        status, http, block = _split_response(block)
        if 300 <= status < 400 and "location" in http:
            return record._replace(kind=Kind.REDIRECT, target=http["location"])
        if (kind, status) != ("revisit", 304):
            records.check_status(status)
        record = record._replace(content_type=http.get("content-type", ""))
    elif records.media_type(record.content_type) == "application/http":
        record = record._replace(content_type="")
    records.check_type(record.content_type)
    if kind == "revisit":
        return record._replace(
            kind=Kind.COPY,
            original_url=header.get("warc-refers-to-target-uri", record.url).strip("<>"),
            identifier=header.get("warc-refers-to", ""),
        )
    body = _decode_body(block, http)
    records.check_content(body, record.content_type)
    return record._replace(body=body)


def _split_response(block: bytes) -> tuple[int, dict[str, str], bytes]:
    stream = io.BytesIO(block)
    status = 100
    while 100 <= status < 200:  # interim responses come before the real one
        try:
            parsed = _LOADER.http_parser.parse(stream)
            status = int(parsed.get_statuscode())
        except (EOFError, ValueError):
            raise limits.Refused("malformed HTTP response") from None
    return status, {key.lower(): value for key, value in parsed.headers}, stream.read()


def _decode_body(body: bytes, http: dict[str, str]) -> bytes:
    """Undo chunking and compression. Many crawlers undo them but keep the headers."""
    if len(body) > limits.PAGE_BYTES:
        raise limits.Refused(limits.TOO_LARGE)
    if "chunked" in http.get("transfer-encoding", "").lower():
        body = ChunkedDataReader(io.BytesIO(body)).read()
    for coding in reversed(http.get("content-encoding", "").lower().split(",")):
        if coding.strip() not in ("", "identity") and not records.looks_like_html(body):
            body = _decompress(body, coding.strip())
    if len(body) > limits.PAGE_BYTES:
        raise limits.Refused(limits.TOO_LARGE)
    return body


def _decompress(body: bytes, coding: str) -> bytes:
    if coding in ("br", "zstd"):
        with suppress(OSError):
            codec = "brotli" if coding == "br" else coding
            reader: Any = pa.CompressedInputStream(pa.BufferReader(body), codec)
            blocks = [reader.read(decompression.BLOCK)]
            while blocks[-1] and len(blocks) <= limits.PAGE_BYTES // decompression.BLOCK:
                blocks.append(reader.read(decompression.BLOCK))
            return b"".join(blocks)
    else:
        # Servers send `deflate` both with and without its zlib wrapper.
        for window in (32 + 15, -15) if coding == "deflate" else (32 + 15,):
            with suppress(zlib.error):
                return zlib.decompressobj(window).decompress(body, limits.PAGE_BYTES + 1)
    if records.is_binary(body):
        raise limits.Refused(f"the body is not valid {coding[:20]} data")
    return body


def find_cut(file: BinaryIO, near: int, gzipped: bool) -> int | None:
    """An offset soon after `near` that looks like the start of a record.

    An archive stored inside a record looks the same, so `read_range` checks every cut.
    """
    file.seek(near)
    window = b""
    while len(window) < _CUT_SEARCH_BYTES and (
        more := file.read(max(len(window), decompression.BLOCK))
    ):
        window += more
        if not gzipped:
            if found := re.search(rb"\r\n\r\n(?=WARC/\d\.\d+\r\n)", window):
                return near + found.end()
            continue
        for found in re.finditer(decompression.GZIP, window):
            with suppress(zlib.error):
                packed = window[found.start() : found.start() + 1024]
                if _RECORD_START.match(zlib.decompressobj(16 + 15).decompress(packed, 16)):
                    return near + found.start()
    return None


def read_range(file: BinaryIO, name: str, start: int, stop: int, gzipped: bool) -> Iterator[Record]:
    """The records between two cuts."""
    file.seek(start)
    if gzipped:
        members = decompression.Unpacker(file, decompression.GZIP, stop - start)
        found = read_warc(decompression.buffered(members), name)
    else:
        found = read_warc(file, name, done=lambda: file.tell() >= stop)
    cut_short = False
    for record in found:
        cut_short = (record.kind, record.reason) == (Kind.DAMAGE, decompression.CUT_SHORT)
        yield record
    end = start + members.position if gzipped else file.tell()
    if stop < file.seek(0, io.SEEK_END) and (end != stop or cut_short):
        raise limits.FalseCut(name)
