"""WARC and ARC files. warcio parses each record; finding records, even past damage, is here."""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import BinaryIO

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader
from warcio.statusandheaders import StatusAndHeadersParserException

from hypertools.crawl import limits, records
from hypertools.crawl.records import Flaw, Kind, Record
from hypertools.crawl.sources import decompression
from hypertools.crawl.sources.http_bodies import decode_body

_LINE_BYTES = 1 << 16
_HEADER_BYTES = 1 << 20
_RECORD_START = re.compile(rb"WARC/\d\.\d+\r?\n")
_CUT_SEARCH_BYTES = 1 << 22
_NOT_A_RECORD = "bytes that are not a record"
_NOT_GET = (b"POST ", b"PUT ", b"PATCH ", b"DELETE ")
_RENDERED_TEXT = re.compile(r"urn:text(?:Final)?:(https?:.*)", re.IGNORECASE)  # Browsertrix's
_RANGE_FROM_START = re.compile(r"bytes[ =]0-(\d{1,18})/(\d+|\*)")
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
        concurrent=header.get("warc-concurrent-to", ""),
        flaw=Flaw.TRUNCATED
        if "warc-truncated" in header or "warc-segment-number" in header
        else Flaw.NONE,
    )
    try:
        return _interpret(record, parsed.rec_type, header, block)
    except limits.Refused as refusal:
        return records.skipped(record.origin, str(refusal))


def _interpret(record: Record, kind: str, header: dict[str, str], block: bytes) -> Record:
    if kind == "request" and block.startswith(_NOT_GET):
        return record._replace(kind=Kind.POST)
    if (
        kind == "resource"
        and (rendered := _RENDERED_TEXT.match(record.url.strip("<>")))
        and block.strip()
    ):
        text = block.decode(errors="replace")
        return records.rendered_text(record.origin, rendered[1], text, date=record.date)
    if kind not in ("response", "revisit", "resource"):
        raise limits.Refused(f"{str(kind)[:20]} record")
    if not record.url.lower().startswith(("http:", "https:")):
        raise limits.Refused(f"{kind} record of something else than a web address")
    http: dict[str, str] = {}
    if kind != "resource" and block.startswith(b"HTTP/"):
        status, http, block = _split_response(block)
        if http.get("cf-mitigated") == "challenge" or "x-amzn-waf-action" in http:
            raise limits.Refused(records.CHALLENGE)
        if 300 <= status < 400 and "location" in http:
            return record._replace(kind=Kind.REDIRECT, target=http["location"])
        if (kind, status) != ("revisit", 304):
            records.check_status(status)
        flaw = max(record.flaw, _flaw_of_status(status, http))
        record = record._replace(content_type=http.get("content-type", ""), flaw=flaw)
    elif records.media_type(record.content_type) == "application/http":
        record = record._replace(content_type="")
    records.check_type(record.content_type)
    if kind == "revisit":
        return record._replace(
            kind=Kind.COPY,
            original_url=header.get("warc-refers-to-target-uri", record.url).strip("<>"),
            identifier=header.get("warc-refers-to", ""),
        )
    body, is_whole = decode_body(block, http)
    records.check_content(body, record.content_type)
    return record._replace(
        body=body, flaw=max(record.flaw, Flaw.NONE if is_whole else Flaw.TRUNCATED)
    )


def _flaw_of_status(status: int, http: dict[str, str]) -> Flaw:
    if status != 206:
        return Flaw.DOUBTFUL if status == 202 else Flaw.NONE
    if not (start := _RANGE_FROM_START.match(http.get("content-range", ""))):
        return Flaw.PARTIAL
    return Flaw.NONE if str(int(start[1]) + 1) == start[2] else Flaw.TRUNCATED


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
