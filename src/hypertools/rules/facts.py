"""The truth of literals about one page or one link, for all of a web at once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from hypertools.arrays.arrow import find_strings, strings, to_numpy
from hypertools.arrays.numeric import Bools, Floats
from hypertools.arrays.sparse import Sparse
from hypertools.features.fields import FIELDS
from hypertools.features.stem_counts import content_counts
from hypertools.features.traits import link_traits, page_traits
from hypertools.rules.clauses import ANY, Bayes, Has, IsA, LinkTo
from hypertools.rules.model import WEIGHTS
from hypertools.store.web import Web
from hypertools.tables.names import name_key

# Below this probability, a page is not tried as a member of a class.
LEAST_MEMBERSHIP = 0.05


@dataclass(frozen=True)
class FieldCounts:
    """`counts` has a row for each page or link, and a column for each of `terms`."""

    counts: Sparse
    terms: pa.Array


@dataclass(frozen=True)
class Odds:
    """An invented predicate's log-odds for each page, and whether it knows any of its words."""

    value: Floats
    known: Bools


class Facts:
    """`membership` gives, by the `name_key` of a class, each page's probability of having it."""

    def __init__(
        self,
        web: Web,
        weights: pa.Table | None = None,
        membership: Mapping[str, Floats] | None = None,
    ) -> None:
        self.web = web
        self.weights = WEIGHTS.empty_table() if weights is None else weights
        self.membership = membership or {}
        self.odds_by_name: dict[str, Odds] = {}
        self._readings: dict[str, FieldCounts] = {}
        self._truths: dict[object, Bools] = {}

    def counts_of(self, field: str) -> FieldCounts:
        if field not in self._readings:
            self._readings[field] = self._read(field)
        return self._readings[field]

    def _read(self, field: str) -> FieldCounts:
        web = self.web
        if field == "identity":  # lets the learner of hub patterns name a page as if it were a word
            ones = np.ones(len(web), np.float32), np.arange(len(web)), np.arange(len(web) + 1)
            return FieldCounts(csr_array(ones), pa.array(np.arange(len(web))).cast(pa.string()))
        if field in ("trait", "link_trait"):
            traits = page_traits(web) if field == "trait" else link_traits(web)
            return FieldCounts(
                csr_array(np.stack([*traits.values()], 1), dtype=np.float32), strings([*traits])
            )
        if field in FIELDS and FIELDS[field].view:
            return FieldCounts(*FIELDS[field].counts(web))
        return FieldCounts(content_counts(web, field), web.vocabulary.stems)

    def holds(self, literal: Has | IsA | Bayes | LinkTo) -> Bools:
        """Where a literal with a single variable is true."""
        if isinstance(literal, LinkTo):
            graph = self.web.graph.reversed if literal.source == ANY else self.web.graph
            true: Bools = graph.degree > 0
        elif isinstance(literal, Bayes):
            odds = self.odds(literal.predicates[0])
            true = odds.known & (odds.value > literal.threshold)
        else:
            key = replace(literal, variable=ANY, negated=False)
            if key not in self._truths:
                self._truths[key] = (
                    self._has(literal) if isinstance(literal, Has) else self._is_a(literal)
                )
            true = self._truths[key]
        return ~true if literal.negated else true

    def _has(self, literal: Has) -> Bools:
        reading = self.counts_of(literal.field)
        by_term = self.web.remember(("by term", literal.field), reading.counts.tocsc)
        true = np.zeros(by_term.shape[0], bool)
        for term in filter(None, (literal.term, literal.as_word)):
            if (column := pc.index(reading.terms, term).as_py()) >= 0:
                true[by_term.indices[by_term.indptr[column] : by_term.indptr[column + 1]]] = True
        return true

    def _is_a(self, literal: IsA) -> Bools:
        return self.probability(literal.classes) >= LEAST_MEMBERSHIP

    def probability(self, classes: tuple[str, ...]) -> Floats:
        """That each page has one of the classes."""
        found = [self.membership[name_key(c)] for c in classes if name_key(c) in self.membership]
        total: Floats = np.minimum(np.sum([np.zeros(len(self.web)), *found], axis=0), 1)
        return total

    def odds(self, predicate: str) -> Odds:
        if predicate not in self.odds_by_name:
            rows = self.weights.filter(pc.equal(self.weights["owner"], predicate))
            sums = np.zeros((len(self.web), 2))
            for field in rows["view"].unique().to_pylist():
                reading, here = self.counts_of(field), rows.filter(pc.equal(rows["view"], field))
                column = find_strings(here["term"].combine_chunks(), reading.terms)
                present = np.flatnonzero(column >= 0)
                weights = to_numpy(here["weight"])[column[present]]
                by_term = self.web.remember(("by term", field), reading.counts.tocsc)
                sums += by_term[:, present] @ np.stack([weights, np.ones(len(present))], 1)
            self.odds_by_name[predicate] = Odds(np.round(sums[:, 0], 6), sums[:, 1] > 0)
        return self.odds_by_name[predicate]
