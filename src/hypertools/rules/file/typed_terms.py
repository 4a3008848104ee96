"""Reading a term that a person typed, such as `locks`, `'Bike'` or `'bike lock'`, as stems.

A stem need not be its own stem: that of `course` is `cours`, and that of `cours` is
`cour`. So a rules file lists those of its stems that look like words. Any other such term was
typed, and counts both as the word and as the stem that it could be.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import Bools
from hypertools.features.fields import FIELDS
from hypertools.rules.clauses import Clause, Has, Literal
from hypertools.rules.file.weight_columns import has_stems
from hypertools.rules.model import Model
from hypertools.store.stems import lower, stems_of
from hypertools.text.tokens import tokenise
from hypertools.text.words import shapes_of


def rows_of_stems(model: Model) -> Bools:
    """The weights whose terms are stems, and not shapes, measures or labels."""
    view, views = dictionary_encode(model.weights["view"])
    return np.array([has_stems(model, name) for name in views.to_pylist()], bool)[view]


def _stemmed(terms: pa.Array, language: str) -> pa.Array:
    """The stems of each term's words, joined by spaces. A number stays, as it is not its shape."""
    tokens, words = tokenise(terms)
    stems = stems_of(words, strings(shapes_of(words.to_pylist())), language)
    stems = pc.if_else(pc.match_substring_regex(stems, "^[0.]+$"), words, stems)
    lists = pa.ListArray.from_arrays(tokens.offsets.astype(np.int32), stems.take(tokens.values))
    return pc.binary_join(lists, " ")


def _words(terms: pa.Array) -> pa.Array:
    return pc.split_pattern(terms, " ").flatten().unique()


def _word_tests(model: Model) -> list[tuple[Clause, Has]]:
    tests = ((clause, x) for clause in model.clauses for x in clause.body if isinstance(x, Has))
    return [(clause, x) for clause, x in tests if FIELDS[x.field].has_stems]


def wordlike_stems(model: Model, before_line: float = np.inf) -> list[str]:
    """The stems of the rules before a line that would change if they were read as words."""
    rows = rows_of_stems(model) & (to_numpy(model.weights["line"]) < before_line)
    tested = [x.term for c, x in _word_tests(model) if c.line < before_line and not x.as_word]
    words = _words(
        pa.concat_arrays([combine_chunks(model.weights["term"].filter(rows)), strings(tested)])
    )
    changes = pc.not_equal(_stemmed(words, model.language), words)
    has_no_capital = pc.invert(pc.match_substring_regex(words, "[A-Z]"))
    return sorted(words.filter(pc.and_(changes, has_no_capital)).to_pylist())


def with_typed_terms_stemmed(model: Model, listed: Collection[str]) -> Model:
    """`listed` are the stems that must not be read as words."""
    rows = rows_of_stems(model)
    terms = combine_chunks(model.weights["term"].filter(rows))
    tested = strings([x.term for _, x in _word_tests(model)])
    words = _words(pa.concat_arrays([terms, tested]))
    stems = _stemmed(words, model.language)
    typed = pc.and_not(pc.not_equal(stems, words), pc.is_in(words, strings([*listed])))
    stem_of = dict(zip(words.filter(typed).to_pylist(), stems.filter(typed).to_pylist()))
    if not stem_of:
        return model

    def readings(term: str) -> list[str]:
        """As a word first and then, if it could be one, as a stem."""
        as_word = " ".join(filter(None, (stem_of.get(word, word) for word in term.split(" "))))
        is_plain = lower(strings([term]), model.language)[0].as_py() == term
        same_words = len(as_word.split(" ")) == len(term.split(" "))
        return [as_word, term] if is_plain and same_words and as_word != term else [as_word]

    def read(literal: Literal) -> Literal:
        if not isinstance(literal, Has) or not FIELDS[literal.field].has_stems:
            return literal
        as_word, *as_stem = readings(literal.term)
        return replace(literal, as_word=as_word) if as_stem else replace(literal, term=as_word)

    split = pc.split_pattern(terms, " ")
    has_typed = pc.is_in(split.flatten(), strings([*stem_of]))
    edited = np.flatnonzero(rows)[
        np.unique(to_numpy(pc.list_parent_indices(split).filter(has_typed)))
    ]
    restated = [
        {**weight, "term": term}
        for weight in model.weights.take(edited).to_pylist()
        for term in readings(weight["term"])
    ]
    untouched = model.weights.filter(~np.isin(np.arange(len(rows)), edited))
    weights = pa.concat_tables([untouched, pa.Table.from_pylist(restated, untouched.schema)])
    return replace(
        model,
        clauses=[replace(c, body=tuple(map(read, c.body))) for c in model.clauses],
        weights=weights.sort_by("line").combine_chunks(),
    )
