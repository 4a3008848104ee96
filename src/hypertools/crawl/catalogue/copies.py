"""Pages that are another page again: canonical copies, and those under a respelled address."""

import re

import numpy as np
import pyarrow.compute as pc

from hypertools.arrays.arrow import to_numpy
from hypertools.arrays.numeric import Bools, Ints, find_first
from hypertools.crawl import limits
from hypertools.crawl.catalogue.directory import find_ways
from hypertools.crawl.catalogue.entries import Entries
from hypertools.crawl.catalogue.likeness import Document, is_copy
from hypertools.crawl.catalogue.not_found import ERROR_PAGE
from hypertools.crawl.symptoms import Symptom
from hypertools.urls.identity import host_of, page_keys
from hypertools.urls.near_misses import with_single_slashes

_MOBILE_LABEL = re.compile(r"(^|(?<=\.))(m|mobile|amp)\.(?=.*\.)")


def merge_respelled(entries: Entries, pages: Ints) -> None:
    """Merge pages that have the same text, and nearly the same address."""
    # Few pages have the same text as another, and only their URLs need be looked at.
    _, text, counts = np.unique(entries.text_digest[pages], return_inverse=True, return_counts=True)
    pages = pages[(counts[text] > 1) & (entries.text_bytes[pages] > 0)]

    def merge(copies: Ints, urls: list[str], among: Ints, reason: str) -> None:
        known = entries.key[among] ^ entries.text_digest[among]
        found = find_first(known, page_keys(urls) ^ entries.text_digest[copies])
        entries.merge(copies[found >= 0], among[found[found >= 0]], reason)

    is_doubled = entries.url_matches(pages, "[^:/]//")
    urls = with_single_slashes(entries.url.take(pages[is_doubled])).to_pylist()
    merge(pages[is_doubled], urls, pages[~is_doubled], "a copy under a doubled slash")
    # `wget -E` saves a folder as `dir.html` if a link lacks the slash, beside `dir/index.html`.
    files = pages[entries.is_file[pages] & ~entries.url_matches(pages, ERROR_PAGE)]
    named, folders = (files[entries.url_matches(files, end)] for end in (r"\.html$", "/$"))
    urls = [url.removesuffix(".html") for url in entries.urls(named)]
    merge(named, urls, folders, "a copy of its folder's page")


def merge_canonical_copies(entries: Entries, pages: Ints, site: Ints) -> None:
    states = to_numpy(pc.binary_length(entries.table["canonical"]))[entries.original[pages]] > 0
    # Shells look alike, whatever they would show.
    copies = np.flatnonzero(states & ~entries.show(Symptom.PLACEHOLDER)[pages])
    keys = entries.stated_keys(pages[copies], "canonical")
    elsewhere = keys != entries.key[pages[copies]]
    if not elsewhere.any():
        return
    copies, named = copies[elsewhere], find_ways(entries, pages).find(keys[elsewhere])
    usable = (named >= 0) & (named != copies)
    usable &= entries.flaw[pages[named]] <= entries.flaw[pages[copies]]
    usable &= ~entries.url_matches(pages[named], ERROR_PAGE)  # it stands for no missing page
    copies, named = copies[usable], named[usable]
    same = _are_copies(entries, pages[copies], pages[named], site)
    final = _ends_of_chains(len(pages), copies[same], named[same])
    merged = final != np.arange(len(pages))
    entries.merge(pages[merged], pages[final[merged]], "a copy of its canonical page")


def _are_copies(entries: Entries, copies: Ints, named: Ints, site: Ints) -> Bools:
    urls, named_urls = entries.urls(copies), entries.urls(named)
    # Another site's copy is that site's page, unless the site is this one's mobile version.
    allowed = site[copies] == site[named]
    for n in np.flatnonzero(~allowed).tolist():
        allowed[n] = (
            len({_MOBILE_LABEL.sub("", host_of(url)) for url in (urls[n], named_urls[n])}) == 1
        )
    same: Bools = allowed & (entries.text_digest[copies] == entries.text_digest[named])
    doubted = np.flatnonzero(allowed & ~same)
    doubted = doubted[np.argsort(named[doubted], kind="stable")]
    texts = (
        rows
        for tables in entries.contents(["title", "text"], copies[doubted], named[doubted])
        for rows in zip(*(table.to_pylist() for table in tables))
    )
    for n, (copy, page) in zip(doubted.tolist(), texts):
        same[n] = is_copy(Document(urls[n], **copy), Document(named_urls[n], **page))
    return same


def _ends_of_chains(count: int, copies: Ints, named: Ints) -> Ints:
    """For each page, where its canonicals end. Of two that name each other, the first stays."""
    pages = np.arange(count)
    step = pages.copy()
    step[copies] = named
    step = np.where((step[step] == pages) & (pages < step), pages, step)
    end = step
    for _ in range(limits.REDIRECTS):
        end = step[end]
    return np.where(step[end] == end, end, pages)
