"""The views that weighted rules read, each as a sparse matrix of pages by terms.

A term's value on a page is 1 + log(count), times its rarity within the page's own site, with
each view of a page scaled to length 1. A site's template thus counts little, and a page's values
depend on its own site alone.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import vstack

from hypertools.rules import sizes
from hypertools.rules.counts import Sparse, count, incoming, mapping, tally
from hypertools.store.arrays import (
    Array,
    Bools,
    Ints,
    Runs,
    distinct,
    encode,
    find_sorted,
    find_strings,
    numbers,
    run_starts,
    slices,
)
from hypertools.store.web import Web

_AT_ONCE = 1 << 22
PHRASES = " phrases"  # after the name of a view of single words: the same text in pairs


@dataclass(frozen=True)
class WordView:
    """Stems or shapes, alone or in pairs, of the first `head` words of some text of a page.

    `needs` names the view that `--without` removes it by.
    """

    source: str
    needs: str
    says: str
    shapes: bool = False
    singles: bool = True
    pairs: bool = False
    head: int | None = None


WORD_VIEWS = {
    "text": WordView("text", "text", "in the text of"),
    "opening": WordView("text", "text", "in the opening words of", head=40),
    "opening_pairs": WordView(
        "text", "text", "in the opening words of", singles=False, pairs=True, head=40
    ),
    "text_shapes": WordView("text", "text", "in the text of", shapes=True),
    "text_shape_pairs": WordView(
        "text", "text", "in the text of", shapes=True, singles=False, pairs=True, head=1000
    ),
    "title": WordView("title", "title", "in the title of"),
    "title_pairs": WordView("title", "title", "in the title of", singles=False, pairs=True),
    "title_shapes": WordView("title", "title", "in the title of", shapes=True, pairs=True),
    "headings": WordView("headings", "headings", "in the headings of"),
    "first_heading": WordView(
        "headings", "headings", "in the first words of the headings of", head=6
    ),
    "url": WordView("url", "url", "in the URL of"),
    "anchors": WordView("anchors", "anchors", "in the links that lead to"),
    "anchor_shapes": WordView(
        "anchors", "anchors", "in the links that lead to", shapes=True, pairs=True
    ),
    "contexts": WordView("contexts", "anchors", "around the links that lead to"),
    "context_shapes": WordView(
        "contexts", "anchors", "around the links that lead to", shapes=True, pairs=True
    ),
    "outgoing_anchors": WordView("outgoing_anchors", "anchors", "in the links on"),
    "outgoing_anchor_shapes": WordView(
        "outgoing_anchors", "anchors", "in the links on", shapes=True, pairs=True
    ),
}
MEASURED_VIEWS: dict[str, Callable[[Web], tuple[Sparse, pa.Array]]] = {
    "size": sizes.size,
    "size_rank": sizes.size_rank,
    "standing": sizes.standing,
    "url_shape": sizes.url_shape,
}


@dataclass(frozen=True)
class Features:
    """`matrix` is stored by columns. A column is one of `names`, or two of them in a row.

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
        (word, words), offsets = encode(split.flatten()), numbers(split.offsets)
        return cls(words, word[offsets[:-1]], word[offsets[1:] - 1], np.diff(offsets) == 2)

    def take(self, rows: Array) -> "Terms":
        return Terms(self.words, self.first[rows], self.last[rows], self.is_pair[rows])

    def find_words(self, names: pa.Array) -> Ints:
        """The few words make the hash table, and the many names are looked up in it."""
        name_of_word = np.full(len(self.words) + 1, -1)
        name_of_word[find_strings(self.words, names)] = np.arange(len(names))
        return name_of_word[:-1]


def features(web: Web, view: str) -> Features:
    if view in MEASURED_VIEWS:
        found = Features.of_singles(*MEASURED_VIEWS[view](web))
        if view != "url_shape":
            return found
    elif view.endswith(PHRASES):
        words = WORD_VIEWS[view.removesuffix(PHRASES)]
        found = _word_counts(web, replace(words, singles=False, pairs=True))
    else:
        found = _word_counts(web, WORD_VIEWS[view])
    _weigh(web, found.matrix)
    return found


def in_frugal_order(web: Web, views: Collection[str]) -> Iterator[str]:
    """The largest views while memory holds little else, and shared counts only while needed."""
    left = sorted(views, key=lambda view: (view != "text", view))
    for shapes in (False, True):
        for name, view in WORD_VIEWS.items():
            if name in left and view.needs == "anchors" and view.shapes == shapes:
                left.remove(name)
                yield name
        web.forget(("snippet terms", shapes, shapes))
    yield from left


