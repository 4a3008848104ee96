"""The hybrids (thesis, Algorithms 3 and 4): FOIL's clauses, with Naive Bayes for their words."""

import numpy as np

from hypertools.arrays.numeric import Bools, Floats, run_starts
from hypertools.learn.clauses.covering import make_clause
from hypertools.learn.clauses.foil import PageTask, foil_clauses
from hypertools.learn.clauses.predicates import (
    PREDICTS_FROM,
    Collection,
    Inventions,
    held_out_folds,
)
from hypertools.learn.training import Training
from hypertools.rules.clauses import Bayes, Body, Clause, Has, joins, page_variables, variables_of
from hypertools.rules.facts import Facts
from hypertools.rules.matcher import covered
from hypertools.rules.model import Model

_WORDS_PER_PAGE = 100
# From these log-odds up, Naive Bayes's probability is 1, so no threshold can lie higher.
_CERTAIN = 36.0


def _without_words(body: Body, *, simple: bool) -> tuple[Body, list[str]]:
    """What stays of a body, and the variables that Naive Bayes is to judge in its place."""
    variables = page_variables(body)
    if not simple:
        return tuple(literal for literal in body if not isinstance(literal, Has)), variables
    if len(variables) != 2:
        return body, []
    introduction = joins(body)[0]
    kept = (x for x in body if x is introduction or variables[1] not in variables_of(x))
    return tuple(kept), variables[1:]


def best_threshold(score: Floats, positive: Bools) -> float | None:
    """The threshold with the largest product of precision and recall, of those that are right more
    often than not. For a small clause, letting every page through would otherwise often win."""
    score = np.minimum(score, _CERTAIN)
    order = np.argsort(-score, kind="stable")
    score, found = score[order], np.cumsum(positive[order])
    last = np.flatnonzero(np.roll(run_starts(score), -1))
    last = last[found[last] > PREDICTS_FROM * (last + 1)]
    if not len(last):
        return None
    best = last[np.argmax(found[last] ** 2 / (last + 1))]
    below = score[best + 1] if best + 1 < len(score) else score[best] - 1
    return round(float(score[best] + below) / 2, 6)


def _rewritten(
    task: PageTask,
    clause: Clause,
    collections: list[Collection],
    inventions: Inventions,
    simple: bool,
) -> Clause:
    frame, variables = _without_words(clause.body, simple=simple)
    fold = None if simple else held_out_folds(task.facts.web, task.is_positive)
    judged, names = [], []
    for variable in variables:
        positive = covered(task.facts, clause.body, variable, {"A": task.is_positive})
        negative = covered(task.facts, frame, variable, {"A": task.is_negative})
        for collection in collections:
            predicate = collection.invent(positive, negative, _WORDS_PER_PAGE, fold)
            if len(predicate.terms):
                judged.append(variable)
                names.append(inventions.add(predicate))
    if not names:
        return clause
    sample = task.sample(frame, np.ones(task.positives, bool))
    value = np.sum(
        [task.facts.odds(n).value[sample.tuples[v]] for n, v in zip(names, judged)], axis=0
    )
    best = np.full(len(task.is_positive), -np.inf)
    np.maximum.at(best, sample.example, value)
    pages = np.isfinite(best)
    if (threshold := best_threshold(best[pages], task.is_positive[pages])) is None:
        return clause
    body = (*frame, Bayes(tuple(judged), tuple(names), threshold))
    return make_clause(task, clause.target, body, task.cover(body))


def learn_hybrid(training: Training) -> Model:
    """The clauses stay in FOIL's order, so that each can be compared with its original."""
    facts, simple = Facts(training.web), training.options.thesis_form
    collections = [Collection(facts, field, held_out=not simple) for field in training.word_fields]
    inventions = Inventions(facts)
    clauses = [
        _rewritten(task, clause, collections, inventions, simple)
        for task, learned in foil_clauses(training, facts)
        for clause in learned
    ]
    return inventions.model(training.names, clauses)
