"""The first pass of `ingest`: parse a batch of records, and keep the result as a chunk.

A chunk does not depend on its pages' URLs, which for a mirror are known only once all of it
has been seen. Links are therefore resolved in the last pass.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from operator import attrgetter
from typing import NamedTuple, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from w3lib.encoding import html_to_unicode

from hypertools.crawl import limits, records
from hypertools.crawl.content import content_table
from hypertools.crawl.joining import page_urls
from hypertools.crawl.markup import Markup, escaped, xhtml_as_html
from hypertools.crawl.members import printable
from hypertools.crawl.options import IngestOptions
from hypertools.crawl.records import Kind, Record
from hypertools.store import files
from hypertools.store.arrays import Array, Ints, numbers, strings
from hypertools.store.folders import Build
from hypertools.store.identity import fingerprint, page_keys, page_url

ROWS_PER_BATCH = 64
LEFT_OUT = "site left out by --site or --exclude-site"
_UNUSED = (Kind.SKIPPED, Kind.DAMAGE)

# One row for each record that may still become a page, or lead to one. `row` is its place in
# the chunk's content. `digest`, `identifier` and `refers_to` are fingerprints, or 0.
ENTRIES = pa.schema(
    {
        **dict.fromkeys(("origin", "url", "path", "site", "label", "detail"), pa.string()),
        **dict.fromkeys(("key", "digest", "identifier", "refers_to"), pa.uint64()),
        **dict.fromkeys(("kind", "row", "size"), pa.int32()),
        "date": pa.int64(),
    }
)


class Chunk(TypedDict):
    name: str
    source: int
    skipped: dict[str, int]
    damage: list[str]
    sites_left_out: list[str]


class _Entry(NamedTuple):
    record: Record
    url: str
    site: str
    row: int
    detail: str


def reader_for(options: IngestOptions) -> Callable[[str], Markup]:
    read: Callable[[str], Markup] = import_module(f"hypertools.crawl.read_{options.parser}").read
    return read


def write_skipped(build: Build, name: str, origins: pa.Array, reasons: pa.Array) -> None:
    table = pa.table({"origin": origins, "reason": reasons})
    files.write_parquet(f"{build.tables}/skipped/part-{name}.parquet", table, ["reason"])


def write_chunk(
    build: Build,
    name: str,
    batch: Sequence[Record],
    source: tuple[int, str],
    options: IngestOptions,
) -> Chunk:
    read = reader_for(options)
    skipped = [record for record in batch if record.kind in _UNUSED]
    # Pages of one site lie together, since the last pass reads them site by site.
    used = sorted(
        (r for r in batch if r.kind not in _UNUSED), key=attrgetter("site", "url", "path")
    )
    urls = page_urls([record.url.strip("<>") for record in used])
    wants = cache(options.sites.wants)
    entries: list[_Entry] = []
    pages: list[Markup] = []
    left_out = set()
    for record, url in zip(used, urls):
        try:
            if not record.path and "://" not in url:
                raise limits.Refused("its URL is not valid")
            site = url and options.site_of(url, record.site, source[1])
            if record.kind != Kind.PAGE:
                entries.append(_Entry(record, url, site, -1, record.detail))
                continue
            # A page that a revisit may refer to is needed even if its site is not.
            if url and not record.identifier and not wants(site):
                left_out.add(site)
                raise limits.Refused(LEFT_OUT)
            pages.append(_read_page(record, read))
            entries.append(_Entry(record, url, site, len(pages) - 1, pages[-1].refresh))
        except limits.Refused as refusal:
            if record.kind != Kind.ALIAS:
                skipped.append(records.skipped(record.origin, str(refusal)))
    sizes = _write_content(build, name, pages)
    files.write_scratch(f"{build.scratch}/{name}.entries", _entries_table(entries, sizes))
    reasons = [printable(record.detail) for record in skipped]
    if skipped:
        write_skipped(build, name, strings([r.origin for r in skipped]), strings(reasons))
    return Chunk(
        name=name,
        source=source[0],
        skipped=dict(Counter(reasons)),
        damage=[f"{r.origin}: {r.detail}" for r in skipped if r.kind == Kind.DAMAGE],
        sites_left_out=sorted(left_out),
    )


def _write_content(build: Build, name: str, pages: Sequence[Markup]) -> Ints:
    """Returns about how many bytes each page takes."""
    if not pages:
        return np.zeros(0, int)
    content = content_table(pages)
    files.write_scratch(f"{build.scratch}/{name}.content", content, ROWS_PER_BATCH)
    text, links = pc.binary_length(content["text"]), pc.list_value_length(content["links"])
    sizes: Ints = numbers(text) + 100 * numbers(links) + 200
    return sizes


def _entries_table(entries: Sequence[_Entry], sizes: Ints) -> pa.Table:
    if not entries:
        return ENTRIES.empty_table()
    kept, urls, sites, rows, details = zip(*entries)
    given = dict(zip(Record._fields, zip(*kept)))
    targets = [(r.detail and url and page_url(r.detail, url)) or "" for r, url in zip(kept, urls)]
    columns = {
        **{name: given[name] for name in ("origin", "path", "label", "kind")},
        **{
            name: [fingerprint(text) if text else 0 for text in given[name]]
            for name in ("digest", "identifier")
        },
        "url": urls,
        "site": sites,
        "detail": [detail if path else "" for detail, path in zip(details, given["path"])],
        "key": _keys(urls),
        "refers_to": _keys(targets),
        "row": rows,
        "size": np.append(sizes, 0)[list(rows)],
        "date": [int(date[:18].ljust(18, "0")) if date else 0 for date in given["date"]],
    }
    return pa.Table.from_pydict(columns, ENTRIES)


def _keys(urls: Sequence[str]) -> Array:
    keys = np.zeros(len(urls), np.uint64)
    if given := [number for number, url in enumerate(urls) if url]:
        keys[given] = page_keys([*filter(None, urls)])
    return keys


def _read_page(record: Record, read: Callable[[str], Markup]) -> Markup:
    html = html_to_unicode(record.content_type, record.body)[1]
    kind = records.media_type(record.content_type)
    if kind == "text/plain" and not records.looks_like_html(record.body):
        return Markup("", escaped(html).encode())
    return read(xhtml_as_html(html) if kind == records.XHTML else html)
