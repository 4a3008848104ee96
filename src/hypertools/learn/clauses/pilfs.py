"""FOIL-PILFS (thesis, Algorithms 5 and 6): FOIL that invents Naive Bayes predicates as it goes.

By default it has the cures of section 4.4: a predicate is judged on sites that it was not
trained on, and its threshold is learned. It also invents predicates one link ahead, and ranks
the pages that no clause matches by a predicate's score.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from hypertools.arrays.numeric import Bools, Floats, Ints, distinct
from hypertools.learn.clauses.candidates import (
    CandidateCounter,
    Candidates,
    Sample,
    link_step,
    next_variable,
)
from hypertools.learn.clauses.covering import learn_clauses, m_estimate
from hypertools.learn.clauses.foil import PageTask, page_search, word_counter
from hypertools.learn.clauses.predicates import (
    PREDICTS_FROM,
    Collection,
    Inventions,
    Predicate,
    held_out_folds,
)
from hypertools.learn.training import Training
from hypertools.rules.clauses import Bayes, Body, Clause, Page, page_variables
from hypertools.rules.facts import Facts, Odds
from hypertools.rules.matcher import covered
from hypertools.rules.model import Model, rounded

_THRESHOLDS = np.linspace(0.02, 0.98, 13)
_LEAST_WORDS = 5
# The clauses that rank the remaining pages: their predicate's size as a multiple of the usual,
# and the shares of the remaining positive pages that their thresholds let through.
_RANKING_WORDS = 3
_RANKING_SHARES = np.array([0.1, 0.25, 0.45, 0.7, 0.9])


class _Bound(NamedTuple):
    """The pages that a variable stands for: their weight in each bin, and if any is positive."""

    pages: Ints
    weights: Floats
    positive: Bools


class _Inventor:
    def __init__(
        self,
        training: Training,
        counter: CandidateCounter,
        collections: list[Collection],
        inventions: Inventions,
        positive: Bools,
    ) -> None:
        self.counter, self.collections, self.inventions = counter, collections, inventions
        self.web, self.options = training.web, training.options
        self.example_count = int(training.labels.known.sum())
        self.kept: dict[str, None] = {}  # the predicates that clauses use, in order
        self.fold = None if self.options.thesis_form else held_out_folds(self.web, positive)

    def keep(self, body: Body) -> None:
        self.kept |= dict.fromkeys(x.predicates[0] for x in body if isinstance(x, Bayes))

    def candidates(self, body: Body, sample: Sample) -> Iterator[Candidates]:
        yield from self.counter.candidates(body, sample)
        variables = page_variables(body)
        looks_ahead = not self.options.thesis_form and len(variables) < self.counter.most_variables
        for variable in variables:
            weights = sample.by_row(variable, len(self.web))
            positive, negative = sides = weights.reshape(2, sample.groups, -1).sum(1) > 0
            pages = np.flatnonzero(sides.any(0))
            bound = _Bound(pages, weights[:, pages], positive[pages])
            for name in self.kept:
                yield self._tests(
                    variable, bound, self.inventions.by_name[name].odds, partial(str, name)
                )
            for predicate in self._invent(positive, negative):
                yield self._tests(variable, bound, predicate.odds, self._namer(predicate))
            if not (looks_ahead and variable == "A"):
                continue
            graph = self.web.graph
            for incoming, back in ((True, graph), (False, graph.reversed)):
                link = link_step(variable, next_variable(body), incoming=incoming)
                for predicate in self._invent(back.reaches(positive), back.reaches(negative)):
                    yield self._tests(
                        next_variable(body),
                        bound,
                        predicate.odds,
                        self._namer(predicate),
                        (link,),
                        incoming,
                    )

    def ranking_clauses(
        self, task: PageTask, target: str, learned: list[Clause]
    ) -> Iterator[Clause]:
        """One predicate at falling thresholds (section 4.4.2), too unsure to predict by.

        Each clause's confidence is that of the pages which it adds to those before it.
        """
        size = _RANKING_WORDS * self._size(self.example_count)
        predicate = self.collections[0].invent(task.is_positive, task.is_negative, size, self.fold)
        left = predicate.odds.known.copy()
        for clause in learned:
            left &= ~covered(task.facts, clause.body, "A")
        value, name = predicate.odds.value, self.inventions.add(predicate)
        own = np.sort(value[left & task.is_positive])[::-1]
        prior, ceiling = task.positives / self.example_count, PREDICTS_FROM
        for threshold in (
            rounded(own[(_RANKING_SHARES * len(own)).astype(int)] - 0.01) if len(own) else ()
        ):
            added = left & (value > threshold)
            counts = int((added & task.is_positive).sum()), int((added & task.is_negative).sum())
            if counts[0] and (
                confidence := round(min(m_estimate(*counts, prior), 0.98 * ceiling), 4)
            ):
                yield Clause(
                    task.head,
                    target,
                    confidence,
                    (Page("A"), Bayes(("A",), (name,), float(threshold))),
                    counts,
                )
                left, ceiling = left & ~added, confidence

    def _size(self, pages: int) -> int:
        """Algorithm 5 counts the pages at hand, and Equation 4.1 the whole task's."""
        if self.options.thesis_form:
            return max(1, int(self.options.epsilon * pages))
        return max(_LEAST_WORDS, int(self.options.epsilon * self.example_count))

    def _namer(self, predicate: Predicate) -> Callable[[], str]:
        return cache(partial(self.inventions.add, predicate))

    def _invent(self, positive: Bools, negative: Bools) -> Iterator[Predicate]:
        if not (positive.any() and (negative & ~positive).any()):
            return
        size = self._size(int((positive | negative).sum()))
        for collection in self.collections:
            predicate = collection.invent(positive, negative, size, self.fold)
            if len(predicate.terms):
                yield predicate

    def _tests(
        self,
        variable: str,
        bound: _Bound,
        odds: Odds,
        name: Callable[[], str],
        link: Body = (),
        incoming: bool = False,
    ) -> Candidates:
        """The predicate at each threshold worth trying, on the variable itself or behind `link`."""
        value = np.where(odds.known, odds.value, -np.inf)
        if link:
            value = (self.web.graph.reversed if incoming else self.web.graph).best_of_ends(value)
        value, weights = value[bound.pages], bound.weights
        thresholds: Floats = np.zeros(1)
        if not self.options.thesis_form:
            thresholds = _thresholds(value, bound.positive)
        kept = weights @ (value[:, None] > thresholds).astype(np.float32)
        if not link:
            kept = np.hstack([kept, weights.sum(1, keepdims=True) - kept])

        def step(column: int) -> Body:
            negated, level = divmod(column, len(thresholds))
            return *link, Bayes((variable,), (name(),), float(thresholds[level]), bool(negated))

        return Candidates(kept, step, len(link))


