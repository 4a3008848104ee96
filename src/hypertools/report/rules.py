"""A few of each class's rules in words, with pages of that class for which they hold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import find_strings, strings, to_numpy
from hypertools.arrays.numeric import Bools, Ints, distinct, find_first
from hypertools.features.measures import Directions, LogBins
from hypertools.features.views import VIEWS
from hypertools.methods import Form
from hypertools.report.pages import Pages
from hypertools.rules.facts import Facts
from hypertools.rules.matcher import covered
from hypertools.rules.model import Model
from hypertools.score.clause_scorer import best_first, binding, clause_reason
from hypertools.score.evidence import Reason, witness
from hypertools.score.scorers import scorer_for
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.index import Index
from hypertools.store.web import Web
from hypertools.tables.names import name_key

_RULES_SHOWN = 8
_RULES_TRIED = 40
_RULES_READ = 200
_EXAMPLES = 3
_EXAMPLE_PAGES = 5_000


@dataclass(frozen=True)
class ClassRules:
    name: str
    count: int  # of all its rules
    shown: list[Reason]


def rules_section(model: Model, index: Index, pages: Pages, is_mistake: Bools) -> dict[str, Any]:
    """A rule is shown only with examples, since it is their words that spell its terms."""
    section = {"form": model.form.name.lower(), "fold": pages.folds[0], "classes": []}
    if model.form is Form.EXAMPLES:
        return section
    scorer, sites = scorer_for(model), distinct(index.sites_of(pages.addresses.urls))
    web = index.load(index.first_sites(_EXAMPLE_PAGES, sites[sites >= 0]), scorer.fields)
    row = find_first(pages.addresses.find_once(web.directory), np.arange(len(web)))
    keys = (strings([*map(name_key, names)]) for names in (model.targets, pages.classes))
    target = np.append(find_strings(*keys), -1)[pages.decided]
    target = np.where((row >= 0) & ~is_mistake[row], target[row], -1)
    is_example = target[:, None] == np.arange(len(model.targets))
    found = (
        _of_weights(scorer, web, is_example)
        if isinstance(scorer, WeightScorer)
        else _of_clauses(model, web, is_example)
    )
    return section | {"classes": [*found], "searched": int((row >= 0).sum())}


def _of_clauses(model: Model, web: Web, is_example: Bools) -> Iterator[ClassRules]:
    facts = Facts(web, model.weights)
    for target, among in zip(model.targets, is_example.T):
        clauses, shown = best_first(model, target), []
        for clause in clauses[:_RULES_TRIED]:
            page = clause.head[0]
            found = np.flatnonzero(covered(facts, clause.body, page, {page: among}) & among)
            if examples := found[:_EXAMPLES].tolist():
                one = binding(facts, clause, examples[:1])
                reason = clause_reason(facts, clause, one, clause.confidence)
                shown.append(replace(reason, pages=[witness(web, n) for n in examples]))
        yield ClassRules(target, len(clauses), shown[:_RULES_SHOWN])


def _of_weights(scorer: WeightScorer, web: Web, is_example: Bools) -> Iterator[ClassRules]:
    model = scorer.model
    owner = find_strings(strings(model.targets), model.weights["owner"])
    is_for = to_numpy(pc.greater(model.weights["weight"], 0))
    tried = [
        _plainest(model.weights, np.flatnonzero(is_for & (owner == number))[:_RULES_READ])
        for number in range(len(model.targets))
    ]
    found = scorer.illustrate(web, np.concatenate(tried), is_example)
    for number, (target, rows) in enumerate(zip(model.targets, tried)):
        held = [row for row in rows.tolist() if row in found]
        # One bin of a measure means little without the others.
        whole = [row for row in held if not _has_bins(model.weights["view"][row].as_py())]
        shown = [found[row] for row in whole or held]
        yield ClassRules(target, int((owner == number).sum()), shown[:_RULES_SHOWN])


def _has_bins(view: str) -> bool:
    source = VIEWS[view].source
    return isinstance(source, LogBins) and not isinstance(source, Directions)


def _plainest(weights: pa.Table, rows: Ints) -> Ints:
    """In the file's order, but the plain ones first, and one for each word or measure."""
    obscurity: dict[int, tuple[bool, float]] = {}
    seen = set()
    for row, rule in zip(rows.tolist(), weights.take(rows).to_pylist()):
        source, term = VIEWS[rule["view"]].source, strings([rule["term"]])
        if (example := source.example_of(term)[0].as_py()) not in seen:
            seen.add(example)
            obscurity[row] = _has_bins(rule["view"]), -float(source.plainness(term)[0])
    return np.array(sorted(obscurity, key=obscurity.__getitem__)[:_RULES_TRIED], np.int64)
