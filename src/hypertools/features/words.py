"""Views of words: their stems or their shapes, singly or in pairs."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, find_few_strings, strings, to_numpy
from hypertools.arrays.numeric import Floats, Ints
from hypertools.arrays.runs import Runs
from hypertools.arrays.sparse import per_entry, row_maxima
from hypertools.features.matrix import Features, tf_idf
from hypertools.features.places import Place
from hypertools.features.source import TermSource
from hypertools.features.spellings import as_written, commonest_spellings, words_in
from hypertools.features.word_counts import Counts, PageTexts, count_pairs, count_singles
from hypertools.store.stems import stems_of
from hypertools.store.web import Web
from hypertools.text.stop_words import built_in_stop_words
from hypertools.workers.threads import in_threads

_SLICES_KEPT = 8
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
        names, count = self._counter(web)
        counts, keys = PageTexts.of(web, self.text, self.head).all_counts(count)
        return tf_idf(web, Features(counts, names, keys), by_rarity=self.by_rarity)

    def in_slices(self, web: Web) -> Iterator[Features]:
        """Only one site alone can be very large. Its words are counted twice, and never kept."""
        if self.pairs or len(web.site_names) > 1:
            return iter([self.features(web)])
        names, count = self._counter(web)
        texts = PageTexts.of(web, self.text, self.head)
        if len(parts := texts.slices()) <= _SLICES_KEPT:
            return iter([self.features(web)])

        def pages_with(pages: slice) -> Ints:
            own: Ints = np.diff(texts.counts(pages, count)[0].indptr)
            return own

        total = web.remember(
            ("pages with", self), lambda: reduce(np.add, in_threads(pages_with, parts))
        )

        def values(pages: slice) -> Features:
            counts, keys = texts.counts(pages, count)
            found = Features(counts, names, keys)
            return tf_idf(web, found, by_rarity=self.by_rarity, pages_with=total)

        return in_threads(values, parts)

    def _counter(self, web: Web) -> tuple[pa.Array, Callable[[Runs], Counts]]:
        """The stems or shapes, and what counts the terms that they make."""
        known = web.vocabulary
        code, names = (known.shape, known.shapes) if self.shapes else (known.stem, known.stems)
        if self.pairs:
            return names, partial(count_pairs, code, len(names), singles=self.singles)
        return names, partial(count_singles, code, len(names))

    def phrases(self) -> "Words":
        """Where a term of two words is looked up, if a person adds one to a view of words."""
        return replace(self, singles=False, pairs=True)

    def in_words(self, term: str, spelling: str | None) -> str:
        parts = term.split(" ")
        if not self.shapes and not any(map(_NUMBER.fullmatch, parts)):
            return f'"{spelling or term}"'
        if spelling and _NUMBER.fullmatch(term):
            return f'a number like "{spelling}"'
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

    def example_of(self, terms: pa.Array) -> pa.Array:
        return super().example_of(terms) if self.shapes else terms

    def examples_in_words(
        self, web: Web, where: Place, pages: Ints, examples: pa.Array
    ) -> pa.Array:
        if self.shapes:
            return examples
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
        column = np.full(len(vocabulary.stem), -1, np.int32)
        column[words] = np.arange(len(words))
        texts = PageTexts.of(web, self.text, self.head)
        if not where.steps:  # the other pages need no counting
            rows, pages = np.unique(pages, return_inverse=True)
            texts = replace(texts, among=rows)
        counts = texts.all_counts(partial(count_singles, column, len(words)))[0].tocsr()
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
