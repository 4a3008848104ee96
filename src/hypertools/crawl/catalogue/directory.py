"""Every address that leads to a page: its own, and those of redirects, copies and file names."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, find_first, find_sorted
from hypertools.crawl import limits, scratch
from hypertools.crawl.catalogue.entries import Entries
from hypertools.crawl.records import Flaw, Kind
from hypertools.urls.identity import page_keys
from hypertools.urls.near_misses import with_single_slashes


@dataclass(frozen=True)
class Ways:
    """Sorted keys with the page of each, and a table of the `url` and `page` of each alias."""

    key: Array
    page: Ints
    aliases: pa.Table

    def find(self, keys: Array) -> Ints:
        return np.append(self.page, [-1])[find_sorted(self.key, keys)]


def find_ways(entries: Entries, pages: Ints) -> Ways:
    """A page's own key goes first, then a copy's, the latest redirect's, and a file's name."""
    # Ignore a redirect within one key, such as http to https: it would hide the next hop.
    moved = np.isin(entries.kind, (Kind.REDIRECT, Kind.ALIAS)) & (entries.target_key != entries.key)
    moved &= entries.flaw != Flaw.POST
    moves = np.append(np.flatnonzero(entries.kind == Kind.MERGED), entries.latest_first(moved))
    doubled = pages[entries.url_matches(pages, "[^:/]//")]
    singles = with_single_slashes(entries.url.take(doubled)).to_pylist()
    others = [*entries.aliases, *singles]
    owners = np.append(np.array(entries.alias_entries, int), doubled)
    keys = np.concatenate([entries.key[pages], entries.key[moves], page_keys(others)])
    onward = np.concatenate([entries.key[pages], entries.target_key[moves], entries.key[owners]])
    step = np.append(find_first(keys, onward), [-1])
    page = step[:-1]
    for _ in range(limits.REDIRECTS):
        page = step[page]
    leads = np.flatnonzero((page >= 0) & (page < len(pages)))
    sorted_keys, first = np.unique(keys[leads], return_index=True)
    used = leads[first]
    aliases = used[used >= len(pages)]
    urls = pa.concat_arrays(
        [combine_chunks(entries.url.take(moves)), pa.array(others, pa.large_string())]
    )
    table = pa.table({"url": urls.take(aliases - len(pages)), "page": page[aliases]})
    return Ways(sorted_keys, page[used], table)


def write_directory(entries: Entries, ways: Ways, pages: Ints, site: Ints) -> None:
    scratch.DIRECTORY.write(entries.build, {"key": ways.key, "page": ways.page})
    columns = {
        "url": entries.url.take(pages),
        "site": site[pages],
        "is_file": entries.is_file[pages],
        "ignores_queries": ~np.isin(site[pages], site[_has_query(entries)]),
    }
    where = entries.content_rows(pages)
    scratch.PAGES.write(entries.build, columns | {name: where[name] for name in where.column_names})


def _has_query(entries: Entries) -> Bools:
    """Which saved documents have a query. For Windows, wget writes its `?` as `@`."""
    urls = pc.match_substring_regex(entries.url, r"^[^#]*\?[^#]")
    names = pc.match_substring_regex(entries.table["path"], r"@[^/]*=[^/]*$")
    has_query: Bools = to_numpy(pc.or_(urls, names)) & (entries.row >= 0)
    return has_query
