"""The middle pass of `ingest`: decide which records are pages, and which URLs lead to each.

It sees every record's URL but no content, and lays the pages out in parts by site.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import (
    combine_chunks,
    dictionary_encode,
    dictionary_encode_sorted,
    strings,
    to_numpy,
)
from hypertools.arrays.numeric import Array, Ints, find_first, offsets_of, run_starts, slices
from hypertools.crawl import limits, scratch
from hypertools.crawl.batches import LEFT_OUT, ParsedBatch, write_skipped
from hypertools.crawl.mirrors import file_addresses
from hypertools.crawl.options import IngestOptions
from hypertools.crawl.records import Kind
from hypertools.store.folders import Build
from hypertools.tables.writer import write_tables
from hypertools.urls.identity import host_of, page_keys, page_url

# Parts are sized so that a small corpus has several, and a large one stays within memory.
_WANTED_PARTS = 8
_PART_BYTES = (2 << 20, 32 << 20)
_BYTES_AT_ONCE = 256 << 20
_WIDE_COLUMNS = ("url", "path", "site", "log", "refresh")
_WIDE_ENTRIES = pa.schema(
    field.with_type(pa.large_string()) if field.name in _WIDE_COLUMNS else field
    for field in scratch.ENTRIES.schema
)


class Catalogue(TypedDict):
    """`parts` counts the pages of each part. `found` counts, by source, what could be a page."""

    parts: list[int]
    sites: int
    labels: int
    skipped: dict[str, int]
    found: list[int]
    skipped_by_source: list[dict[str, int]]
    unknown_sites: list[str]
    some_sites: list[str]


@dataclass(frozen=True)
class Origin:
    """What the catalogue needs to know of a source."""

    short_name: str
    packed: bool


class _Entries:
    """The entries of all batches. Numbers are arrays that the steps below change in place."""

    def __init__(self, build: Build, batches: Sequence[ParsedBatch]) -> None:
        tables = [scratch.ENTRIES.read(build, batch["name"]) for batch in batches]
        # A plain array of strings holds 2 GB, which the URLs of a large crawl exceed.
        self.table = pa.concat_tables(tables).cast(_WIDE_ENTRIES)
        self.batch = np.repeat(np.arange(len(batches)), [len(table) for table in tables])
        self.source = np.array([batch["source"] for batch in batches])[self.batch]
        self.kind, self.key, self.target_key, self.row, self.size = (
            to_numpy(self.table[name]).copy()
            for name in ("kind", "key", "target_key", "row", "size")
        )
        self.url, self.site = self.table["url"], self.table["site"]
        self.location = self.url
        self.obeys_base = np.ones(len(self.table), bool)
        self.reason = np.full(len(self.table), "", object)
        self.aliases: list[str] = []
        self.alias_entries: list[int] = []

    def latest_first(self, which: Array) -> Ints:
        rows = np.flatnonzero(which)
        return rows[np.argsort(-to_numpy(self.table["date"])[rows], kind="stable")]

    def skip(self, which: Array | int, reason: str) -> None:
        self.reason[which] = reason
        self.kind[which] = Kind.SKIPPED


def write_catalogue(
    build: Build, batches: Sequence[ParsedBatch], origins: Sequence[Origin], options: IngestOptions
) -> Catalogue:
    entries = _Entries(build, batches)
    _fill_copies(entries)
    _address_files(entries, origins, options)
    found = np.bincount(entries.source[entries.kind == Kind.PAGE], minlength=len(origins))
    site, site_names = dictionary_encode_sorted(entries.site)
    wanted = np.array([options.sites.wants(name) for name in site_names.to_pylist()], bool)
    entries.skip((entries.kind == Kind.PAGE) & ~wanted[site], LEFT_OUT)
    captures = np.flatnonzero(entries.kind == Kind.PAGE)
    pages = _pick_captures(entries, captures, site)
    _write_directory(build, entries, pages, site, batches)
    parts = _write_plans(build, entries, pages, site, batches) if len(pages) else []
    labels = _write_labels(build, entries, captures, pages)

    entries.reason[entries.kind == Kind.REDIRECT] = "redirect"
    entries.reason[entries.kind == Kind.HTTRACK_LOG] = "HTTrack's log"
    skipped = np.flatnonzero(entries.reason != "")
    reasons = entries.reason[skipped].tolist()
    _write_skipped(build, entries.table["origin"].filter(entries.reason != ""), reasons)
    by_source: list[Counter[str]] = [Counter() for _ in origins]
    for source, reason in zip(entries.source[skipped].tolist(), reasons):
        by_source[source][reason] += 1
    known = {
        *filter(None, site_names.to_pylist()),
        *(s for batch in batches for s in batch["sites_left_out"]),
    }
    return Catalogue(
        parts=parts,
        sites=int(run_starts(site[pages]).sum()),
        labels=labels,
        skipped=dict(Counter(reasons)),
        found=found.tolist(),
        skipped_by_source=[dict(counts) for counts in by_source],
        unknown_sites=options.sites.unknown(known),
        some_sites=sorted(known)[:20],
    )


def _write_skipped(build: Build, origins: pa.ChunkedArray, reasons: list[str]) -> None:
    parts = slices(to_numpy(pc.binary_length(origins)), _BYTES_AT_ONCE) or [slice(0, 0)]
    for number, rows in enumerate(parts):
        name = f"last-{number:05d}" if number else "last"
        write_skipped(build, name, combine_chunks(origins[rows]), strings(reasons[rows]))


def _fill_copies(entries: _Entries) -> None:
    """Give each revisit, and each link inside an archive, the content of the record it names."""
    originals = entries.latest_first(entries.kind == Kind.PAGE)
    digest, identifier = to_numpy(entries.table["digest"]), to_numpy(entries.table["identifier"])
    for known, wanted in (
        (digest, digest),
        (identifier, identifier),
        (entries.key, to_numpy(entries.table["original_key"])),
    ):
        copies = np.flatnonzero((entries.kind == Kind.COPY) & (wanted != 0))
        if len(copies):
            found = find_first(known[originals], wanted[copies])
            copies, original = copies[found >= 0], originals[found[found >= 0]]
            for column in (entries.kind, entries.batch, entries.row, entries.size):
                column[copies] = column[original]
    entries.skip(entries.kind == Kind.COPY, "a revisit of, or link to, no page of these sources")


def _address_files(entries: _Entries, origins: Sequence[Origin], options: IngestOptions) -> None:
    table = entries.table
    is_file = (to_numpy(pc.binary_length(table["path"])) > 0) & (entries.kind == Kind.PAGE)
    urls, locations, sites, moves = [], [], [], {}
    bounds = np.searchsorted(entries.source, np.arange(len(origins) + 1))
    for origin, start, stop in zip(origins, bounds, bounds[1:]):
        rows = start + np.flatnonzero(is_file[start:stop])
        if not len(rows):
            continue
        logs = table[start:stop].filter(entries.kind[start:stop] == Kind.HTTRACK_LOG)
        addresses = file_addresses(
            table["path"][start:stop].filter(is_file[start:stop]).to_pylist(),
            dict(zip(logs["path"].to_pylist(), logs["log"].to_pylist())),
            origin.short_name,
            options.base_url,
            origin.packed,
        )
        for row, address in zip(rows.tolist(), addresses):
            urls.append(address.url)
            locations.append(address.location)
            sites.append(address.url and options.site_of(address.url, "", origin.short_name))
            entries.aliases.extend(address.aliases)
            entries.alias_entries.extend([row] * len(address.aliases))
            entries.obeys_base[row] = address.obeys_base
            if address.refusal:
                entries.skip(row, address.refusal)
            elif address.moved:  # HTTrack saved a stub that refreshes to the new address
                target = page_url(table["refresh"][row].as_py(), address.location) or address.url
                entries.kind[row], moves[row] = Kind.REDIRECT, target
    if urls:
        entries.key[is_file] = page_keys(urls)
        entries.target_key[[*moves]] = page_keys([*moves.values()])
        entries.url, entries.location, entries.site = (
            pc.replace_with_mask(
                combine_chunks(column), pa.array(is_file), pa.array(values, column.type)
            )
            for column, values in (
                (entries.url, urls),
                (entries.url, locations),
                (entries.site, sites),
            )
        )


def _pick_captures(entries: _Entries, captures: Ints, site: Ints) -> Ints:
    """One capture of each page, in order of site and URL.

    The latest wins; among equals, the URL that sorts first, then the one that was read first.
    """
    url = to_numpy(pc.rank(entries.url.take(captures), tiebreaker="dense"))
    key = entries.key[captures]
    order = np.lexsort((url, -to_numpy(entries.table["date"])[captures], key))
    wins = run_starts(key[order])
    entries.skip(captures[order[~wins]], "another capture of this page was kept")
    kept = order[wins]
    return captures[kept[np.lexsort((url[kept], site[captures[kept]]))]]


def _write_directory(
    build: Build, entries: _Entries, pages: Ints, site: Ints, batches: Sequence[ParsedBatch]
) -> None:
    """Every key that leads to a page: its own first, then through redirects and aliases."""
    # Ignore a redirect within one key, such as http to https: it would hide the next hop.
    moved = np.isin(entries.kind, (Kind.REDIRECT, Kind.ALIAS)) & (entries.target_key != entries.key)
    moves = entries.latest_first(moved)
    keys = np.concatenate([entries.key[pages], entries.key[moves], page_keys(entries.aliases)])
    onward = np.concatenate(
        [entries.key[pages], entries.target_key[moves], entries.key[entries.alias_entries]]
    )
    step = np.append(find_first(keys, onward), -1)
    page = step[:-1]
    for _ in range(limits.REDIRECTS):
        page = step[page]
    leads = (page >= 0) & (page < len(pages))
    sorted_keys, first = np.unique(keys[leads], return_index=True)
    scratch.DIRECTORY.write(build, {"key": sorted_keys, "page": page[leads][first]})
    scratch.PAGES.write(
        build,
        {
            "url": entries.url.take(pages),
            "site": site[pages],
            "batch": strings([batch["name"] for batch in batches]).take(entries.batch[pages]),
            "row": entries.row[pages],
        },
    )


def _lay_out(site_starts: Ints, sizes: Ints) -> tuple[list[int], list[int]]:
    """The first page of each part, and the shard of each site.

    A shard is one part of whole sites, or all the parts of one site that is too large for one.
    """
    ends = offsets_of(sizes)
    budget = int(np.clip(ends[-1] // _WANTED_PARTS, *_PART_BYTES))
    cuts: list[int] = []
    shards, shard, held = [], -1, budget
    for start, stop in zip(site_starts.tolist(), [*site_starts[1:].tolist(), len(sizes)]):
        size = int(ends[stop] - ends[start])
        if held + size > budget:
            parts = -(-size // budget)
            marks = ends[start] + size * np.arange(parts) // parts
            cuts.extend(sorted({*np.searchsorted(ends, marks).tolist()} - {stop}))
            shard, held = shard + 1, 0
        held += size
        shards.append(shard)
    return cuts, shards


def _write_plans(
    build: Build, entries: _Entries, pages: Ints, site: Ints, batches: Sequence[ParsedBatch]
) -> list[int]:
    starts = np.flatnonzero(run_starts(site[pages]))
    cuts, shards = _lay_out(starts, entries.size[pages])
    plan = pa.table(
        {
            "url": entries.url.take(pages),
            "site": entries.site.take(pages),
            "location": entries.location.take(pages),
            "batch": strings([batch["name"] for batch in batches]).take(entries.batch[pages]),
            "row": entries.row[pages],
            "obeys_base": entries.obeys_base[pages],
        }
    )
    stops = [*cuts[1:], len(pages)]
    hosts: list[set[str]] = [set() for _ in starts]
    site_of_page = np.cumsum(run_starts(site[pages])) - 1
    for part, (start, stop) in enumerate(zip(cuts, stops)):
        scratch.PLAN.write(build, _narrow(plan[start:stop]), str(part))
        urls, sites = plan["url"][start:stop], site_of_page[start:stop]
        # Sorted URLs come in runs of one host.
        authority, _ = dictionary_encode(
            pc.list_element(pc.split_pattern(urls, "/", max_splits=3), 2)
        )
        firsts = np.flatnonzero(run_starts(authority) | run_starts(sites))
        for number, url in zip(sites[firsts].tolist(), urls.take(firsts).to_pylist()):
            hosts[number].add(host_of(url))
    columns = {
        "site": plan["site"].take(starts),
        "pages": np.diff(starts, append=len(pages)),
        "shard": shards,
        "hosts": [sorted(names) for names in hosts],
    }
    build.write("sites", 0, _narrow(pa.table(columns)))
    return [stop - start for start, stop in zip(cuts, stops)]


def _narrow(table: pa.Table) -> pa.Table:
    """The table with `string` in place of `large_string` columns. Each must fit in 2 GB."""
    # A slice keeps the offsets of the whole, which may be too large; a copy starts at 0.
    columns = (
        pa.concat_arrays(column.chunks).cast(pa.string())
        if column.type == "large_string"
        else column
        for column in table.columns
    )
    return pa.table([*columns], table.column_names)


def _write_labels(build: Build, entries: _Entries, captures: Ints, pages: Ints) -> int:
    """A page that was saved twice has the labels of both captures."""
    label, names = dictionary_encode(entries.table["label"])
    label = label[captures]
    labelled = to_numpy(pc.binary_length(names))[label] > 0
    if not labelled.any():
        return 0
    page = find_first(entries.key[pages], entries.key[captures[labelled]])
    label, names = dictionary_encode_sorted(names.take(label[labelled]))
    page, label = np.divmod(np.unique(page * len(names) + label), len(names))
    table = pa.table({"url": entries.url.take(pages[page]), "label": names.take(label)})
    parts = slices(to_numpy(pc.binary_length(table["url"])), _BYTES_AT_ONCE)
    write_tables((_narrow(table[rows]) for rows in parts), f"{build.tables}/labels.csv")
    return len(table)
