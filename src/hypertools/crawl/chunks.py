"""The first pass of `ingest`: parse a batch of records, and keep the result as a chunk.

A chunk does not depend on its pages' URLs, which for a mirror are known only once all of it
has been seen. Links are therefore resolved in the last pass.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, TypedDict

import pyarrow as pa
from w3lib.encoding import html_to_unicode

from hypertools.crawl import limits, records
from hypertools.crawl.content import content_table
from hypertools.crawl.markup import EDGE, Markup, xhtml_as_html
from hypertools.crawl.members import printable
from hypertools.crawl.options import IngestOptions
from hypertools.crawl.records import Kind, Record
from hypertools.store import files
from hypertools.store.arrays import strings
from hypertools.store.folders import Build
from hypertools.store.identity import fingerprint, page_key, page_url

ROWS_PER_BATCH = 64
LEFT_OUT = "site left out by --site or --exclude-site"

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
    entries: list[dict[str, Any]] = []
    pages: list[Markup] = []
    skipped: list[Record] = []
    left_out = set()
    # Pages of one site lie together, since the last pass reads them site by site.
    for record in sorted(batch, key=lambda record: (record.site, record.url, record.path)):
        if record.kind in (Kind.SKIPPED, Kind.DAMAGE):
            skipped.append(record)
            continue
        try:
            entry = _entry(record, options, source[1])
            if record.kind == Kind.PAGE:
                # A page that a revisit may refer to is needed even if its site is not.
                if record.url and not record.identifier and not options.sites.wants(entry["site"]):
                    left_out.add(entry["site"])
                    raise limits.Refused(LEFT_OUT)
                page = _read_page(record, read)
                size = len(page.text) + 100 * len(page.hrefs) + 200
                entry.update(row=len(pages), size=size, detail=page.refresh)
                pages.append(page)
            entries.append(entry)
        except limits.Refused as refusal:
            if record.kind != Kind.ALIAS:
                skipped.append(records.skipped(record.origin, str(refusal)))
    if pages:
        files.write_scratch(f"{build.scratch}/{name}.content", content_table(pages), ROWS_PER_BATCH)
    files.write_scratch(f"{build.scratch}/{name}.entries", pa.Table.from_pylist(entries, ENTRIES))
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


def _entry(record: Record, options: IngestOptions, source: str) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "origin": record.origin,
        "kind": record.kind,
        "path": record.path,
        "label": record.label,
        "detail": record.detail if record.kind == Kind.HTTRACK_LOG else "",
        "date": int(record.date[:18].ljust(18, "0")),
        "digest": fingerprint(record.digest) if record.digest else 0,
        "identifier": fingerprint(record.identifier) if record.identifier else 0,
        "url": "",
        "site": "",
        "key": 0,
        "refers_to": 0,
        "row": -1,
        "size": 0,
    }
    if not record.path:
        url = page_url(record.url.strip("<>"))
        if url is None or "://" not in url:
            raise limits.Refused("its URL is not valid")
        entry.update(url=url, key=page_key(url), site=options.site_of(url, record.site, source))
        if record.detail and (target := page_url(record.detail, url)):
            entry.update(refers_to=page_key(target))
    return entry


def _read_page(record: Record, read: Callable[[str], Markup]) -> Markup:
    html = html_to_unicode(record.content_type, record.body)[1]
    kind = records.media_type(record.content_type)
    if kind == "text/plain" and not records.looks_like_html(record.body):
        return Markup("", html + EDGE, [], {}, "", "")
    return read(xhtml_as_html(html) if kind == records.XHTML else html)