def _word_counts(web: Web, view: WordView) -> Features:
    vocabulary, links = web.vocabulary, web.links
    code, names = (
        (vocabulary.shape, vocabulary.shapes)
        if view.shapes
        else (vocabulary.stem, vocabulary.stems)
    )
    if view.source in web.words:
        words = web.words[view.source]
        counts, keys = _count_terms(words, view, code, len(names))
        return Features(counts.tocsc(), names, keys)
    counts, keys = web.remember(
        ("snippet terms", view.shapes, view.pairs),
        lambda: _count_terms(web.snippet_words, view, code, len(names)),
    )
    if view.source == "outgoing_anchors":
        snippets = tally(links.source, links.anchor, (len(web), len(web.snippets)))
    else:
        snippets = incoming(web, links.anchor if view.source == "anchors" else links.context)
    return Features((snippets @ counts).tocsc(), names, keys)


def _count_terms(words: Runs, view: WordView, code: Ints, width: int) -> tuple[Sparse, Ints]:
    """Rows by terms, and the key of each term. Rows are taken in slices, to bound the memory."""
    pieces = (words.between(rows) for rows in slices(words.lengths, _AT_ONCE) or [slice(0, 0)])
    pieces = (piece.head(view.head) if view.head else piece for piece in pieces)
    if not view.pairs:
        return _stacked([count(piece, code, width) for piece in pieces]), np.arange(width) * (
            width + 1
        )
    parts = [_count_pairs(piece.mapped(code), width, view.singles) for piece in pieces]
    keys = distinct(np.concatenate([own for _, own in parts]))
    return _stacked(
        [_recolumned(m, np.searchsorted(keys, own), len(keys)) for m, own in parts]
    ), keys


def _count_pairs(words: Runs, width: int, singles: bool) -> tuple[Sparse, Ints]:
    """A word's key if it ends its row, and otherwise the key of its pair with the next."""
    small = (width + 1) ** 2 <= _AT_ONCE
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
    counts = count(Runs(words.offsets, column), np.arange(len(keys)), len(keys))
    columns = mapping(own, len(keys))
    if singles:
        columns = columns + mapping(np.searchsorted(keys, keys - keys % (width + 1)), len(keys))
    return counts @ columns, keys


def _recolumned(matrix: Sparse, columns: Ints, width: int) -> Sparse:
    indices = columns.astype(np.int32)[matrix.indices]
    return type(matrix)((matrix.data, indices, matrix.indptr), (matrix.shape[0], width))


def _stacked(matrices: list[Sparse]) -> Sparse:
    return matrices[0] if len(matrices) == 1 else vstack(matrices, format="csr")


def site_runs(web: Web, matrix: Sparse, columns: slice) -> tuple[Ints, Bools]:
    """The site of each entry of some columns, and where a new column or site begins."""
    offsets = matrix.indptr[columns.start : columns.stop + 1]
    site = web.site.astype(np.int32)[matrix.indices[offsets[0] : offsets[-1]]]
    starts = run_starts(site)
    starts[offsets[:-1][np.diff(offsets) > 0] - offsets[0]] = True
    return site, starts


def _weigh(web: Web, matrix: Sparse) -> None:
    """Turn counts into values, in place. A column lists its pages in order, and so site by site."""
    parts = slices(np.diff(matrix.indptr), _AT_ONCE)
    entries = [slice(matrix.indptr[part.start], matrix.indptr[part.stop]) for part in parts]
    squares = np.zeros(len(web))
    for columns, span in zip(parts, entries):
        site, starts = site_runs(web, matrix, columns)
        first = np.flatnonzero(starts)
        pages = np.diff(first, append=len(site))
        rarity = 1 + np.log((1 + web.site_sizes[site[first]]) / (1 + pages), dtype=np.float32)
        values = matrix.data[span]
        np.log(values, out=values)
        values += 1
        values *= np.repeat(rarity, pages)
        squares += np.bincount(matrix.indices[span], np.square(values), len(web))
    scale = (1 / np.sqrt(np.maximum(squares, 1e-20))).astype(np.float32)
    for span in entries:
        matrix.data[span] *= scale[matrix.indices[span]]
