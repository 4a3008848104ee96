"""JSON Lines and whole JSON documents, whose rows may lie inside other objects."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import Any, BinaryIO, TypeAlias

import pyarrow as pa
from w3lib.encoding import read_bom

from hypertools.crawl import limits, records
from hypertools.crawl.records import Kind, Record
from hypertools.crawl.sources import decompression
from hypertools.crawl.sources.columns import Columns, Fields
from hypertools.crawl.sources.rows import read_row

NO_PAGES = "JSON that holds no pages"
PAGE_LIST = "a WACZ's list of its pages"

# A row and its origin, or else the record of what stood in a row's place.
_Row: TypeAlias = tuple[Fields, str] | Record
_WHOLE_PAGE = re.compile(rb"<(!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_PROBE_BYTES = 8 << 20
_UTF8 = (None, "utf-8")  # by the byte-order mark
_PAGE_WITHIN = 1000
_DEEPEST_ROW = 6


def is_json(head: bytes) -> bool:
    encoding, mark = read_bom(head)
    text = head[len(mark or b"") :].decode(encoding or "utf-8", "replace")
    return bool(re.match(r"\s*(\{|\[\s*([\[\]{]|null))", text))


def read_json(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    return _records(_rows(stream, name, columns))


def read_lines(stream: BinaryIO, name: str, columns: Columns, numbers: range) -> Iterator[Record]:
    """The lines with these numbers, from a stream that stands at the first of them."""
    return _records(_line_rows(stream, name, columns, numbers))


def has_plain_lines(file: BinaryIO) -> bool:
    """Whether a file is JSON Lines of rows in UTF-8, whose lines can be read apart."""
    if not is_json(head := file.read(records.HEAD_BYTES)) or read_bom(head)[0] not in _UTF8:
        return False
    first = _first_line(head + file.read(_PROBE_BYTES - len(head)))
    return first is not None and not _is_page_list(first)


def _is_page_list(first_line: dict[str, Any]) -> bool:
    return str(first_line.get("format")).startswith("json-pages-")


def read_json_if_crawl(
    stream: BinaryIO, name: str, columns: Columns, *, beside_html: bool
) -> Iterator[Record]:
    """A `.json` file inside a folder is more often settings, a feed or a search index."""
    rows, first = _rows(stream, name, columns), []
    for row in rows:
        first.append(row)
        if not isinstance(row, Record) and _shows_a_crawl(row[0], beside_html):
            yield from _records(chain(first, rows))
            return
        if len(first) == _PAGE_WITHIN:
            break
    cut_short = Record(name, Kind.DAMAGE, decompression.CUT_SHORT)
    if beside_html:
        yield records.skipped(name, "not HTML")
    else:
        yield cut_short if cut_short in first else records.skipped(name, NO_PAGES)


def _shows_a_crawl(fields: Fields, beside_html: bool) -> bool:
    """A site's own data has URLs and HTML too, but only parts of pages."""
    if not (fields.is_page and "://" in str(next(fields.texts(fields.url_names), ""))):
        return False
    if fields.columns.html or (fields.has_html_field and not beside_html):
        return True
    starts = (text[: records.HEAD_BYTES] for text in fields.texts(fields.html_names))
    test = _WHOLE_PAGE.search if beside_html else records.looks_like_html
    return any(test(s.encode(errors="replace") if isinstance(s, str) else s) for s in starts)


def _records(rows: Iterator[_Row]) -> Iterator[Record]:
    for row in rows:
        yield from [row] if isinstance(row, Record) else read_row(*row)


def _rows(stream: BinaryIO, name: str, columns: Columns) -> Iterator[_Row]:
    try:
        head, stream = decompression.peek(stream, _PROBE_BYTES)
        encoding, mark = read_bom(head)
        stream.read(len(mark or b""))
        if encoding not in _UTF8:  # as PowerShell's `>` writes
            recoded = pa.transcoding_input_stream(pa.PythonFile(stream, "r"), encoding, "utf-8")
            stream = decompression.buffered(recoded)
            head, stream = decompression.peek(stream, _PROBE_BYTES)
        first = _first_line(head)
        if first is None:
            yield from _document_rows(stream, name, columns)
        elif _is_page_list(first):
            yield records.skipped(name, PAGE_LIST)
            yield from _rendered_texts(stream, name)
        else:
            yield from _line_rows(stream, name, columns, count(1))
    except decompression.Damaged as damage:
        yield Record(name, Kind.DAMAGE, str(damage))
    except UnicodeError:
        yield Record(name, Kind.DAMAGE, f"the text is not valid {encoding}")


