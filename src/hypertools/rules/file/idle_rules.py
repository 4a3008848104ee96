"""Finding the lines of a rules file that can never take effect."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, dictionary_encode, strings, to_numpy
from hypertools.features.fields import FIELDS
from hypertools.features.smart_weights import LABEL_FIELD
from hypertools.features.views import VIEWS
from hypertools.methods import Form, methods_with
from hypertools.rules.clauses import Bayes, Has
from hypertools.rules.file.weight_columns import has_stems
from hypertools.rules.model import Model

log = logging.getLogger(__name__)
Idle = tuple[int, str]  # a line, and why it has no effect
_MOST_WARNINGS = 10
_NUMBER = r"(^| )[0-9.]*[1-9][0-9.]*( |$)"
_ONLY_SHAPES = "a number counts only by its shape, such as '0000' for 2024"


def warn_of(name: str, idle: Iterable[Idle]) -> None:
    lines = sorted(dict(idle).items())
    for line, reason in lines[:_MOST_WARNINGS]:
        log.warning("%s: line %d can never take effect: %s", name, line, reason)
    if rest := [str(line) for line, _ in lines[_MOST_WARNINGS:]]:
        more = f" and {len(rest) - 100:,} more" if len(rest) > 100 else ""
        log.warning("%s: nor can the lines %s%s", name, ", ".join(rest[:100]), more)


def idle_facts(model: Model, lines: Mapping[tuple[str, str], int]) -> Iterator[Idle]:
    """`lines` has the line of each setting, as ("setting", key), and of each of `model.numbers`."""
    for (kind, owner), line in lines.items():
        fact = owner if kind == "setting" else kind
        if (readers := methods_with(fact)) and model.method not in readers:
            yield line, f"{fact} is for {' and '.join(readers)} models"
        elif fact == "single" and not model.is_relational:
            yield line, "single is for models of relations"
        elif kind not in ("setting", "single", "held_out") and owner not in model.targets:
            yield line, f"{owner[:40]!r} is not a target"
        elif fact == "threshold" and model.numbers[kind, owner] > 1:
            yield line, "no score is above 1, so the class is never predicted"


def _term_patterns(model: Model, view: str) -> Iterable[tuple[str, str]]:
    if model.form is Form.WEIGHTS:
        return VIEWS[view].source.term_patterns()
    one_word = "^[^ ]+$", f"a {model.method} model reads one word at a time"
    return [one_word] if has_stems(model, view) else []


def idle_weights(model: Model) -> Iterator[Idle]:
    weights = model.weights
    lines, terms, (view, views) = (
        to_numpy(weights["line"]),
        combine_chunks(weights["term"]),
        dictionary_encode(weights["view"]),
    )
    for number, name in enumerate(views.to_pylist()):
        rows = np.flatnonzero(view == number)
        code, own = dictionary_encode(terms.take(rows))
        checks = [
            (~to_numpy(pc.match_substring_regex(own, p)), why)
            for p, why in _term_patterns(model, name)
        ]
        if has_stems(model, name):
            checks.append((to_numpy(pc.match_substring_regex(own, _NUMBER)), _ONLY_SHAPES))
        elif name == LABEL_FIELD:
            checks.append((~to_numpy(pc.is_in(own, strings(model.targets))), "it is not a target"))
        for fails, reason in checks:
            yield from ((line, reason) for line in lines[rows[fails[code]]].tolist())
    if model.form is Form.CLAUSES:
        literals = (x for clause in model.clauses for x in clause.body if isinstance(x, Bayes))
        used = strings([name for literal in literals for name in literal.predicates])
        unused = ~to_numpy(pc.is_in(weights["owner"], used))
        first = np.unique(dictionary_encode(weights["owner"].filter(unused))[0], return_index=True)[
            1
        ]
        yield from (
            (line, "no clause uses this predicate") for line in lines[unused][first].tolist()
        )


def idle_clauses(model: Model) -> Iterator[Idle]:
    for clause in model.clauses:
        for test in (x for x in clause.body if isinstance(x, Has)):
            if traits := FIELDS[test.field].traits:
                if test.term not in traits:
                    yield clause.line, f"a {test.field} is one of {', '.join(traits)}"
            elif " " in test.term or not test.term:
                yield clause.line, "has(...) tests one word; write one for each"
            elif FIELDS[test.field].has_stems and re.search(_NUMBER, test.term):
                yield clause.line, "clauses do not read numbers"
