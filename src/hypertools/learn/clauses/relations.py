"""Relations between pages (Craven, Slattery and Nigam 1998, section 3): Path-MCP and FOIL.

A clause is a path of links between its two pages, narrowed by tests of the path's links and
pages. Pairs are only ever found by following paths.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise, product

import numpy as np

from hypertools.arrays.numeric import Bools, Ints, distinct, find_sorted
from hypertools.arrays.sparse import column_sums
from hypertools.errors import DataError
from hypertools.features.traits import URL_TRAITS
from hypertools.learn.clauses.candidates import Candidates, Sample, Tests, site_groups
from hypertools.learn.clauses.covering import Cover, Search, learn_clauses
from hypertools.learn.training import Training
from hypertools.rules.clauses import (
    Body,
    Clause,
    Differ,
    Has,
    IsA,
    LinkTo,
    Literal,
    all_variables,
    link_variables,
    page_variables,
)
from hypertools.rules.facts import Facts
from hypertools.rules.matcher import Tuples, match
from hypertools.rules.model import Model
from hypertools.store.web import Web
from hypertools.tables.labels import Labelled
from hypertools.tables.membership import certain
from hypertools.tables.relations import Pairs

LONGEST_PATH = 3
# The paper's vocabularies have about 350 words of anchors, and 200 of their surroundings.
_VOCABULARY = {"anchor": 350, "context": 200, "title": 100}
_PATHS_TRIED = 6
_SAMPLED_TUPLES = 100_000
# A path that pages can follow in more ways than this each, between the two types, is no pattern.
_WALKS_PER_PAGE = 300
# A class belongs to an argument's type if this share of the pairs has it there.
_LEAST_TYPE_SHARE = 0.01
_GUARDS = ("many_links_in", "many_links_out")


def path_body(forward: Sequence[bool]) -> Body:
    """A path from A to B, whose links point forward or back."""
    pages = ["A", *"CDE"[: len(forward) - 1], "B"]
    body: list[Literal] = []
    for step, (here, there) in enumerate(pairwise(pages)):
        body.append(LinkTo(*((here, there) if forward[step] else (there, here)), f"L{step + 1}"))
        if step and forward[step - 1] != forward[step]:
            body.append(Has(here, "trait", _GUARDS[forward[step]], negated=True))
    # Neighbours on the path differ already, since no page links to itself.
    body += [Differ(a, b) for n, a in enumerate(pages) for b in pages[n + 2 :]]
    return tuple(body)


@dataclass(frozen=True)
class _Vocabulary:
    links: Tests
    pages: Tests
    classes: Sequence[str]

    @classmethod
    def of(cls, facts: Facts, evidence: Sequence[str], classes: Sequence[str]) -> "_Vocabulary":
        web = facts.web

        def commonest(field: str, rows: Bools | slice) -> Ints:
            counts = facts.counts_of(field).counts[rows]
            spread = np.bincount(counts.indices, minlength=counts.shape[1])
            words = np.argsort(-spread, kind="stable")[: _VOCABULARY[field]]
            return np.sort(words[spread[words] > 1])

        removed = [] if "url" in evidence else [*URL_TRAITS]
        if "title" not in evidence:
            removed.append("names_its_target")
        traits = facts.counts_of("link_trait").terms.to_pylist()
        links: dict[str, Ints] = {
            "link_trait": np.flatnonzero([trait not in removed for trait in traits])
        }
        if "anchors" in evidence:
            links |= {
                field: commonest(field, web.links.target >= 0) for field in ("anchor", "context")
            }
        pages: dict[str, Ints] = {"trait": np.arange(len(facts.counts_of("trait").terms))}
        if "title" in evidence:
            pages["title"] = commonest("title", slice(None))
        return cls(
            Tests.of(facts, links, len(web.links.source)), Tests.of(facts, pages, len(web)), classes
        )


class PairTask:
    """Telling one relation's pairs from the other pairs that fit its types."""

    head: tuple[str, ...] = ("A", "B")

    def __init__(
        self,
        facts: Facts,
        vocabulary: _Vocabulary,
        pairs: Tuples,
        types: tuple[IsA, IsA],
        longest: int,
    ) -> None:
        web = facts.web
        self.facts, self.vocabulary, self.types = facts, vocabulary, types
        self.keys = distinct(self._key(pairs))
        # A site with no pair of this relation was not labelled for it, and has no negatives.
        self.in_play = {"A": np.isin(web.site, web.site[pairs["A"]])}
        self.fits = [facts.holds(literal) & self.in_play["A"] for literal in types]
        self.group, self.groups = site_groups(web, pairs["A"])
        self.paths: dict[Body, Bools] = {}
        for length in range(1, longest + 1):
            nearer = np.logical_or.reduce([np.zeros(len(self.keys), bool), *self.paths.values()])
            for shape in product((True, False), repeat=length):
                if not nearer.all() and self._is_narrow(shape, *self.fits):
                    path = (*types, *path_body(shape))
                    self.paths[path] = self.cover(path).positives & ~nearer
        first, second = (web.site_sums(fits) for fits in self.fits)
        both = int(first @ second - (self.fits[0] & self.fits[1]).sum())
        self.positives = len(self.keys)
        self.negatives = max(both - self.positives, 0) + self._linked_and_fitting_one()

    def _key(self, pairs: Tuples) -> Ints:
        return pairs["A"].astype(np.int64) * len(self.facts.web) + pairs["B"]

    def _is_narrow(self, forward: Sequence[bool], first: Bools, last: Bools) -> bool:
        """Counts the walks by sparse products, without listing them."""
        graph, walks = self.facts.web.graph, first.astype(np.float64)
        widest = 0.0
        for step, ahead in enumerate(forward):
            if step and forward[step - 1] != ahead:
                walks *= self.facts.holds(Has("A", "trait", _GUARDS[ahead], negated=True))
            walks = (graph.reversed if ahead else graph).matrix @ walks
            widest = walks @ last
        return len(forward) == 1 or widest <= _WALKS_PER_PAGE * graph.size

    def _linked_and_fitting_one(self) -> int:
        graph = self.facts.web.graph
        first, second = self.fits
        ends = np.concatenate([graph.keys, graph.reversed.keys])
        source, target = np.divmod(distinct(ends), graph.size)
        return max(int((first[source] != second[target]).sum()), 1)

    def starts(self, uncovered: Bools) -> Sequence[Body]:
        """The most common paths, among the shortest ones that join each uncovered pair."""
        common = {path: int((pairs & uncovered).sum()) for path, pairs in self.paths.items()}
        return sorted(filter(common.get, common), key=lambda path: -common[path])[:_PATHS_TRIED]

    def sample(self, body: Body, uncovered: Bools) -> Sample:
        variables = list(dict.fromkeys([*self.head, *all_variables(body)]))
        tuples = match(self.facts, body, variables, self.in_play, _SAMPLED_TUPLES)
        keys = self._key(tuples)
        pair = find_sorted(self.keys, keys)
        kept = (pair < 0) | uncovered[pair]
        tuples = tuples.take(kept)
        return Sample(tuples, pair[kept] >= 0, keys[kept], self.group[tuples["A"]], self.groups)

    def candidates(self, body: Body, sample: Sample) -> Iterator[Candidates]:
        for variable in link_variables(body):
            yield _word_tests(variable, self.vocabulary.links, sample)
        for variable in page_variables(body)[
            2:
        ]:  # A's and B's own words are their classes' business
            yield _word_tests(variable, self.vocabulary.pages, sample)
        yield self._class_tests(body, sample)

    def _class_tests(self, body: Body, sample: Sample) -> Candidates:
        """Never negated, so that a test can be weighed by its classes' probability."""
        literals = [
            IsA(v, (name,)) for v in page_variables(body)[2:] for name in self.vocabulary.classes
        ]
        for own in self.types:
            subsets = (s for n in (1, len(own.classes) - 1) for s in combinations(own.classes, n))
            literals += [IsA(own.variable, classes) for classes in subsets if classes]
        kept = [sample.total(self.facts.holds(x)[sample.tuples[x.variable]]) for x in literals]
        return Candidates(np.array(kept).T, lambda column: (literals[column],))

    def cover(self, body: Body) -> Cover:
        pair = find_sorted(self.keys, self._key(match(self.facts, body, self.head, self.in_play)))
        positives = np.zeros(len(self.keys), bool)
        positives[pair[pair >= 0]] = True
        return Cover(positives, int((pair < 0).sum()))

    def generalisations(self, body: Body) -> Iterator[Body]:
        """The types and the path always stay."""
        start = max(len(path) for path in self.paths if body[: len(path)] == path)
        for position in range(start, len(body)):
            yield body[:position] + body[position + 1 :]


