"""The one matcher: the bindings of a clause's body. Learning, scoring and explaining share it.

Tests of one variable become masks. A variable that hangs by a single link, and that nobody asks
for, is folded into its neighbour's mask, so most clauses never list a tuple. What remains is
joined link by link, in slices of bounded size, dropping each variable once it has served.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from hypertools.arrays.graph import Graph
from hypertools.arrays.numeric import Array, Bools, Floats, Ints, ranges, run_starts, slices
from hypertools.errors import DataError
from hypertools.rules.clauses import (
    ANY,
    Bayes,
    Body,
    Differ,
    LinkTo,
    Page,
    joins,
    link_variables,
    page_variables,
    variables_of,
)
from hypertools.rules.facts import Facts

_SLICE_TUPLES = 1 << 20
# The limit on the tuples that one clause may list, beyond an allowance for each link of the web.
MOST_TUPLES = 50_000_000
_TUPLES_PER_LINK = 200


class TooManyTuples(DataError):
    """A clause joins far more pages than any useful one does."""


@dataclass(frozen=True)
class Tuples:
    """A page or link number for each variable. A tuple of a sample stands for `weight` tuples."""

    columns: dict[str, Ints]
    weight: Floats

    def __len__(self) -> int:
        return len(self.weight)

    def __getitem__(self, variable: str) -> Ints:
        return self.columns[variable]

    def take(self, rows: Array | slice) -> "Tuples":
        return Tuples(
            {name: pages[rows] for name, pages in self.columns.items()}, self.weight[rows]
        )

    def distinct_on(self, variables: Collection[str]) -> "Tuples":
        if len(variables) == len(self.columns):
            return self
        kept = Tuples({name: self.columns[name] for name in variables}, self.weight)
        return kept.without_repeats()

    def without_repeats(self) -> "Tuples":
        key = np.zeros(len(self), np.int64)
        for pages in self.columns.values():
            if key.max(initial=0) >= 1 << 31:
                key = np.unique(key, return_inverse=True)[1]
            key = key * (int(pages.max(initial=0)) + 1) + pages
        order = np.argsort(key)
        return self.take(order[run_starts(key[order])])


def _concatenate(parts: Sequence[Tuples]) -> Tuples:
    if len(parts) == 1:
        return parts[0]
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0].columns}
    return Tuples(columns, np.concatenate([part.weight for part in parts]))


@dataclass(frozen=True)
class _Edge:
    """A `link_to` as seen from the variable `near`."""

    near: str
    far: str
    graph: Graph
    link: str | None

    def seen_from(self, variable: str) -> "_Edge":
        if variable == self.near:
            return self
        return _Edge(self.far, self.near, self.graph.reversed, self.link)


def match(
    facts: Facts,
    body: Body,
    keep: Sequence[str],
    within: Mapping[str, Bools] | None = None,
    sample: int | None = None,
) -> Tuples:
    """The distinct bindings of the variables in `keep` that make the body true.

    `within` limits variables to some pages. With `sample`, a join that would give more tuples
    than that follows only some of each page's links, evenly spread, and weighs them up.
    """
    return _Query(facts, body, keep, within or {}, sample).solve()


def covered(
    facts: Facts, body: Body, variable: str, within: Mapping[str, Bools] | None = None
) -> Bools:
    """The pages that `variable` can stand for."""
    found = np.zeros(len(facts.web), bool)
    found[match(facts, body, [variable], within)[variable]] = True
    return found


def holds_for(facts: Facts, literal: LinkTo | Differ, tuples: Tuples) -> Bools:
    """Where a literal about two bound pages is true."""
    if isinstance(literal, Differ):
        differ: Bools = tuples[literal.left] != tuples[literal.right]
        return differ
    linked = facts.web.graph.has(tuples[literal.source], tuples[literal.target])
    return ~linked if literal.negated else linked


class _Sum:
    """A `bayes` literal about several pages: a number for each page of each variable."""

    def __init__(self, facts: Facts, literal: Bayes) -> None:
        self.literal = literal
        self.values: dict[str, Floats] = {}
        for variable, predicate in zip(literal.variables, literal.predicates):
            self.add(variable, facts.odds(predicate).value)

    def add(self, variable: str, values: Floats) -> None:
        self.values[variable] = self.values.get(variable, 0) + values

    def holds_for(self, tuples: Tuples) -> Bools:
        total = np.sum([values[tuples[name]] for name, values in self.values.items()], axis=0)
        above: Bools = np.round(total, 6) > self.literal.threshold
        return ~above if self.literal.negated else above


_Test: TypeAlias = LinkTo | Differ | _Sum


def _tested(tests: Iterable[_Test]) -> list[str]:
    return [
        v for test in tests for v in (test.values if isinstance(test, _Sum) else variables_of(test))
    ]


class _Query:
    def __init__(
        self,
        facts: Facts,
        body: Body,
        keep: Sequence[str],
        within: Mapping[str, Bools],
        sample: int | None,
    ) -> None:
        web = facts.web
        self.facts, self.keep, self.sample = facts, keep, sample
        self.allowance = MOST_TUPLES + _TUPLES_PER_LINK * len(web.graph.end)
        self.masks = {name: np.ones(len(web), bool) for name in (*keep[:1], *page_variables(body))}
        self.masks |= {name: np.ones(len(web.links.source), bool) for name in link_variables(body)}
        for name, mask in within.items():
            self.masks[name] &= mask
        self.tests: list[_Test] = []
        links = joins(body)
        for literal in body:
            if isinstance(literal, Page) or (isinstance(literal, LinkTo) and not literal.negated):
                continue
            names = [name for name in variables_of(literal) if name != ANY]
            if isinstance(literal, Differ) or (isinstance(literal, LinkTo) and len(names) > 1):
                self.tests.append(literal)
            elif isinstance(literal, Bayes) and len(names) > 1:
                self.tests.append(_Sum(facts, literal))
            else:
                self.masks[names[0]] &= facts.holds(literal)
        self.edges = [self._edge(link) for link in links if link.source != link.target]
        for link in links:
            if link.source == link.target:  # the index holds no link from a page to itself
                self.masks[link.source][:] = False

    def _edge(self, link: LinkTo) -> _Edge:
        web = self.facts.web
        if link.link is None or (link.link not in self.keep and self.masks[link.link].all()):
            return _Edge(link.source, link.target, web.graph, None)
        graph = web.link_graph.where(self.masks[link.link][web.link_graph.link])
        if link.link in self.keep:
            return _Edge(link.source, link.target, graph, link.link)
        graph = Graph(graph.size, graph.start, graph.end).where(run_starts(graph.keys))
        return _Edge(link.source, link.target, graph, None)

    def solve(self) -> Tuples:
        self._fold_leaves()
        if not self._narrow():
            return Tuples({name: np.zeros(0, np.int64) for name in self.keep}, np.zeros(0))
        first = np.flatnonzero(self.masks[self.keep[0]])
        start = Tuples({self.keep[0]: first}, np.ones(len(first)))
        parts = list(self._join(start, self.edges, self.tests))
        found = _concatenate(parts)
        return found.without_repeats() if len(parts) > 1 and self.sample is None else found

    def _pass_mask(self, edge: _Edge, onto: str) -> None:
        """Keep only those pages of `onto` that have a partner at the edge's other end."""
        graph = edge.graph
        own, partner, other = (
            (graph.start, graph.end, edge.far)
            if onto == edge.near
            else (graph.end, graph.start, edge.near)
        )
        reached = np.zeros(graph.size, bool)
        reached[own[self.masks[other][partner]]] = True
        self.masks[onto] &= reached

    def _fold_leaves(self) -> None:
        # A leaf's part in one sum can be folded too: its best page stands for all of them.
        sums = [test for test in self.tests if isinstance(test, _Sum) and not test.literal.negated][
            :1
        ]
        needed = {*self.keep, *_tested(test for test in self.tests if test not in sums)}
        while True:
            ends = [name for edge in self.edges for name in (edge.near, edge.far)]
            leaves = (
                (edge, leaf, parent)
                for edge in self.edges
                for leaf, parent in ((edge.near, edge.far), (edge.far, edge.near))
                if leaf not in needed and edge.link is None and ends.count(leaf) == 1
            )
            if not (found := next(leaves, None)):
                return
            edge, leaf, parent = found
            self._pass_mask(edge, parent)
            self.edges = [other for other in self.edges if other is not edge]
            if sums and leaf in sums[0].values:
                usable = np.where(self.masks[leaf], sums[0].values.pop(leaf), -np.inf)
                sums[0].add(parent, edge.seen_from(parent).graph.best_of_ends(usable))

    def _narrow(self) -> bool:
        """Drop the pages and links that can be part of no binding. False if nothing is left."""
        for edge in (*self.edges, *reversed(self.edges)):
            self._pass_mask(edge, edge.near)
            self._pass_mask(edge, edge.far)
        for position, edge in enumerate(self.edges):
            graph = edge.graph
            usable = self.masks[edge.near][graph.start] & self.masks[edge.far][graph.end]
            self.edges[position] = _Edge(edge.near, edge.far, graph.where(usable), edge.link)
        return all(mask.any() for mask in self.masks.values())

    def _join(self, tuples: Tuples, edges: list[_Edge], tests: list[_Test]) -> Iterator[Tuples]:
        bound = tuples.columns.keys()
        for test in [test for test in tests if bound >= set(_tested([test]))]:
            true = (
                test.holds_for(tuples)
                if isinstance(test, _Sum)
                else holds_for(self.facts, test, tuples)
            )
            tuples = tuples.take(true)
            tests = [other for other in tests if other is not test]
        for edge in [edge for edge in edges if bound >= {edge.near, edge.far}]:
            tuples = _close(tuples, edge)
            edges = [other for other in edges if other is not edge]
        if self.sample is None or not edges:
            needed = {*self.keep, *_tested(tests), *(v for e in edges for v in (e.near, e.far))}
            tuples = tuples.distinct_on([name for name in tuples.columns if name in needed])
        if not edges:
            yield tuples
            return
        # Where several links lead to the next variable, each tuple takes its narrowest.
        new = next(
            v for e in edges if bound & {e.near, e.far} for v in (e.near, e.far) if v not in bound
        )
        ways = [e for e in edges if new in (e.near, e.far) and bound & {e.near, e.far}]
        facing = [way.seen_from(way.far if way.near == new else way.near) for way in ways]
        widths = np.stack([edge.graph.degree[tuples[edge.near]] for edge in facing])
        narrowest = widths.argmin(0)
        for number, (way, edge) in enumerate(zip(ways, facing)):
            rest = [other for other in edges if other is not way]
            for wider in self._follow(tuples.take(narrowest == number), edge):
                yield from self._join(wider, rest, tests)

    def _follow(self, tuples: Tuples, edge: _Edge) -> Iterator[Tuples]:
        graph, pages = edge.graph, tuples[edge.near]
        degree, first = graph.degree[pages], graph.offsets[pages]
        if self.sample is not None and degree.sum() > self.sample:
            taken = np.minimum(degree, max(1, self.sample // len(tuples)))
            rows = np.repeat(np.arange(len(tuples)), taken)
            stride = degree[rows] / taken[rows]
            # Each tuple starts at another offset, so that no neighbour is always passed over.
            steps = ranges(np.zeros(len(taken), np.int64), taken) + rows * 0.6180339887 % 1
            wider = _extended(tuples, rows, edge, first[rows] + (steps * stride).astype(np.int64))
            yield Tuples(wider.columns, wider.weight * stride)
            return
        self.allowance -= int(degree.sum())
        if self.allowance < 0:
            raise TooManyTuples(
                f"a clause joins more than the limit of {MOST_TUPLES:,} tuples of pages;"
                " narrow the variables that it reaches through pages with many links"
            )
        for part in slices(degree, _SLICE_TUPLES) or [slice(0, 0)]:
            rows = np.repeat(np.arange(part.start, part.stop), degree[part])
            yield _extended(tuples, rows, edge, ranges(first[part], degree[part]))


def _extended(tuples: Tuples, rows: Ints, edge: _Edge, positions: Ints) -> Tuples:
    wider = tuples.take(rows)
    wider.columns[edge.far] = edge.graph.end[positions]
    if edge.link and edge.graph.link is not None:
        wider.columns[edge.link] = edge.graph.link[positions]
    return wider


def _close(tuples: Tuples, edge: _Edge) -> Tuples:
    """Apply a link whose two ends are both bound."""
    graph = edge.graph
    keys = tuples[edge.near] * graph.size + tuples[edge.far]
    first = np.searchsorted(graph.keys, keys)
    found = np.searchsorted(graph.keys, keys, "right") - first
    return _extended(tuples, np.repeat(np.arange(len(tuples)), found), edge, ranges(first, found))
