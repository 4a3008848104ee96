"""Views of words: their stems or their shapes, singly or in pairs."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import vstack

from hypertools.arrays.numeric import Array, Ints, distinct, slices
from hypertools.arrays.runs import Runs
from hypertools.arrays.sparse import Sparse, count, mapping, tally
from hypertools.features.matrix import Features, tf_idf
from hypertools.features.source import TermSource
from hypertools.features.spellings import as_written, words_in
from hypertools.features.stem_counts import incoming
from hypertools.store.web import Web

_AT_ONCE = 1 << 22


_SHAPE = "[Aa0.]{1,8}"


@dataclass(frozen=True)
class Words(TermSource):
    """Stems or shapes, singly or in pairs, of the first `head` words of one text of a page.

    `text` is a field of the page, or `anchors`, `contexts` or `outgoing_anchors`.
    """

    text: str
    shapes: bool = False
    singles: bool = True
    pairs: bool = False
    head: int | None = None
    by_rarity: bool = True

    @property
    def has_stems(self) -> bool:  # type: ignore[override]
        return not self.shapes

    def features(self, web: Web) -> Features:
        return tf_idf(web, _word_counts(web, self), by_rarity=self.by_rarity)

    def shared_counts(self) -> Hashable | None:
        is_of_links = self.text in ("anchors", "contexts", "list_headings", "outgoing_anchors")
        return replace(self, text="snippets", by_rarity=True) if is_of_links else None

    def phrases(self) -> "Words":
        """Where a term of two words is looked up, if a person adds one to a view of words."""
        return replace(self, singles=False, pairs=True)

    def in_words(self, term: str, spelling: str | None) -> str:
        parts = term.split(" ")
        if not self.shapes and not any(map(_NUMBER.fullmatch, parts)):
            return f'"{spelling or term}"'
        # The rule is about a kind of word, of which the page's own is only an example.
        kinds = (
            _shape_in_words(part) if self.shapes or _NUMBER.fullmatch(part) else f'"{word}"'
            for part, word in zip(parts, (spelling or term).split(" "))
        )
        return " and then ".join(kinds) + (f' (such as "{spelling}")' if spelling else "")

    def spellings(self, web: Web, page: int, term: str) -> list[str]:
        return as_written(
            web, words_in(web, self.text, page)[: self.head], term, shapes=self.shapes
        )

    def term_patterns(self) -> Iterator[tuple[str, str]]:
        if self.shapes:
            yield f"^{_SHAPE}( {_SHAPE})?$", "this view's terms are shapes, such as 'Aa' or 'AA000'"
        else:
            yield "^[^ ]+( [^ ]+)?$", "a term is one word or two"
        if not self.singles:
            yield " ", "this view's terms are two words"


_NUMBER = re.compile("0[0.]*")
_DIGITS = ("one digit", "two digits", "three digits", "four digits or more")
_SHAPES = {
    "a": "a word in lower case",
    "Aa": "a capitalised word",
    "A": "a single capital",
    "AA": "a word in capitals",
}


def _shape_in_words(shape: str) -> str:
    if shape.strip("0") == "":
        return f"a number of {_DIGITS[min(len(shape), len(_DIGITS)) - 1]}"
    kind = "a number" if _NUMBER.fullmatch(shape) else "a word"
    return _SHAPES.get(shape, f"{kind} shaped like {shape.replace('a', 'x').replace('A', 'X')}")


def _word_counts(web: Web, source: Words) -> Features:
    vocabulary, links = web.vocabulary, web.links
    code, names = (
        (vocabulary.shape, vocabulary.shapes)
        if source.shapes
        else (vocabulary.stem, vocabulary.stems)
    )
    if source.text in web.words:
        words = web.words[source.text]
        counts, keys = _count_terms(words, source, code, len(names))
        return Features(counts.tocsc(), names, keys)
    counts, keys = web.remember(
        source.shared_counts(),
        lambda: _count_terms(web.snippet_words, source, code, len(names)),
    )
    if source.text == "outgoing_anchors":
        snippets = tally(links.source, links.anchor, (len(web), len(web.snippets)))
    else:
        snippets = incoming(
            web,
            {"anchors": links.anchor, "contexts": links.context, "list_headings": links.heading}[
                source.text
            ],
        )
    return Features((snippets @ counts).tocsc(), names, keys)


def _count_terms(words: Runs, source: Words, code: Ints, width: int) -> tuple[Sparse, Ints]:
    """Rows by terms, and the key of each term. Rows are taken in slices, to bound the memory."""
    pieces = (words.between(rows) for rows in slices(words.lengths, _AT_ONCE) or [slice(0, 0)])
    pieces = (piece.head(source.head) if source.head else piece for piece in pieces)
    if not source.pairs:
        return _stacked([count(piece, code, width) for piece in pieces]), np.arange(width) * (
            width + 1
        )
    parts = [_count_pairs(piece.mapped(code), width, source.singles) for piece in pieces]
    keys = distinct(np.concatenate([own for _, own in parts]))
    return _stacked(
        [_recolumned(m, np.searchsorted(keys, own), len(keys)) for m, own in parts]
    ), keys


def _count_pairs(words: Runs, width: int, singles: bool) -> tuple[Sparse, Ints]:
    """Rows by terms, and the key of each term. `words` holds codes below `width`."""
    # Each word gets the key of its pair with the next word or, at the end of a row, its own key.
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