def _word_tests(variable: str, tests: Tests, sample: Sample) -> Candidates:
    weights = sample.by_row(variable, tests.matrix.shape[0])
    kept = column_sums(weights, tests.matrix)

    def step(column: int) -> Body:
        negated, test = divmod(column, len(tests.names))
        return (Has(variable, *tests.names[test], negated=bool(negated)),)

    return Candidates(np.hstack([kept, weights.sum(1, keepdims=True) - kept]), step)


def _type(variable: str, pages: Ints, labels: Labelled, relation: str) -> IsA:
    """The classes seen at one end of a relation. A page's second label adds nothing to a type."""
    left, classes = labels.positive[pages], []
    while (seen := left.sum(0)).max() >= max(1, _LEAST_TYPE_SHARE * len(pages)):
        classes.append(labels.classes[seen.argmax()])
        left = left[~left[:, seen.argmax()]]
    if not classes:
        side = "source" if variable == "A" else "target"
        raise DataError(f"no {side} page of {relation} has a label; add their classes to --labels")
    return IsA(variable, tuple(sorted(classes)))


def _single_classes(
    web: Web, labels: Labelled, clauses: Sequence[Clause]
) -> dict[tuple[str, str], float]:
    """The types of which each of several training sites has exactly one page."""
    used = {
        x.classes[0]
        for c in clauses
        for x in c.body[:2]
        if isinstance(x, IsA) and len(x.classes) == 1
    }
    per_site = web.site_sums(labels.positive)
    single = (per_site == 1).all(0) & (len(per_site) > 1)
    return {
        ("single", name): 1.0
        for name, is_single in zip(labels.classes, single)
        if is_single and name in used
    }


