"""Finding the lines of a rules file that can never take effect."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pyarrow.compute as pc

from hypertools.choices import CLAUSE_METHODS
from hypertools.rules import sizes
from hypertools.rules.clauses import Bayes, Has
from hypertools.rules.features import WORD_VIEWS
from hypertools.rules.model import Model
from hypertools.rules.traits import LINK_TRAITS, PAGE_TRAITS
from hypertools.rules.typed_terms import reads_stems
from hypertools.rules.vectors import LABEL_VIEW
from hypertools.store.arrays import encode, numbers, strings, whole

log = logging.getLogger(__name__)
Idle = tuple[int, str]  # a line, and why it has no effect
_MOST_WARNINGS = 10
_METHODS_OF_FACT = {
    **dict.fromkeys(("unlinked_bias", "offset", "slope", "share"), ("weighted",)),
    **dict.fromkeys(("other_classes", "mix_trust", "penalty"), ("weighted",)),
    **dict.fromkeys(("neighbours", "term_weighting"), ("knn",)),
    "bias": ("weighted", "bayes"),
    "posterior": ("bayes",),
}
_NUMBER = r"(^| )[0-9.]*[1-9][0-9.]*( |$)"
_ONLY_SHAPES = "a number counts only by its shape, such as '0000' for 2024"
_SHAPE = "[Aa0.]{1,8}"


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
        if model.method not in _METHODS_OF_FACT.get(fact, (model.method,)):
            yield line, f"{fact} is for {' and '.join(_METHODS_OF_FACT[fact])} models"
        elif fact == "single" and not model.is_relational:
            yield line, "single is for models of relations"
        elif kind not in ("setting", "single") and owner not in model.targets:
            yield line, f"{owner[:40]!r} is not a target"
        elif fact == "threshold" and model.numbers[kind, owner] > 1:
            yield line, "no score is above 1, so the class is never predicted"


def _term_checks(method: str, view: str) -> Iterator[tuple[str, str]]:
    """A pattern that every term of the view fits, and what to say of one that does not."""
    if method != "weighted":
        if reads_stems(method, view):
            yield "^[^ ]+$", f"a {method} model reads one word at a time"
    elif view in sizes.TERM_PATTERNS:
        yield (
            sizes.TERM_PATTERNS[view],
            f"{view} has no such term; see the terms of a learned model",
        )
    elif WORD_VIEWS[view].shapes:
        yield f"^{_SHAPE}( {_SHAPE})?$", f"the terms of {view} are shapes, such as 'Aa' or 'AA000'"
    else:
        yield "^[^ ]+( [^ ]+)?$", "a term is one word or two"
    if method == "weighted" and view in WORD_VIEWS and not WORD_VIEWS[view].singles:
        yield " ", f"a term of {view} is two words"


def idle_weights(model: Model) -> Iterator[Idle]:
    weights = model.weights
    lines, terms, (view, views) = (
        numbers(weights["line"]),
        whole(weights["term"]),
        encode(weights["view"]),
    )
    for number, name in enumerate(views.to_pylist()):
        rows = np.flatnonzero(view == number)
        code, own = encode(terms.take(rows))
        checks = [
            (~numbers(pc.match_substring_regex(own, p)), why)
            for p, why in _term_checks(model.method, name)
        ]
        if reads_stems(model.method, name):
            checks.append((numbers(pc.match_substring_regex(own, _NUMBER)), _ONLY_SHAPES))
        elif name == LABEL_VIEW:
            checks.append((~numbers(pc.is_in(own, strings(model.targets))), "it is not a target"))
        for fails, reason in checks:
            yield from ((line, reason) for line in lines[rows[fails[code]]].tolist())
    if model.is_relational or model.method in CLAUSE_METHODS:
        literals = (x for clause in model.clauses for x in clause.body if isinstance(x, Bayes))
        used = strings([name for literal in literals for name in literal.predicates])
        unused = ~numbers(pc.is_in(weights["owner"], used))
        first = np.unique(encode(weights["owner"].filter(unused))[0], return_index=True)[1]
        yield from (
            (line, "no clause uses this predicate") for line in lines[unused][first].tolist()
        )


def idle_clauses(model: Model) -> Iterator[Idle]:
    traits = {"trait": PAGE_TRAITS, "link_trait": LINK_TRAITS}
    for clause in model.clauses:
        for test in (x for x in clause.body if isinstance(x, Has)):
            if test.view in traits:
                if test.term not in traits[test.view]:
                    yield clause.line, f"a {test.view} is one of {', '.join(traits[test.view])}"
            elif " " in test.term or not test.term:
                yield clause.line, "has(...) tests one word; write one for each"
            elif re.search(_NUMBER, test.term):
                yield clause.line, "clauses do not read numbers"
