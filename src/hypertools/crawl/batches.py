"""The first pass of `ingest`: parse a batch of records, and write its content and entries.

A mirror's URLs are known only once all of it has been seen, so links are resolved in the last pass.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple, TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from w3lib.encoding import html_to_unicode

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Array
from hypertools.crawl import limits, records, scratch
from hypertools.crawl.hrefs import query_encoding
from hypertools.crawl.html.content import content_table
from hypertools.crawl.html.markup import Page, plain_text_page, xhtml_as_html
from hypertools.crawl.mirrors import likely_site_url
from hypertools.crawl.options import IngestOptions
from hypertools.crawl.records import Kind, Record
from hypertools.crawl.sources.members import printable
from hypertools.crawl.sources.pieces import batches
from hypertools.crawl.symptoms import Symptom, examine
from hypertools.store.folders import Build
from hypertools.store.seals import write_part
from hypertools.urls.identity import (
    fingerprint,
    page_keys,
    page_url,
    page_urls,
    route_of,
    untracked_url,
)

LEFT_OUT = "site left out by --site or --exclude-site"
_DECODED_AT_ONCE = 1 << 20
_DOCUMENTS = (Kind.PAGE, Kind.RENDERED_TEXT)
_UNUSED = (Kind.SKIPPED, Kind.DAMAGE)


class ParsedBatch(TypedDict):
    """What a worker reports of a batch. `name` finds its scratch files."""

    name: str
    source: int
    skipped: dict[str, int]
    damage: list[str]
    sites_left_out: list[str]


class _Entry(NamedTuple):
    record: Record
    url: str
    site: str
    row: int = -1  # in the batch's content
    encoding: str = ""  # of its links' queries


def reader_for(options: IngestOptions) -> Callable[[str], Page]:
    read: Callable[[str], Page] = import_module(f"hypertools.crawl.html.read_{options.parser}").read
    return read


def write_skipped(build: Build, name: str, origins: pa.Array, reasons: pa.Array) -> None:
    table = pa.table({"origin": origins, "reason": reasons})
    write_part(f"{build.tables}/skipped/part-{name}.parquet", table, ["reason"])


def write_batch(
    build: Build,
    name: str,
    batch: Sequence[Record],
    source: tuple[int, str],
    options: IngestOptions,
) -> ParsedBatch:
    entries, skipped, left_out = _select(batch, source[1], options)
    read = reader_for(options)
    pages: list[Page] = []
    kept = []
    for entry, (encoding, text) in _with_texts(entries, source[1], options.base_url):
        if entry.record.kind not in _DOCUMENTS:
            kept.append(entry)
            continue
        try:
            pages.append(_read_page(entry.record, text, read))
            pages[-1].has_routes = not entry.record.path
            encoding = query_encoding(pages[-1], entry.record, encoding)
            kept.append(_Entry(entry.record, entry.url, entry.site, len(pages) - 1, encoding))
        except limits.Refused as refusal:
            skipped.append(records.skipped(entry.record.origin, str(refusal)))
    facts = _write_content(build, name, pages, [entry for entry in kept if entry.row >= 0])
    table = _entries_table(kept, facts)
    is_challenge = to_numpy(table["symptoms"]) & Symptom.CHALLENGE.value != 0
    origins = table["origin"].filter(is_challenge).to_pylist()
    skipped += [records.skipped(origin, records.CHALLENGE) for origin in origins]
    scratch.ENTRIES.write(build, table.filter(~is_challenge), name)
    reasons = [printable(record.reason) for record in skipped]
    if skipped:
        write_skipped(build, name, strings([r.origin for r in skipped]), strings(reasons))
    return ParsedBatch(
        name=name,
        source=source[0],
        skipped=dict(Counter(reasons)),
        damage=[f"{r.origin}: {r.reason}" for r in skipped if r.kind == Kind.DAMAGE],
        sites_left_out=sorted(left_out),
    )


def _select(
    batch: Sequence[Record], source: str, options: IngestOptions
) -> tuple[list[_Entry], list[Record], set[str]]:
    """The records worth reading, the others as skipped, and the sites that were left out."""
    skipped = [record for record in batch if record.kind in _UNUSED]
    used = [record for record in batch if record.kind not in _UNUSED]
    # The last pass reads content site by site, so store it in that order.
    used.sort(key=attrgetter("site", "url", "path"))
    wants = cache(options.sites.wants)
    entries, left_out = [], set()
    for record, url in zip(used, page_urls([record.url.strip("<>") for record in used])):
        if not record.path and "://" not in url:
            if record.kind != Kind.ALIAS:
                skipped.append(records.skipped(record.origin, "its URL is not valid"))
            continue
        if "#" in record.url and record.kind in _DOCUMENTS:
            url = untracked_url(url + route_of(record.url))
        site = url and options.site_of(url, record.site, source)
        # A page that a revisit may refer to is needed even if its site is not.
        if record.kind == Kind.PAGE and url and not record.identifier and not wants(site):
            left_out.add(site)
            skipped.append(records.skipped(record.origin, LEFT_OUT))
        else:
            entries.append(_Entry(record, url, site))
    return entries, skipped, left_out


def _with_texts(
    entries: Sequence[_Entry], source: str, base_url: str | None
) -> Iterator[tuple[_Entry, tuple[str, str]]]:
    """Each entry with its encoding and text. Decoding a megabyte ahead is faster."""
    sized = ((entry, len(entry.record.body)) for entry in entries)
    for some in batches(sized, repeat(_DECODED_AT_ONCE)):
        yield from [(entry, _text(entry, source, base_url)) for entry in some]


def _text(entry: _Entry, source: str, base_url: str | None) -> tuple[str, str]:
    """Where a page names no encoding, its country's domain guides the guess."""
    record = entry.record
    url = entry.url or likely_site_url(record.path, source, base_url)
    return html_to_unicode(record.content_type, record.body, url=url)


