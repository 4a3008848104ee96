"""The one literal counter: how many positive and negative tuples each candidate would keep.

All tests of one variable are the columns of one 0/1 matrix, and are counted by one sparse
product. "Follow a link, then test a word" is a column too, so no join is tried to find it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, hstack

from hypertools.arrays.numeric import Bools, Floats, Ints
from hypertools.arrays.sparse import Sparse, column_sums, presence
from hypertools.learn.folds import deal_sites
from hypertools.rules.clauses import ANY, Body, Has, LinkTo, joins, page_names, page_variables
from hypertools.rules.facts import Facts
from hypertools.rules.matcher import Tuples, holds_for
from hypertools.store.web import Web

# The thesis keeps words that occur 200 times in about 3,100 pages, and on at most 30% of them.
_OCCURRENCES_PER_PAGE = 200 / 3100
_MOST_PAGES_SHARE = 0.3
_MOST_WORDS = 1_000
_MOST_GROUPS = 4

Test: TypeAlias = tuple[str, str]  # a field and a term


@dataclass(frozen=True)
class Sample:
    """A clause's tuples. `example` numbers the page or pair that each tuple belongs to.

    Tuples are counted in `bins`: one for each group of sites among the positive tuples, and then
    one for each among the negative.
    """

    tuples: Tuples
    positive: Bools
    example: Ints
    group: Ints
    groups: int

    @cached_property
    def bins(self) -> Ints:
        return self.group + self.groups * ~self.positive

    def total(self, kept: Bools | int = 1) -> Floats:
        """The weight in each bin, of all tuples or of those kept."""
        return np.bincount(self.bins, self.tuples.weight * kept, 2 * self.groups).astype(float)

    def by_row(self, variable: str, rows: int) -> Floats:
        """Bins by pages, or by links: the weight of the tuples that bind the variable to each."""
        cells = self.tuples[variable] + rows * self.bins
        weights = np.bincount(cells, self.tuples.weight, 2 * self.groups * rows)
        return weights.reshape(-1, rows).astype(np.float32)


def site_groups(web: Web, positive: Ints) -> tuple[Ints, int]:
    """A group for each page, by site, with the sites of the `positive` pages spread among them."""
    positives_of_site = np.bincount(web.site[positive], minlength=len(web.site_names))
    groups = int(np.clip(np.count_nonzero(positives_of_site), 1, _MOST_GROUPS))
    return deal_sites(positives_of_site, groups)[web.site], groups


@dataclass(frozen=True)
class Candidates:
    """Steps that could extend a clause, and the weight that each keeps in each bin.

    `links` counts the links that a step follows to a new page, from the head of the clause.
    """

    kept: Floats
    step: Callable[[int], Body]
    links: Ints | int = 0


@dataclass(frozen=True)
class Tests:
    """`matrix` has a row for each page or link, and a column for each of `names`."""

    matrix: Sparse
    names: Sequence[Test]

    @classmethod
    def of(cls, facts: Facts, columns_by_field: dict[str, Ints], rows: int) -> "Tests":
        blocks = [csr_array((rows, 0), dtype=np.float32)]
        names: list[Test] = []
        for field, columns in columns_by_field.items():
            reading = facts.counts_of(field)
            blocks.append(presence(reading.counts[:, columns]))
            names.extend((field, term) for term in reading.terms.take(columns).to_pylist())
        return cls(hstack(blocks, format="csr"), names)


def frequent_words(counts: Sparse) -> Ints:
    """The thesis's vocabulary (section 3.2.3), in proportion to the number of pages."""
    pages, width = counts.shape
    occurrences = np.bincount(counts.indices, counts.data, width)
    spread = np.bincount(counts.indices, minlength=width)
    least = max(2, min(_OCCURRENCES_PER_PAGE * pages, counts.sum() / 4000))
    words = np.flatnonzero((occurrences >= least) & (spread > 1) & (spread <= most_pages(pages)))
    return np.sort(words[np.argsort(-spread[words], kind="stable")[:_MOST_WORDS]])


def most_pages(pages: int) -> float:
    """On a small corpus, one class's own words are easily on a third of the pages."""
    return max(_MOST_PAGES_SHARE * pages, min(0.7 * pages, 200))


def link_step(variable: str, other: str, *, incoming: bool, negated: bool = False) -> LinkTo:
    ends = (other, variable) if incoming else (variable, other)
    return LinkTo(*ends, negated=negated)


def next_variable(body: Body) -> str:
    taken = page_variables(body)
    return next(name for name in page_names() if name not in taken)


class CandidateCounter:
    """Candidates for clauses about pages. `most_variables` bounds the chains of links."""

    def __init__(self, facts: Facts, tests: Tests, most_variables: int, *, negations: bool = True):
        self.facts, self.tests = facts, tests
        self.most_variables, self.negations = most_variables, negations
        self._looking_ahead = tests.matrix
        if most_variables > 1:
            graph = facts.web.graph
            reached = [presence(g.matrix @ tests.matrix) for g in (graph.reversed, graph)]
            self._looking_ahead = hstack([tests.matrix, *reached], format="csr")

    def candidates(self, body: Body, sample: Sample) -> Iterator[Candidates]:
        variables = page_variables(body)
        new = next_variable(body) if len(variables) < self.most_variables else None
        for variable in variables:
            weights = sample.by_row(variable, len(self.facts.web))
            yield self._words(variable, weights, new)
            if self.most_variables > 1:
                yield self._bare_links(variable, weights, new)
        if len(variables) > 1:
            yield self._links_between(body, variables, sample)

    def _words(self, variable: str, weights: Floats, new: str | None) -> Candidates:
        names, width = self.tests.names, len(self.tests.names)
        kept = column_sums(weights, self._looking_ahead if new else self.tests.matrix)
        if self.negations:
            kept = np.hstack([kept, weights.sum(1, keepdims=True) - kept[:, :width]])
        negated_block = 3 if new else 1

        def step(column: int) -> Body:
            block, test = divmod(column, width)
            if new and block in (1, 2):
                return link_step(variable, new, incoming=block == 1), Has(new, *names[test])
            return (Has(variable, *names[test], negated=block == negated_block),)

        links = np.zeros(kept.shape[1], np.int64)
        links[width : negated_block * width] = 1 + (variable != "A")
        return Candidates(kept, step, links)

    def _bare_links(self, variable: str, weights: Floats, new: str | None) -> Candidates:
        graph = self.facts.web.graph
        steps, truths = [], []
        for incoming, degree in ((True, graph.reversed.degree), (False, graph.degree)):
            if new:
                steps.append(link_step(variable, new, incoming=incoming))
                truths.append(degree > 0)
            if self.negations:
                steps.append(link_step(variable, ANY, incoming=incoming, negated=True))
                truths.append(degree == 0)
        kept = weights @ np.array(truths, np.float32).reshape(len(steps), graph.size).T
        return Candidates(kept, lambda column: (steps[column],))

    def _links_between(self, body: Body, variables: list[str], sample: Sample) -> Candidates:
        steps = [LinkTo(*ends) for ends in permutations(variables, 2)]
        steps = [step for step in steps if step not in joins(body)]
        kept = np.array(
            [sample.total(holds_for(self.facts, step, sample.tuples)) for step in steps]
        )
        kept = kept.reshape(len(steps), 2 * sample.groups).T
        if self.negations:
            kept = np.hstack([kept, sample.total()[:, None] - kept])
            steps += [LinkTo(step.source, step.target, negated=True) for step in steps]
        return Candidates(kept, lambda column: (steps[column],))