def _rendered_texts(stream: BinaryIO, name: str) -> Iterator[Record]:
    """A WACZ's list may give the text that the browser saw on each page."""
    for number, line in enumerate(iter(lambda: stream.readline(limits.PAGE_BYTES), b""), 1):
        row = _object(line) or {}
        url, text, title = (str(row.get(key) or "") for key in ("url", "text", "title"))
        if url and text.strip():
            url = url.encode(errors="replace").decode()
            yield records.rendered_text(f"{name}: line {number}", url, text, title)


def _bare(line: bytes) -> bytes:
    """Scrapy's `.json` export is an array with one item to a line."""
    return line.strip().removeprefix(b"\xef\xbb\xbf").strip(b"[],").strip()


def _object(text: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _first_line(head: bytes) -> dict[str, Any] | None:
    """The first object of a file that has one to a line; None for any other document."""
    lines = filter(_bare, (line[0] for line in re.finditer(rb".+", head)))
    if (first := _object(_bare(next(lines, b"")))) is not None:
        return first
    # If only the first line is bad, objects follow with no indent and no comma.
    second, third = next(lines, b""), next(lines, b"{")
    return _object(second) if second.startswith(b"{") and third.startswith(b"{") else None


def _line_rows(
    stream: BinaryIO, name: str, columns: Columns, numbers: Iterable[int]
) -> Iterator[_Row]:
    for number, line in zip(numbers, iter(lambda: stream.readline(limits.ROW_BYTES), b"")):
        origin = f"{name}: line {number}"
        if len(line) == limits.ROW_BYTES:
            while line and not line.endswith(b"\n"):
                line = stream.readline(1 << 22)
            yield records.skipped(origin, limits.TOO_LARGE)
        elif text := _bare(line):
            if (value := _object(text)) is not None:
                pages = _pages_in(value, columns) or [Fields(value, columns)]
                for item, fields in enumerate(pages, 1):
                    yield fields, origin if len(pages) == 1 else f"{origin}, item {item}"
            elif text.decode(errors="ignore").encode() != text and text.endswith(b"}"):
                yield Record(origin, Kind.DAMAGE, "not UTF-8, as JSON has to be")
            elif line.endswith(b"\n"):
                yield Record(origin, Kind.DAMAGE, "not a JSON object")
            else:
                yield Record(origin, Kind.DAMAGE, decompression.CUT_SHORT)


def _document_rows(stream: BinaryIO, name: str, columns: Columns) -> Iterator[_Row]:
    from hypertools.crawl.sources.json_document import Document, Part

    number = 0
    for part, value in Document(lambda value: Fields(value, columns).is_page).parts(stream):
        rows: list[Fields | str] = [*_pages_in(value, columns)]
        if not rows and part is Part.ITEM:
            rows = [Fields(value, columns) if isinstance(value, dict) else "not a JSON object"]
        for row in rows:
            number += 1
            origin = f"{name}: item {number}"
            yield records.skipped(origin, row) if isinstance(row, str) else (row, origin)
    if not number:
        yield records.skipped(name, "empty")


def _pages_in(value: object, columns: Columns, depth: int = 0) -> list[Fields]:
    """The rows at any depth that are pages, and the rows that are listed beside such."""
    if depth > _DEEPEST_ROW or not isinstance(value, dict | list):
        return []
    if isinstance(value, dict):
        fields = Fields(value, columns)
        # Deeper down, a URL and a `body` may be a review's or a comment's.
        if _shows_a_crawl(fields, beside_html=False) if depth else fields.is_page:
            return [fields]
        return [row for child in value.values() for row in _pages_in(child, columns, depth + 1)]
    found = [_pages_in(child, columns, depth + 1) for child in value]
    if not any(found):
        return []
    others = ([Fields(child, columns)] if isinstance(child, dict) else [] for child in value)
    return [row for pages, other in zip(found, others) for row in pages or other]
