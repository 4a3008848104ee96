"""A model as the text of a rules file."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, strings
from hypertools.arrays.numeric import run_starts
from hypertools.errors import DataError
from hypertools.features.places import PLACES
from hypertools.features.views import VIEWS
from hypertools.files import files
from hypertools.files.paths import PathLike
from hypertools.methods import Form
from hypertools.rules.clauses import (
    ANY,
    Bayes,
    Clause,
    Differ,
    Has,
    IsA,
    LinkTo,
    Literal,
    Page,
    is_negated,
    renamed,
    variables_of,
)
from hypertools.rules.file.prolog import atom, atoms, number
from hypertools.rules.file.typed_terms import wordlike_stems
from hypertools.rules.model import Model

HEADER = "% Rules learned by hypertools. Edit them freely: `hypertools score` obeys this file."
LARGEST_FILE_BYTES = 256 << 20
_STEMS_IN_A_LINE = 8
_SENTENCE_COLUMN = 64
NUMBER_LEGENDS = {
    "bias": "bias(Class, Score): the score before any weight is added",
    "unlinked_bias": "unlinked_bias(Class, Score): the same, for the rules of unlinked_page",
    "unlinked_shift": "unlinked_shift(Class, Score): added to bias where a crawl lacks its links",
    "unlinked_slope": "unlinked_slope(Class, Slope): added to slope there",
    "unlinked_offset": "unlinked_offset(Class, LogOdds): added to offset there",
    "held_out": "held_out(Measure, Value): a record of labels that the rules had not seen",
    "held_out_precision": "held_out_precision(Class, Share): its predictions that were right",
    "held_out_recall": "held_out_recall(Class, Share): of its pages, those that were found",
    "offset": "offset(Class, LogOdds): calibration; raise it to predict the class more often",
    "slope": "slope(Class, Slope): calibration; log-odds for each unit of the sum of weights",
    "share": "share(Class, Share): calibration; the share of a site assumed before it is seen",
    "threshold": "threshold(Class, Score): the least score at which the class is predicted",
    "single": "single(Class, 1): a site has one page of this class",
}


def _list(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def literal_text(literal: Literal) -> str:
    match literal:
        case Page(variable):
            text = f"page({variable})"
        case Has(variable, field, term):
            text = f"has({variable}, {atom(field)}, {atom(term)})"
        case LinkTo(source, target, link):
            text = f"link_to({', '.join(filter(None, (link, source, target)))})"
        case IsA(variable, classes):
            text = f"is_a({variable}, {_list(map(atom, classes))})"
        case Differ(left, right):
            text = f"{left} \\== {right}"
        case Bayes(variables, predicates, threshold):
            text = f"bayes({_list(variables)}, {_list(map(atom, predicates))}, {number(threshold)})"
    return f"\\+ {text}" if is_negated(literal) else text


def clause_text(clause: Clause, *, pattern: bool = False) -> str:
    uses = [*clause.head, *(name for literal in clause.body for name in variables_of(literal))]
    lonely = {name: ANY for name in uses if uses.count(name) == 1}
    target, confidence = atom(clause.target), number(clause.confidence)
    if pattern:
        head = f"pattern({clause.head[0]}, {target}, {_list(clause.head[1:])}, {confidence})"
    else:
        name = "class" if len(clause.head) == 1 else "relation"
        head = f"{name}({', '.join(clause.head)}, {target}, {confidence})"
    return f"{head} :- {', '.join(literal_text(renamed(x, lonely)) for x in clause.body)}."


def _clause_lines(clauses: Iterable[Clause], *, pattern: bool = False) -> Iterator[str | Clause]:
    """Patterns as text, and other clauses as they are, so that `numbered` can find them."""
    target = None
    for clause in clauses:
        if clause.target != target:
            yield ""
        target = clause.target
        if clause.covers:
            unit = "pairs" if len(clause.head) == 2 else "pages"
            yield "% covers {} positive and {} negative training {}".format(*clause.covers, unit)
        yield clause_text(clause, pattern=True) if pattern else clause


def weight_text(weight: Mapping[str, Any]) -> str:
    """One row of the weights table, as its line in the file."""
    return next(_weight_lines(pa.Table.from_pylist([weight]), {}))


def _weight_lines(
    weights: pa.Table, sentences: Mapping[tuple[str, str, str], str]
) -> Iterator[str]:
    code, values = dictionary_encode(weights["weight"])
    cells = [atoms(weights[name]) for name in ("owner", "place", "view", "term")]
    cells.append(strings([*map(number, values.to_pylist())]).take(code))
    lines = pc.binary_join_element_wise(
        "weight(", pc.binary_join_element_wise(*cells, ", "), ").", ""
    )
    if sentences:
        conditions = zip(*(weights[name].to_pylist() for name in ("place", "view", "term")))
        beside = [f" {_comment(sentences[c])}" if c in sentences else "" for c in conditions]
        padded = pc.utf8_rpad(lines, _SENTENCE_COLUMN)
        lines = pc.utf8_rtrim(pc.binary_join_element_wise(padded, strings(beside), ""), " ")
    starts = [
        *np.flatnonzero(run_starts(dictionary_encode(weights["owner"])[0])).tolist(),
        len(weights),
    ]
    for start, stop in pairwise(starts):
        yield "\n".join(lines[start:stop].to_pylist())
        yield ""


def _number_lines(model: Model) -> Iterator[str]:
    kind = None
    for (name, owner), value in sorted(model.numbers.items(), key=lambda item: item[0][0]):
        if name != kind:
            yield f"% {NUMBER_LEGENDS[name]}"
        kind = name
        yield f"{name}({atom(owner)}, {number(value)})."


def _version_needed(model: Model) -> int:
    """The model's own, unless a view or a place of a later one was added to it."""
    if model.form is not Form.WEIGHTS:
        return model.version
    views, places = (model.weights[name].unique().to_pylist() for name in ("view", "place"))
    return max(
        [model.version, *(VIEWS[v].since for v in views), *(PLACES[p].since for p in places)]
    )


