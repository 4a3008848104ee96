"""Views of words: their stems or their shapes, singly or in pairs."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import vstack

from hypertools.arrays.arrow import dictionary_encode, find_few_strings, strings, to_numpy
from hypertools.arrays.numeric import Array, Floats, Ints, distinct, slices
from hypertools.arrays.runs import Runs
from hypertools.arrays.sparse import Sparse, count, mapping, per_entry, row_maxima, tally
from hypertools.features.matrix import Features, tf_idf
from hypertools.features.places import Place
from hypertools.features.source import TermSource
from hypertools.features.spellings import as_written, commonest_spellings, words_in
from hypertools.features.stem_counts import incoming
from hypertools.store.stems import stems_of
from hypertools.store.web import Web
from hypertools.text.stop_words import built_in_stop_words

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

    def usual_spellings(self, web: Web, terms: Sequence[str]) -> dict[str, str]:
        if self.shapes or not terms:
            return {}
        stems = sorted({stem for term in terms for stem in term.split(" ")})
        word = commonest_spellings(web, web.words.get(self.text, web.snippet_words).values, stems)
        return {term: " ".join(word.get(s, s) for s in term.split(" ")) for term in terms}

    def plainness(self, terms: pa.Array) -> Floats:
        if self.shapes:
            return np.full(len(terms), _PLAINNESS_OF_SHAPES)
        says_little = pc.or_(
            pc.is_in(terms, _stop_stems()), pc.match_substring_regex(terms, "^([a-z]{1,2}|0[0.]*)$")
        )
        return np.where(to_numpy(says_little), _PLAINNESS_OF_STOP_WORDS, 1 if self.singles else 0.5)

    def examples_in_words(
        self, web: Web, where: Place, pages: Ints, examples: pa.Array
    ) -> pa.Array:
        if self.shapes:
            return super().examples_in_words(web, where, pages, examples)
        vocabulary = web.vocabulary
        code, wanted = dictionary_encode(examples)
        stem = find_few_strings(vocabulary.stems, wanted)[code]
        word = self._commonest_words(web, where, pages, stem)
        written = vocabulary.written.take(pa.array(word, mask=word < 0))
        quoted = pc.binary_join_element_wise('"', written, '"', "")
        # Phrases and numbers are few.
        is_other = (word < 0) | to_numpy(pc.match_substring_regex(examples, "^0[0.]*$"))
        others = []
        for row in np.flatnonzero(is_other).tolist():
            term, read = examples[row].as_py(), where.shares(pages[[row]], len(web)).indices
            spellings = (s for page in read.tolist() for s in self.spellings(web, page, term))
            others.append(self.in_words(term, written[row].as_py() or next(spellings, None)))
        return pc.replace_with_mask(quoted, is_other, strings(others))

    def _commonest_words(self, web: Web, where: Place, pages: Ints, stem: Ints) -> Ints:
        """The word that each page's stem is most often written as there, or -1."""
        vocabulary = web.vocabulary
        words = np.flatnonzero(np.isin(vocabulary.stem, stem, kind="table"))
        # In order of spelling, so that a tie does not depend on the other sites in the batch.
        words = words[to_numpy(pc.sort_indices(vocabulary.written.take(words)))[::-1]]
        column = np.full(len(vocabulary.stem), -1)
        column[words] = np.arange(len(words))
        own = web.words.get(self.text, web.snippet_words)
        if self.text in web.words and not where.steps:  # the other pages need no counting
            rows, pages = np.unique(pages, return_inverse=True)
            own = own.take(rows)
        counts = count(own.head(self.head) if self.head else own, column, len(words))
        if self.text not in web.words:
            counts = _snippets_of_pages(web, self.text) @ counts
        read = where.reader(counts)[0](pages)
        read.sort_indices()
        fitting = read.data * (vocabulary.stem[words[read.indices]] == per_entry(read, stem))
        most, entry = row_maxima(read, fitting)
        found = np.full(len(pages), -1)
        found[most > 0] = words[read.indices[entry[most > 0]]]
        return found

    def term_patterns(self) -> Iterator[tuple[str, str]]:
        if self.shapes:
            yield f"^{_SHAPE}( {_SHAPE})?$", "this view's terms are shapes, such as 'Aa' or 'AA000'"
        else:
            yield "^[^ ]+( [^ ]+)?$", "a term is one word or two"
        if not self.singles:
            yield " ", "this view's terms are two words"


@cache
def _stop_stems() -> pa.Array:
    words = strings(built_in_stop_words("english"))
    return stems_of(words, pa.repeat("a", len(words)), "english")


_PLAINNESS_OF_SHAPES, _PLAINNESS_OF_STOP_WORDS = 0.1, 0.1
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
    vocabulary = web.vocabulary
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
    return Features((_snippets_of_pages(web, source.text) @ counts).tocsc(), names, keys)


def _snippets_of_pages(web: Web, text: str) -> Sparse:
    links = web.links
    if text == "outgoing_anchors":
        return tally(links.source, links.anchor, (len(web), len(web.snippets)))
    return incoming(
        web,
        {"anchors": links.anchor, "contexts": links.context, "list_headings": links.heading}[text],
    )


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