def learn_relations(training: Training, pairs: Pairs) -> Model:
    web, labels, targets = training.web, training.labels, training.targets
    method, options = training.method, training.options
    facts = Facts(web, membership=certain(labels))
    vocabulary = _Vocabulary.of(facts, training.evidence, labels.classes)
    search = Search(
        heuristic=options.heuristic or ("m-estimate" if method == "path-mcp" else "gain"),
        least_coverage=3,
        # One project or course gives many pairs at once, so one site can prove nothing.
        best_site_discount=1,
        length_penalty=0.04,
        most_steps=4,
        back_ups=0,
        most_clauses=options.max_rules or Search.most_clauses,
    )
    clauses: list[Clause] = []
    for target in targets:
        own, name = pairs.relation == target, pairs.names[target]
        if not own.any():
            continue
        examples = Tuples({"A": pairs.source[own], "B": pairs.target[own]}, np.ones(own.sum()))
        types = _type("A", examples["A"], labels, name), _type("B", examples["B"], labels, name)
        # One literal at a time, FOIL sees a gain only in a link that joins the two pages outright.
        longest = LONGEST_PATH if method == "path-mcp" else 1
        clauses += learn_clauses(
            PairTask(facts, vocabulary, examples, types, longest), name, search
        )
    names = [pairs.names[target] for target in targets]
    singles = _single_classes(web, labels, clauses)
    return Model({"singles_by": "odds"} if singles else {}, names, clauses, numbers=singles)
