"""Some whole sites of an index, in memory: their pages, words and links, all as numbers."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode_sorted, strings
from hypertools.arrays.graph import Graph
from hypertools.arrays.numeric import Array, Bools, Ints, offsets_of
from hypertools.arrays.runs import Runs
from hypertools.store.markup import Markup
from hypertools.urls.directory import Directory

PAGE_FIELDS = ("text", "title", "headings", "url")
# What `Index.load` can be asked for. With `no_template`, words and links leave the template out.
PLAIN_FIELDS = (*PAGE_FIELDS, "anchors")
ALL_FIELDS = (*PLAIN_FIELDS, "markup", "no_template")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Vocabulary:
    """For each word as written: its place in the sorted `stems` and `shapes`, and its stop flag."""

    written: pa.Array
    stem: Ints
    shape: Ints
    stop: Bools
    stems: pa.Array
    shapes: pa.Array


@dataclass(frozen=True)
class Links:
    """Every link, in order of source. `target` is -1 if it leads to no page of the same site.

    `anchor` and `context` are rows of the web's snippets.
    """

    source: Ints
    target: Ints
    anchor: Ints
    context: Ints
    heading: Ints  # the snippet of the heading above it


@dataclass(frozen=True, eq=False)
class Web:
    """Pages are numbered in order of site and URL. `words` holds each field's words in order."""

    url: pa.Array
    title: pa.Array
    directory: Directory
    site: Ints
    site_names: list[str]
    links: Links
    vocabulary: Vocabulary
    words: dict[str, Runs]
    snippets: pa.Array
    snippet_words: Runs
    has_text: Bools  # false for a page that gets no class
    markup: Markup | None = None
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.site)

    @property
    def key(self) -> Array:
        return self.directory.keys

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Keep something that depends on this web alone for as long as the web lives."""
        if key not in self._memo:
            self._memo[key] = compute()
        value: Value = self._memo[key]
        return value

    @cached_property
    def site_sizes(self) -> Ints:
        return np.bincount(self.site, minlength=len(self.site_names))

    @cached_property
    def family(self) -> Ints:
        """For each site, its name's place in sorted order. Two crawls of one site share it."""
        return dictionary_encode_sorted(strings(self.site_names))[0]

    @cached_property
    def site_offsets(self) -> Ints:
        return offsets_of(self.site_sizes)

    @cached_property
    def graph(self) -> Graph:
        """One edge for each pair of pages that a link joins."""
        inside = self.links.target >= 0
        return Graph.of_pairs(len(self), self.links.source[inside], self.links.target[inside])

    @cached_property
    def link_graph(self) -> Graph:
        """One edge for each link."""
        inside = np.flatnonzero(self.links.target >= 0)
        links = self.links
        return Graph.of_links(len(self), links.source[inside], links.target[inside], inside)

    def site_sums(self, values: Array) -> Array:
        """The sum of the rows of each site's pages."""
        sums: Array = np.add.reduceat(values, self.site_offsets[:-1], axis=0, dtype=np.float64)
        return sums

    def site_means(self, values: Array) -> Array:
        means: Array = (self.site_sums(values).T / self.site_sizes).T
        return means

    def take_sites(self, wanted: Bools) -> "Web":
        return self if wanted.all() else self.take_pages(wanted[self.site])

    def take_pages(self, kept: Bools) -> "Web":
        """The web as if the other pages had never been crawled."""
        pages = np.flatnonzero(kept)
        sites, site = np.unique(self.site[pages], return_inverse=True)
        number = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
        old, on = self.links, kept[self.links.source]
        return Web(
            self.url.take(pages),
            self.title.take(pages),
            self.directory.take_pages(kept),
            site,
            [self.site_names[n] for n in sites],
            Links(
                number[old.source[on]],
                number[old.target[on]],
                old.anchor[on],
                old.context[on],
                old.heading[on],
            ),
            self.vocabulary,
            {name: runs.take(pages) for name, runs in self.words.items()},
            self.snippets,
            self.snippet_words,
            self.has_text[pages],
            self.markup and self.markup.take(pages),
        )
