"""JSON Lines and Parquet files that hold one page to a row."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from hypertools.crawl import limits, records
from hypertools.crawl.records import Kind, Record
from hypertools.crawl.sources import decompression
from hypertools.messages import some_of

_URL_NAMES = ("url", "uri", "page_url", "link")
_HTML_NAMES = ("html", "raw_html", "page_html", "body", "content")
_OTHER_NAMES = ("status", "status_code", "content_type", "redirect_urls")
# JSON spends up to six bytes on a character that takes two in UTF-8.
_LINE_BYTES = 3 * limits.PAGE_BYTES


@dataclass(frozen=True)
class Columns:
    """The names of the URL and HTML columns. Where one is None, the usual names are tried."""

    url: str | None = None
    html: str | None = None

    def find(self, present: Collection[str]) -> tuple[str, str]:
        by_lower = {name.lower(): name for name in present}

        def first(given: str | None, usual: tuple[str, ...], role: str) -> str:
            for name in [given.lower()] if given else usual:
                if name in by_lower:
                    return by_lower[name]
            raise limits.Refused(
                f"no {given or role} column among {some_of(present)}; name it with --{role}-column"
            )

        return first(self.url, _URL_NAMES, "url"), first(self.html, _HTML_NAMES, "html")


def read_json_lines(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    number = 0
    while line := stream.readline(_LINE_BYTES):
        number += 1
        origin = f"{name}: line {number}"
        if len(line) == _LINE_BYTES:
            while line and not line.endswith(b"\n"):
                line = stream.readline(1 << 22)
            yield records.skipped(origin, limits.TOO_LARGE)
        # Scrapy's `.json` export is an array with one item to a line.
        elif text := line.strip().removeprefix(b"\xef\xbb\xbf").strip(b"[],"):
            try:
                row = json.loads(text)
            except (ValueError, RecursionError):
                row = None
            if isinstance(row, dict):
                yield from _read_row(row, origin, columns)
            elif line.endswith(b"\n"):
                yield records.skipped(origin, "not a JSON object")
            else:
                yield Record(origin, Kind.DAMAGE, decompression.CUT_SHORT)


def read_parquet(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        names = file.schema_arrow.names
        wanted = [*columns.find(names), *(n for n in names if n.lower() in _OTHER_NAMES)]
        batches = file.iter_batches(64, columns=wanted, use_threads=False)
        rows = (row for batch in batches for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield from _read_row(row, f"{name}: row {number}", columns)
    except limits.Refused as refusal:
        yield records.skipped(name, str(refusal))
    except (pa.ArrowException, OSError):
        yield Record(name, Kind.DAMAGE, "the Parquet file is cut short or corrupt")


def _read_row(row: Mapping[str, Any], origin: str, columns: Columns) -> Iterator[Record]:
    other = {key.lower(): value for key, value in row.items()}
    try:
        url, html = (row[name] for name in columns.find(row))
        status = str(other.get("status") or other.get("status_code"))
        if len(status) == 3 and status.isdecimal():
            records.check_status(int(status))
        content_type = str(other.get("content_type") or "text/html")
        records.check_type(content_type)
        if not isinstance(url, str) or not isinstance(html, str | bytes):
            raise limits.Refused("the row has no URL or no HTML")
        if isinstance(html, str):
            # Already decoded, so whatever encoding the page declares no longer holds.
            html = html.encode(errors="replace")
            content_type = f"{records.media_type(content_type)}; charset=utf-8"
        if len(html) > limits.PAGE_BYTES:
            raise limits.Refused(limits.TOO_LARGE)
        records.check_content(html, content_type)
    except limits.Refused as refusal:
        yield records.skipped(origin, str(refusal))
        return
    yield Record(origin, Kind.PAGE, url=url, body=html, content_type=content_type)
    if isinstance(earlier := other.get("redirect_urls"), list):
        yield from (Record(origin, Kind.ALIAS, url=str(old), target=url) for old in earlier)