def _thresholds(value: Floats, positive: Bools) -> Floats:
    """Even odds, and points halfway between scores that keep various shares of the positives."""
    known = np.isfinite(value)
    scores, own = np.sort(value[known]), np.sort(value[positive & known])
    above = (
        np.searchsorted(scores, own[(_THRESHOLDS * len(own)).astype(int)])
        if len(own)
        else np.zeros(0, int)
    )
    above = above[above > 0]
    return distinct(np.append(rounded((scores[above] + scores[above - 1]) / 2), 0))


def learn_pilfs(training: Training) -> Model:
    facts, labels = Facts(training.web), training.labels
    counter = word_counter(training, facts, words=training.options.word_literals)
    cured = not training.options.thesis_form
    collections = [
        Collection(facts, field, held_out=cured, among_all=cured) for field in training.word_fields
    ]
    inventions, clauses = Inventions(facts), []
    for target, name in zip(training.targets, training.names):
        positive = labels.positive[:, target]
        inventor = _Inventor(training, counter, collections, inventions, positive)
        task = PageTask(facts, positive, labels.known, inventor.candidates)
        search = replace(page_search(training, counter), back_ups=1)
        learned = learn_clauses(task, name, search, inventor.keep)
        if collections and cured:
            learned += inventor.ranking_clauses(task, name, learned)
        clauses += learned[: training.options.max_rules]
    return inventions.model(training.names, clauses)
