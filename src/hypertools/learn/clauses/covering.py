"""The one covering loop: grow a clause, prune it, remove what it covers, and repeat."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import lgamma, log
from typing import Protocol

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats, run_starts
from hypertools.learn.clauses.candidates import Candidates, Sample
from hypertools.rules.clauses import Body, Clause, tidied

M = 2  # the m of the thesis's confidences
_SHORTLIST = 20


@dataclass(frozen=True)
class Cover:
    """Which of the positive examples a clause covers, and how many negative ones."""

    positives: Bools
    negatives: int

    def counts(self, among: Bools | None = None) -> tuple[int, int]:
        positives = self.positives if among is None else self.positives & among
        return int(positives.sum()), self.negatives


class Task(Protocol):
    """One class or relation to learn: its examples, and the clauses that may be tried."""

    head: tuple[str, ...]
    positives: int
    negatives: int

    def starts(self, uncovered: Bools) -> Sequence[Body]:
        """The bodies that a clause may start from, best first."""

    def sample(self, body: Body, uncovered: Bools) -> Sample:
        """The tuples of the negative examples and of the uncovered positive ones."""

    def candidates(self, body: Body, sample: Sample) -> Iterable[Candidates]: ...

    def cover(self, body: Body) -> Cover: ...

    def generalisations(self, body: Body) -> Iterable[Body]:
        """The valid bodies with one literal less."""


@dataclass(frozen=True)
class Search:
    """How clauses are grown and judged."""

    # What picks a step: FOIL's `gain` over tuples, or the `m-estimate` over examples.
    heuristic: str = "gain"
    # How much of a step's gain on its best site is not believed. A step that helps on one site
    # only has usually found a name, or a template.
    best_site_discount: float = 0.9
    # Looking ahead tries many more literals, so its gain counts this much for each link.
    link_discount: float = 0.7
    # Clauses are compared and pruned by an m-estimate with this m, less `slack` for each literal.
    m: float = 10
    length_penalty: float = 0.015
    least_accuracy: float = 0.5
    least_coverage: int = 2
    bits_per_literal: float = 0
    most_steps: int = 8
    # How many other first steps are tried once a clause has failed.
    back_ups: int = 3
    most_clauses: int = 100


def m_estimate(positive: float, negative: float, prior: float, m: float = M) -> float:
    return (positive + m * prior) / (positive + negative + m)


def foil_gain(kept: Array, before: Array) -> Floats:
    """The bits saved on the positive tuples that a literal keeps."""

    def bits(counts: Array) -> Floats:
        information: Floats = np.log2(1 + np.maximum(counts[1], 0) / np.maximum(counts[0], 1e-9))
        return information

    gain: Floats = kept[0] * (bits(before) - bits(kept))
    return gain


class _Covering:
    def __init__(self, task: Task, search: Search) -> None:
        self.task, self.search = task, search
        self.uncovered = np.ones(task.positives, bool)
        self.prior = task.positives / (task.positives + task.negatives)
        self._covers: dict[Body, Cover] = {}

    def cover(self, body: Body) -> Cover:
        if body not in self._covers:
            self._covers[body] = self.task.cover(body)
        return self._covers[body]

    def worth(self, body: Body) -> float:
        counts = self.cover(body).counts(self.uncovered)
        if counts[0] < self.search.least_coverage:
            return -1
        return m_estimate(*counts, self.prior, self.search.m) - self.search.length_penalty * len(
            body
        )

    def next_clause(self) -> Body | None:
        """Grow a clause. If it fails, back up to its first step and take the next best."""
        for start in self.task.starts(self.uncovered):
            tried: set[Body] = set()
            for _ in range(1 + self.search.back_ups):
                bodies = self.grow(start, tried)
                body = self.prune(max(bodies, key=self.worth))
                if self.is_acceptable(body, start):
                    return body
                if len(bodies) == 1:
                    break
                tried.add(bodies[1])
        return None

    def grow(self, body: Body, tried: set[Body]) -> list[Body]:
        """Every body on the way from `body` to one that covers no negative example."""
        bodies = [body]
        for _ in range(self.search.most_steps):
            sample = self.task.sample(body, self.uncovered)
            if sample.positive.all() or not sample.positive.any():
                break
            if not (steps := self.best_steps(body, sample, tried)):
                break
            if self.search.heuristic == "gain":
                body = steps[0]
            elif self.worth(best := max(steps, key=self.worth)) > self.worth(body):
                body = best
            else:
                break
            bodies.append(body)
        return bodies

    def best_steps(self, body: Body, sample: Sample, tried: set[Body]) -> list[Body]:
        groups = [g for g in self.task.candidates(body, sample) if g.kept.shape[1]]
        if not groups:
            return []
        by_group = np.hstack([group.kept for group in groups]).reshape(2, sample.groups, -1)
        before_by_group = sample.total().reshape(2, sample.groups, 1)
        kept, before = by_group.sum(1, dtype=np.float64), before_by_group.sum(1)
        merit = foil_gain(kept, before)
        if sample.groups > 1 and self.search.best_site_discount:
            gains = foil_gain(by_group, before_by_group)
            merit = np.minimum(merit, gains.sum(0)) - self.search.best_site_discount * np.maximum(
                gains.max(0), 0
            )
        links = np.hstack([np.broadcast_to(g.links, g.kept.shape[1]) for g in groups])
        merit *= (self.search.link_discount ** np.arange(3))[links]
        merit[(merit < 1e-3) | (kept[0] < self.search.least_coverage - 0.5)] = 0
        if self.search.heuristic != "gain":
            # Tuples only suggest which steps are worth an exact count of examples.
            per_example = before[0, 0] / run_starts(np.sort(sample.example[sample.positive])).sum()
            m = self.search.m * per_example
            merit = (merit > 0) * (kept[0] + m * self.prior) / (kept.sum(0) + m)
        # Rounding lets ties fall to the first candidate, whatever order the sums were taken in.
        merit = np.round(merit, 6)
        ends = np.cumsum([group.kept.shape[1] for group in groups])
        steps: list[Body] = []
        wanted = 1 if self.search.heuristic == "gain" else _SHORTLIST
        while len(steps) < wanted and merit[best := int(merit.argmax())] > 0:
            merit[best] = 0
            number = int(np.searchsorted(ends, best, "right"))
            group = groups[number]
            longer = body + group.step(best - int(ends[number]) + group.kept.shape[1])
            if longer not in tried:
                steps.append(longer)
        return steps

    def prune(self, body: Body) -> Body:
        """Drop literals for as long as that does not make the clause worse."""
        while shorter := list(self.task.generalisations(body)):
            best = max(reversed(shorter), key=self.worth)
            if self.worth(best) < self.worth(body):
                break
            body = best
        return body

    def is_acceptable(self, body: Body, start: Body) -> bool:
        """Accurate enough, and cheaper to write down than the examples that it explains."""
        positive, negative = self.cover(body).counts(self.uncovered)
        if positive < max(
            self.search.least_coverage, self.search.least_accuracy * (positive + negative)
        ):
            return False
        examples = self.task.positives + self.task.negatives
        listed = _log2_choose(examples, positive) - _log2_choose(positive + negative, negative)
        literals = max(len(body) - len(start), 0)
        return literals * self.search.bits_per_literal - lgamma(literals + 1) / log(2) <= listed

    def without_redundant(self, bodies: list[Body]) -> list[Body]:
        """Drop the clauses whose positive examples are all covered by more confident ones."""
        covered, kept = np.zeros(self.task.positives, bool), []
        for body in sorted(bodies, key=lambda b: -m_estimate(*self.cover(b).counts(), self.prior)):
            if self.cover(body).counts(~covered)[0]:
                kept.append(body)
                covered |= self.cover(body).positives
        return kept


def _log2_choose(total: int, some: int) -> float:
    return (lgamma(total + 1) - lgamma(some + 1) - lgamma(total - some + 1)) / log(2)


def make_clause(task: Task, target: str, body: Body, cover: Cover) -> Clause:
    prior = task.positives / (task.positives + task.negatives)
    confidence = round(m_estimate(*cover.counts(), prior), 4)
    return Clause(task.head, target, confidence, tidied(body, task.head), cover.counts())


def learn_clauses(
    task: Task, target: str, search: Search, on_accept: Callable[[Body], None] | None = None
) -> list[Clause]:
    """The clauses of one class or relation, the most confident first."""
    if not task.positives:
        return []
    covering = _Covering(task, search)
    bodies: list[Body] = []
    while len(bodies) < search.most_clauses and covering.uncovered.any():
        if (body := covering.next_clause()) is None:
            break
        bodies.append(body)
        if on_accept:
            on_accept(body)
        covering.uncovered &= ~covering.cover(body).positives
    kept = covering.without_redundant(bodies)
    return [make_clause(task, target, body, covering.cover(body)) for body in kept]
