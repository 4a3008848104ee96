"""A view of some pages as a sparse matrix of pages by terms, and how counts become values."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, find_few_strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, find_sorted, run_starts, slices
from hypertools.arrays.sparse import Sparse
from hypertools.store.web import Web

_ENTRIES_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Features:
    """`matrix` has shape (pages, terms), stored by columns.

    A column is one of `names`, or two of them in a row.

    Its key is `first * (len(names) + 1)`, plus `second + 1` for a pair. Keys are sorted.
    """

    matrix: Sparse
    names: pa.Array
    keys: Ints

    @classmethod
    def of_singles(cls, matrix: Sparse, names: pa.Array) -> "Features":
        return cls(matrix.tocsc(), names, np.arange(len(names)) * (len(names) + 1))

    def terms(self, columns: Array) -> pa.Array:
        first, second = np.divmod(self.keys[columns], len(self.names) + 1)
        last = self.names.take(pa.array(second - 1, mask=second == 0))
        return pc.binary_join_element_wise(self.names.take(first), last, " ", null_handling="skip")

    def columns(self, terms: "Terms", name_of_word: Ints) -> Ints:
        """The column of each term, or -1. `name_of_word` places the terms' words among `names`."""
        first, last = name_of_word[terms.first], name_of_word[terms.last]
        keys = first * (len(self.names) + 1) + terms.is_pair * (last + 1)
        return find_sorted(self.keys, np.where((first < 0) | (last < 0), -1, keys))


@dataclass(frozen=True)
class Terms:
    """A model's terms, each as its first and last word in one short list of words."""

    words: pa.Array
    first: Ints
    last: Ints
    is_pair: Bools

    @classmethod
    def of(cls, terms: pa.Array) -> "Terms":
        split = pc.split_pattern(terms, " ", max_splits=1)
        (word, words), offsets = dictionary_encode(split.flatten()), to_numpy(split.offsets)
        return cls(words, word[offsets[:-1]], word[offsets[1:] - 1], np.diff(offsets) == 2)

    def take(self, rows: Array) -> "Terms":
        return Terms(self.words, self.first[rows], self.last[rows], self.is_pair[rows])

    def find_words(self, names: pa.Array) -> Ints:
        return find_few_strings(names, self.words)


def site_runs(web: Web, matrix: Sparse, columns: slice) -> tuple[Ints, Bools]:
    """The site of each entry of some columns, and where a new column or site begins."""
    offsets = matrix.indptr[columns.start : columns.stop + 1]
    site = web.site.astype(np.int32)[matrix.indices[offsets[0] : offsets[-1]]]
    starts = run_starts(site)
    starts[offsets[:-1][np.diff(offsets) > 0] - offsets[0]] = True
    return site, starts


def tf_idf(
    web: Web, counts: Features, *, by_rarity: bool = True, pages_with: Ints | None = None
) -> Features:
    """Turn counts into values, in place: 1 + log(count), times the term's rarity in the site.

    Each page's row then gets the length 1. So what a whole site repeats counts little, and a
    page's values depend on its own site alone. If `counts` has only some pages of a web of one
    site, `pages_with` tells how many of all have each term.
    """
    matrix = counts.matrix  # a column lists its pages in order, and so site by site
    parts = slices(np.diff(matrix.indptr), _ENTRIES_AT_ONCE)
    entries = [slice(matrix.indptr[part.start], matrix.indptr[part.stop]) for part in parts]
    squares = np.zeros(len(web))
    for columns, span in zip(parts, entries):
        site, starts = site_runs(web, matrix, columns)
        first = np.flatnonzero(starts)
        pages = np.diff(first, append=len(site))
        in_site = pages
        if pages_with is not None:
            in_site = pages_with[columns][np.diff(matrix.indptr)[columns] > 0]
        rarity = 1 + np.log((1 + web.site_sizes[site[first]]) / (1 + in_site), dtype=np.float32)
        values = matrix.data[span]
        np.log(values, out=values)
        values += 1
        if by_rarity:
            values *= np.repeat(rarity, pages)
        squares += np.bincount(matrix.indices[span], np.square(values), len(web))
    scale = (1 / np.sqrt(np.maximum(squares, 1e-20))).astype(np.float32)
    for span in entries:
        matrix.data[span] *= scale[matrix.indices[span]]
    return counts
