"""FOIL for classes of pages (thesis, chapter 3)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import log2

import numpy as np

from hypertools.arrays.numeric import Bools
from hypertools.learn.clauses.candidates import (
    CandidateCounter,
    Candidates,
    Sample,
    Tests,
    frequent_words,
    site_groups,
)
from hypertools.learn.clauses.covering import Cover, Search, learn_clauses
from hypertools.learn.training import Training
from hypertools.rules.clauses import (
    ANY,
    Body,
    Clause,
    LinkTo,
    Page,
    all_variables,
    is_negated,
    variables_of,
)
from hypertools.rules.facts import Facts
from hypertools.rules.matcher import covered, match
from hypertools.rules.model import Model

MOST_VARIABLES = 3
# Beyond so many tuples for each page, links are sampled and the tuples weighted.
_TUPLES_PER_PAGE = 10

Proposer = Callable[[Body, Sample], Iterable[Candidates]]


class PageTask:
    """Telling the pages of one class from the other labelled pages."""

    head: tuple[str, ...] = ("A",)

    def __init__(self, facts: Facts, positive: Bools, known: Bools, proposer: Proposer) -> None:
        self.facts, self.proposer = facts, proposer
        self.is_positive, self.is_negative = positive, known & ~positive
        self.positives, self.negatives = int(positive.sum()), int(self.is_negative.sum())
        self.group, self.groups = site_groups(facts.web, np.flatnonzero(positive))

    def starts(self, uncovered: Bools) -> Sequence[Body]:
        return [(Page("A"),)]

    def sample(self, body: Body, uncovered: Bools) -> Sample:
        in_play = self.is_negative.copy()
        in_play[self.is_positive] = uncovered
        variables = all_variables(body)
        budget = _TUPLES_PER_PAGE * len(in_play) + 1000
        tuples = match(self.facts, body, variables, {"A": in_play}, budget)
        pages = tuples["A"]
        return Sample(tuples, self.is_positive[pages], pages, self.group[pages], self.groups)

    def candidates(self, body: Body, sample: Sample) -> Iterable[Candidates]:
        return self.proposer(body, sample)

    def cover(self, body: Body) -> Cover:
        pages = covered(self.facts, body, "A")
        return Cover(pages[self.is_positive], int(np.count_nonzero(pages & self.is_negative)))

    def generalisations(self, body: Body) -> Iterator[Body]:
        for position in range(1, len(body)):
            yield _still_bound(body[:position] + body[position + 1 :])


def _still_bound(body: Body) -> Body:
    """Without the literals about variables that no earlier link introduces any more."""
    bound, kept = {"A", ANY}, []
    for literal in body:
        names = set(variables_of(literal))
        introduces = isinstance(literal, LinkTo) and not is_negated(literal)
        if names <= bound or (introduces and names & bound):
            bound |= names
            kept.append(literal)
    return tuple(kept)


def word_counter(training: Training, facts: Facts, *, words: bool = True) -> CandidateCounter:
    fields = training.word_fields if words else []
    columns = {field: frequent_words(facts.counts_of(field).counts) for field in fields}
    tests = Tests.of(facts, columns, len(training.web))
    return CandidateCounter(facts, tests, MOST_VARIABLES if "links" in training.evidence else 1)


def page_search(training: Training, counter: CandidateCounter) -> Search:
    options = training.options
    return Search(
        heuristic=options.heuristic or "gain",
        bits_per_literal=log2(2 + len(counter.tests.names)),
        most_clauses=options.max_rules or Search.most_clauses,
    )


def foil_clauses(training: Training, facts: Facts) -> Iterator[tuple[PageTask, list[Clause]]]:
    counter, labels = word_counter(training, facts), training.labels
    for target, name in zip(training.targets, training.names):
        task = PageTask(facts, labels.positive[:, target], labels.known, counter.candidates)
        yield task, learn_clauses(task, name, page_search(training, counter))


def learn_foil(training: Training) -> Model:
    learned = foil_clauses(training, Facts(training.web))
    return Model({}, training.names, [clause for _, clauses in learned for clause in clauses])
