"""Laying the pages out in parts by site, and writing the tables that need no content."""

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
from hypertools.arrays.numeric import Ints, offsets_of, run_starts, slices
from hypertools.crawl import scratch
from hypertools.crawl.batches import write_skipped
from hypertools.crawl.catalogue.directory import Ways
from hypertools.crawl.catalogue.entries import Entries
from hypertools.store.folders import Build
from hypertools.tables.writer import write_tables
from hypertools.urls.identity import host_of

# Parts are sized so that a small corpus has several, and a large one stays within memory.
# Below the least size, what each part costs in any case would outweigh a further core.
_WANTED_PARTS = 8
_PART_BYTES = (4 << 20, 32 << 20)
_BYTES_AT_ONCE = 256 << 20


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


def write_plans(entries: Entries, ways: Ways, pages: Ints, site: Ints) -> list[int]:
    """Write each part's plan and aliases, and the table of sites. Returns the parts' sizes."""
    starts = np.flatnonzero(run_starts(site[pages]))
    cuts, shards = _lay_out(starts, entries.size[pages])
    where = entries.content_rows(pages)
    plan = pa.table(
        {
            "url": entries.url.take(pages),
            "site": entries.site.take(pages),
            "location": entries.location.take(pages),
            "obeys_base": entries.obeys_base[pages],
            "encoding": entries.table["encoding"].take(entries.original[pages]),
            **{name: where[name] for name in where.column_names},
        }
    )
    # A file's name less `.html` need not be stored: any URL that names no page is tried with it.
    suffixed = pc.binary_join_element_wise(
        ways.aliases["url"], *pa.array([".html", ""], pa.large_string())
    )
    aliases = ways.aliases.filter(pc.not_equal(suffixed, plan["url"].take(ways.aliases["page"])))
    aliases = aliases.sort_by([("page", "ascending"), ("url", "ascending")])
    alias_page = to_numpy(aliases["page"])
    stops = [*cuts[1:], len(pages)]
    hosts: list[set[str]] = [set() for _ in starts]
    alias_hosts: list[set[str]] = [set() for _ in starts]
    site_of_page = np.cumsum(run_starts(site[pages])) - 1
    for part, (start, stop) in enumerate(zip(cuts, stops)):
        scratch.PLAN.write(entries.build, _narrow(plan[start:stop]), str(part))
        _add_hosts(hosts, plan["url"][start:stop], site_of_page[start:stop])
        own = slice(*np.searchsorted(alias_page, [start, stop]).tolist())
        entries.build.write("aliases", part, _narrow(aliases[own]))
        _add_hosts(alias_hosts, aliases["url"][own], site_of_page[alias_page[own]])
    columns = {
        "site": plan["site"].take(starts),
        "pages": np.diff(starts, append=len(pages)),
        "shard": shards,
        "hosts": [sorted(names) for names in hosts],
        "alias_hosts": [sorted(names - own) for names, own in zip(alias_hosts, hosts)],
    }
    entries.build.write("sites", 0, _narrow(pa.table(columns)))
    return [stop - start for start, stop in zip(cuts, stops)]


def _add_hosts(hosts: list[set[str]], urls: pa.ChunkedArray, sites: Ints) -> None:
    """Add each URL's host to those of its site. The URLs mostly come in runs of one host."""
    authority, _ = dictionary_encode(pc.list_element(pc.split_pattern(urls, "/", max_splits=3), 2))
    firsts = np.flatnonzero(run_starts(authority) | run_starts(sites))
    for number, url in zip(sites[firsts].tolist(), urls.take(firsts).to_pylist()):
        hosts[number].add(host_of(url))


def _narrow(table: pa.Table) -> pa.Table:
    """The table with `string` in place of `large_string` columns. Each must fit in 2 GB."""
    # A slice keeps the offsets of the whole, which may be too large; a copy starts at 0.
    columns = (
        pa.concat_arrays(column.chunks).cast(pa.string())
        if column.type == "large_string" and len(column)
        else column
        for column in table.columns
    )
    return pa.table([*columns], table.column_names)


def write_labels(entries: Entries, ways: Ways, captures: Ints, pages: Ints) -> int:
    """A page has the labels of all its captures or, if they have none, those of its aliases."""
    label, names = dictionary_encode(entries.table["label"])
    captures = captures[to_numpy(pc.binary_length(names))[label[captures]] > 0]
    page = ways.find(entries.key[captures])
    is_own = entries.key[pages[page]] == entries.key[captures]
    counts = (page >= 0) & (is_own | ~np.isin(page, page[is_own]))
    if not counts.any():
        return 0
    label, names = dictionary_encode_sorted(names.take(label[captures[counts]]))
    page, label = np.divmod(np.unique(page[counts] * len(names) + label), len(names))
    table = pa.table({"url": entries.url.take(pages[page]), "label": names.take(label)})
    parts = slices(to_numpy(pc.binary_length(table["url"])), _BYTES_AT_ONCE)
    write_tables((_narrow(table[rows]) for rows in parts), f"{entries.build.tables}/labels.csv")
    return len(table)


def write_all_skipped(build: Build, origins: pa.ChunkedArray, reasons: list[str]) -> None:
    parts = slices(to_numpy(pc.binary_length(origins)), _BYTES_AT_ONCE) or [slice(0, 0)]
    for number, rows in enumerate(parts):
        name = f"last-{number:05d}" if number else "last"
        write_skipped(build, name, combine_chunks(origins[rows]), strings(reasons[rows]))