def _records(model: Model) -> Iterator[str]:
    """What the program needs to know of the training, and nobody needs to edit."""
    if _version_needed(model) == 1:
        return
    if model.score_for_precision:
        yield from ("", "% score_for_precision(Precision, Score): the least score that gave it")
    for precision, score in model.score_for_precision.items():
        yield f"score_for_precision({number(precision)}, {number(score)})."
    if model.profiles:
        yield from ("", "% profile(...): what the training pages were like, hashed")
    for aspect, profile in model.profiles.items():
        numbers = ", ".join(map(number, (profile.usual, profile.site_spread, profile.page_spread)))
        means = ",\n".join(f"  '{mean}'" for mean in profile.means)
        yield f"profile({aspect}, {numbers}, [\n{means}])."
    if stems := wordlike_stems(model):
        yield from (
            "",
            "% stems([...]): the terms above that look like words, but are stems already",
        )
        for start in range(0, len(stems), _STEMS_IN_A_LINE):
            yield f"stems({_list(map(atom, stems[start : start + _STEMS_IN_A_LINE]))})."
    if lines := model.seen.lines():
        yield from (
            "",
            "% trained_on(...): fingerprints of the pages that must not measure this model",
        )
        yield from (f"trained_on('{line}')." for line in lines)


def _comment(text: str) -> str:
    """One line, whatever a class's name or a page's word holds."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else " " for c in text)
    return f"% {text}"


def _portrait_lines(model: Model) -> Iterator[str]:
    if model.portraits:
        yield from ("%", "% What sets each class's training pages apart from the others:")
        for name, sentences in model.portraits.items():
            yield from ("%", _comment(name), *(_comment(f"  {line}") for line in sentences))
        yield ""


def _before_weights(model: Model) -> list[str | Clause]:
    return [
        HEADER,
        ":- encoding(utf8).",
        *_portrait_lines(model),
        f"format_version({_version_needed(model)}).",
        *(
            f"setting({atom(name)}, {atom(value) if isinstance(value, str) else number(value)})."
            for name, value in model.settings.items()
        ),
        *(f"target({atom(target)})." for target in model.targets),
        *_clause_lines(model.clauses),
        *_clause_lines(model.patterns, pattern=True),
        "",
        *([f"% {model.form.value}"] if len(model.weights) else []),
    ]


def numbered(model: Model) -> Model:
    """The model with the line numbers that its clauses and weights will have in its file."""
    lines = _before_weights(model)
    clauses = [replace(c, line=n) for n, c in enumerate(lines, 1) if isinstance(c, Clause)]
    blank_lines = np.cumsum(run_starts(dictionary_encode(model.weights["owner"])[0])) - 1
    line = (len(lines) + 1 + np.arange(len(model.weights)) + blank_lines).astype(np.int32)
    weights = model.weights.drop_columns("line").append_column("line", pa.array(line))
    return replace(model, clauses=clauses, weights=weights)


def model_text(model: Model) -> str:
    lines = [clause_text(x) if isinstance(x, Clause) else x for x in _before_weights(model)]
    lines += [
        *_weight_lines(model.weights, model.sentences),
        *_number_lines(model),
        *_records(model),
    ]
    return "\n".join(lines).rstrip("\n") + "\n"


def write_model(model: Model, path: PathLike) -> None:
    """Write a rules file."""
    text = model_text(model)
    if len(text) > LARGEST_FILE_BYTES:
        raise DataError(
            f"{path}: the model is over the limit of {LARGEST_FILE_BYTES >> 20} MB for a rules"
            " file; make it smaller with --features or --max-rules"
        )
    files.write_text(path, text)