def _write_content(
    build: Build, name: str, pages: Sequence[Page], entries: Sequence[_Entry]
) -> dict[str, Any]:
    """Returns the columns of the entries that come from their content, for each page."""
    if not pages:
        return {}
    content = content_table(pages)
    scratch.CONTENT.write(build, content, name)
    heads = [page.head for page in pages]
    found = examine(content, heads, [entry.record.body for entry in entries])
    canonical = ["" if h.canonical == e.url else h.canonical for h, e in zip(heads, entries)]
    text, links = pc.binary_length(content["text"]), pc.list_value_length(content["links"])
    structure = sum(to_numpy(pc.list_value_length(content[n])) for n in ("elements", "blocks"))
    return {
        "refresh": found.refresh,
        "canonical": canonical,
        "base": [(r or c) and (h.base or "") for r, c, h in zip(found.refresh, canonical, heads)],
        "symptoms": found.symptoms,
        "text_digest": found.digest,
        "text_bytes": to_numpy(text),
        "size": to_numpy(text) + 100 * to_numpy(links) + 50 * structure + 200,
    }


def _entries_table(entries: Sequence[_Entry], facts: dict[str, Any]) -> pa.Table:
    if not entries:
        return scratch.ENTRIES.schema.empty_table()
    kept, urls, sites, rows, encodings = zip(*entries)
    given = dict(zip(Record._fields, zip(*kept)))
    columns = {
        **{name: given[name] for name in ("origin", "path", "label", "kind", "log", "flaw")},
        **{
            name: [fingerprint(text) if text else 0 for text in given[name]]
            for name in ("digest", "identifier", "concurrent")
        },
        "url": urls,
        "site": sites,
        "encoding": encodings,
        "key": _keys(urls),
        "target_key": _keys(_resolved(given["target"], urls)),
        "original_key": _keys(_resolved(given["original_url"], urls)),
        "row": rows,
        "date": [int(date[:18].ljust(18, "0")) if date else 0 for date in given["date"]],
    }
    page = pa.array(rows, pa.int32(), mask=np.array(rows) < 0)
    for field in scratch.ENTRIES.schema:
        if field.name not in columns:  # a fact of the content, which only pages have
            values = pa.array(facts.get(field.name, []), field.type).take(page)
            columns[field.name] = values.fill_null("" if field.type == "string" else 0)
    return pa.Table.from_pydict(columns, scratch.ENTRIES.schema)


def _resolved(addresses: Sequence[str], bases: Sequence[str]) -> list[str]:
    return [(address and page_url(address, base)) or "" for address, base in zip(addresses, bases)]


def _keys(urls: Sequence[str]) -> Array:
    keys = np.zeros(len(urls), np.uint64)
    if given := [number for number, url in enumerate(urls) if url]:
        keys[given] = page_keys([*filter(None, urls)])
    return keys


def _read_page(record: Record, html: str, read: Callable[[str], Page]) -> Page:
    kind = records.media_type(record.content_type)
    if kind == "text/plain" and not records.looks_like_html(record.body):
        return plain_text_page(html)
    return read(xhtml_as_html(html) if kind == records.XHTML else html)
