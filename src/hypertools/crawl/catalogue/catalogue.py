"""The steps of the catalogue, in order. They see every record's URL, but seldom its content."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from hypertools.arrays.arrow import dictionary_encode_sorted
from hypertools.arrays.numeric import Ints, run_starts
from hypertools.crawl.batches import LEFT_OUT, ParsedBatch
from hypertools.crawl.catalogue import captures, copies, layout, routes
from hypertools.crawl.catalogue.directory import find_ways, write_directory
from hypertools.crawl.catalogue.entries import Entries
from hypertools.crawl.catalogue.files import Origin, address_files
from hypertools.crawl.catalogue.not_found import skip_not_found
from hypertools.crawl.catalogue.rendered import fill_shells
from hypertools.crawl.options import IngestOptions
from hypertools.crawl.records import Kind
from hypertools.store.folders import Build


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


def write_catalogue(
    build: Build, batches: Sequence[ParsedBatch], origins: Sequence[Origin], options: IngestOptions
) -> Catalogue:
    entries = Entries(build, batches)
    captures.mark_answers_to_posts(entries)
    captures.fill_copies(entries)
    address_files(entries, origins, options)
    is_document = np.isin(entries.kind, (Kind.PAGE, Kind.RENDERED_TEXT))
    found = np.bincount(entries.source[is_document], minlength=len(origins))
    site, site_names = dictionary_encode_sorted(entries.site)
    wanted = np.array([options.sites.wants(name) for name in site_names.to_pylist()], bool)
    entries.skip(is_document & ~wanted[site], LEFT_OUT)
    pages = _choose_pages(entries, site, options)
    parts, labels = [], 0
    if len(pages):
        ways = find_ways(entries, pages)
        write_directory(entries, ways, pages, site)
        parts = layout.write_plans(entries, ways, pages, site)
        labels = layout.write_labels(
            entries, ways, np.flatnonzero(is_document & wanted[site]), pages
        )

    entries.reason[(entries.kind == Kind.REDIRECT) & (entries.reason == "")] = "redirect"
    entries.reason[entries.kind == Kind.HTTRACK_LOG] = "HTTrack's log"
    skipped = np.flatnonzero(entries.reason != "")
    reasons = entries.reason[skipped].tolist()
    layout.write_all_skipped(build, entries.table["origin"].filter(entries.reason != ""), reasons)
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


def _choose_pages(entries: Entries, site: Ints, options: IngestOptions) -> Ints:
    """The entries that are pages, in order of site and URL."""
    captures.redirect_stubs(entries)
    fill_shells(entries, options)
    routes.drop_idle_routes(entries)
    picked = captures.pick_captures(entries, site)

    def pages() -> Ints:
        left: Ints = picked[entries.kind[picked] == Kind.PAGE]
        return left

    routes.merge_routes(entries, pages())
    copies.merge_respelled(entries, pages())
    copies.merge_canonical_copies(entries, pages(), site)
    skip_not_found(entries, pages(), site)
    return pages()
