"""Giving URLs to the entries that are files of a mirror."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hypertools.crawl.catalogue.entries import Entries, replaced
from hypertools.crawl.mirrors import file_addresses
from hypertools.crawl.options import IngestOptions
from hypertools.crawl.records import Kind
from hypertools.crawl.symptoms import Symptom
from hypertools.urls.identity import page_keys


@dataclass(frozen=True)
class Origin:
    """What the catalogue needs to know of a source."""

    short_name: str
    packed: bool


def address_files(entries: Entries, origins: Sequence[Origin], options: IngestOptions) -> None:
    table = entries.table
    is_file = entries.is_file & (entries.kind == Kind.PAGE)
    urls, locations, sites = [], [], []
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
                entries.symptoms[row] |= Symptom.STUB.value
                entries.reason[row] = "redirect"
    if urls:
        rows = np.flatnonzero(is_file)
        entries.key[rows] = page_keys(urls)
        entries.location = replaced(entries.url, rows, locations)
        entries.url = replaced(entries.url, rows, urls)
        entries.site = replaced(entries.site, rows, sites)
