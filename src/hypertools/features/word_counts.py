"""Counting the terms of one text of each page, a slice of the pages at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hypertools.arrays.arrow import dictionary_encode, to_numpy
from hypertools.arrays.numeric import Array, Ints, distinct, slices
from hypertools.arrays.runs import Runs
from hypertools.arrays.sparse import Sparse, count_by_columns, mapping, presence, stacked, tally
from hypertools.features.stem_counts import incoming
from hypertools.store.web import Web
from hypertools.workers.threads import in_threads

_WORDS_AT_ONCE = 1 << 20
# Up to this many possible pairs, a table of them all is faster than sorting.
_FEW_PAIRS = 1 << 22
# Rows by terms, stored by columns, and the key of each term as in `Features`.
Counts: TypeAlias = tuple[Sparse, Ints]


@dataclass(frozen=True)
class PageTexts:
    """A row of `words` for each page or, for the texts of links, for each snippet."""

    words: Runs
    head: int | None  # how many words of each row count
    snippets: Sparse | None = None  # shape (pages, snippets)
    among: Ints | None = None  # sorted; the counts then have rows for these pages only

    @classmethod
    def of(cls, web: Web, text: str, head: int | None) -> "PageTexts":
        if text in web.words:
            return cls(web.words[text], head)
        return cls(web.snippet_words, head, _snippets_of_pages(web, text))

    def slices(self) -> list[slice]:
        """Of the pages, so that counting each takes little memory."""
        lengths = self.words.lengths
        if self.snippets is not None:
            lengths = presence(self.snippets) @ lengths
        return slices(lengths, _WORDS_AT_ONCE) or [slice(0, 0)]

    def counts(self, pages: slice, count: Callable[[Runs], Counts]) -> Counts:
        rows = self.among
        if rows is not None:
            rows = rows[(pages.start <= rows) & (rows < pages.stop)]
        if self.snippets is None:
            words = self.words.between(pages)
            return count(self._counted(words if rows is None else words.take(rows - pages.start)))
        own = self.snippets[pages if rows is None else rows]
        column, used = dictionary_encode(pa.array(own.indices))
        counts, keys = count(self._counted(self.words.take(to_numpy(used))))
        own = csr_array((own.data, column, own.indptr), (own.shape[0], len(used)))
        return (own @ counts.tocsr()).tocsc(), keys

    def all_counts(self, count: Callable[[Runs], Counts]) -> Counts:
        parts = [*in_threads(partial(self.counts, count=count), self.slices())]
        if all(np.array_equal(own, parts[0][1]) for _, own in parts[1:]):
            return stacked([matrix for matrix, _ in parts]), parts[0][1]
        keys = distinct(np.concatenate([own for _, own in parts]))
        return stacked([_with_keys(part, keys) for part in parts]).tocsc(), keys

    def _counted(self, words: Runs) -> Runs:
        return words.head(self.head) if self.head else words


def _with_keys(counts: Counts, keys: Ints) -> Sparse:
    """With a column for each of the keys, stored by rows."""
    matrix, column = counts[0].tocsr(), np.searchsorted(keys, counts[1]).astype(np.int32)
    parts = matrix.data, column[matrix.indices], matrix.indptr
    return csr_array(parts, (matrix.shape[0], len(keys)))


def _snippets_of_pages(web: Web, text: str) -> Sparse:
    links = web.links
    if text == "outgoing_anchors":
        return tally(links.source, links.anchor, (len(web), len(web.snippets)))
    return incoming(
        web,
        {"anchors": links.anchor, "contexts": links.context, "list_headings": links.heading}[text],
    )


def count_singles(code: Ints, width: int, words: Runs) -> Counts:
    """`code` gives each word's column, or -1."""
    return count_by_columns(words, code, width), np.arange(width) * (width + 1)


def count_pairs(code: Ints, width: int, words: Runs, *, singles: bool) -> Counts:
    words = words.mapped(code)
    # Each word gets the key of its pair with the next word or, at the end of a row, its own key.
    small = (width + 1) ** 2 <= _FEW_PAIRS
    first: Array = words.values.astype(np.int32 if small else np.int64) * (width + 1)
    paired = first.copy()
    paired[:-1] += words.values[1:] + 1
    ends = words.offsets[1:][words.lengths > 0] - 1
    paired[ends] = first[ends]
    column: Array
    if small:
        used = np.zeros((width + 1) ** 2, bool)
        used[paired] = used[first] = True
        keys = np.flatnonzero(used)
        column = (np.cumsum(used, dtype=np.int32) - 1)[paired]
    else:
        keys, column = np.unique(np.concatenate([paired, first]), return_inverse=True)
        column = column[: len(paired)]
    # Pairs are counted once; each then also counts for its first word.
    own = np.where(keys % (width + 1) > 0, np.arange(len(keys)), -1)
    counts = count_by_columns(Runs(words.offsets, column), np.arange(len(keys)), len(keys))
    columns = mapping(own, len(keys))
    if singles:
        columns = columns + mapping(np.searchsorted(keys, keys - keys % (width + 1)), len(keys))
    return (counts.tocsr() @ columns).tocsc(), keys
