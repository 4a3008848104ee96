"""Invented predicates: small Naive Bayes classifiers that clauses use as tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from hypertools.arrays.numeric import Bools, Floats, Ints, distinct
from hypertools.learn.clauses.candidates import site_groups
from hypertools.learn.word_selection import WordChooser
from hypertools.rules.clauses import Bayes, Clause, Literal
from hypertools.rules.facts import Facts, Odds
from hypertools.rules.model import Model, join_weights, weight_rows
from hypertools.store.web import Web

# A clause that is less confident than this ranks pages, but predicts none.
PREDICTS_FROM = 0.5
_FOLDS_IN_ONE_SITE = 3


def held_out_folds(web: Web, positive: Bools) -> Ints:
    """A fold for each page: whole sites, where several have positive pages."""
    fold, groups = site_groups(web, np.flatnonzero(positive))
    return fold if groups > 1 else (web.key % _FOLDS_IN_ONE_SITE).astype(np.int64)


@dataclass(frozen=True)
class Predicate:
    """`odds` is what the learner believes of each training page."""

    field: str
    terms: pa.Array
    weights: Floats
    odds: Odds


class Collection:
    """One field of the training pages, from which predicates are invented."""

    def __init__(
        self, facts: Facts, field: str, *, held_out: bool = True, among_all: bool = True
    ) -> None:
        reading = facts.counts_of(field)
        spread = np.bincount(reading.counts.indices, minlength=len(reading.terms))
        # A word on one or two pages cannot show its worth on pages that were held out.
        columns = np.flatnonzero(spread >= (3 if held_out else 1))
        self.field, self.terms = field, reading.terms.take(columns)
        counts = reading.counts[:, columns]
        self.chooser, self.by_term = WordChooser(counts, among_all=among_all), counts.tocsc()

    def invent(
        self, positive: Bools, negative: Bools, size: int, fold: Ints | None = None
    ) -> Predicate:
        """Tell two sets of pages apart by `size` words. A page in both counts as positive.

        With `fold`, each page is judged by a classifier that never saw the pages of its fold.
        """
        whole, *held_out = self.chooser.choose(positive, negative, size, fold)
        classifiers = held_out or [whole]
        folds = len(classifiers)
        used = distinct(np.concatenate([chosen for chosen, _ in classifiers]))
        table = np.zeros((len(used), folds, 2))
        for number, (chosen, evidence) in enumerate(classifiers):
            table[np.searchsorted(used, chosen), number] = np.stack(
                [evidence, np.ones(len(chosen))], 1
            )
        sums = (self.by_term[:, used] @ table.reshape(len(used), 2 * folds)).reshape(-1, folds, 2)
        own = sums[np.arange(len(sums)), 0 if fold is None else fold]
        odds = Odds(np.round(own[:, 0], 6), own[:, 1] > 0)
        return Predicate(self.field, self.terms.take(whole[0]), whole[1], odds)


class Inventions:
    """The predicates that clauses have tried so far, under provisional names."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.by_name: dict[str, Predicate] = {}

    def add(self, predicate: Predicate) -> str:
        name = str(len(self.by_name))
        self.by_name[name] = predicate
        self.facts.odds_by_name[name] = predicate.odds
        return name

    def model(self, targets: Sequence[str], clauses: Sequence[Clause]) -> Model:
        """A model with the predicates that its clauses use, each one's strongest words first."""
        names: dict[str, str] = {}

        def named(literal: Literal) -> Literal:
            if not isinstance(literal, Bayes):
                return literal
            final = (names.setdefault(p, f"words_{len(names) + 1}") for p in literal.predicates)
            return replace(literal, predicates=tuple(final))

        clauses = [replace(clause, body=tuple(map(named, clause.body))) for clause in clauses]
        tables = []
        for provisional, name in names.items():
            predicate = self.by_name[provisional]
            order = np.argsort(-predicate.weights, kind="stable")
            terms, weights = predicate.terms.take(order), predicate.weights[order]
            tables.append(weight_rows(name, "page", predicate.field, terms, weights))
        numbers = {("threshold", target): PREDICTS_FROM for target in targets}
        return Model({}, targets, clauses, numbers=numbers, weights=join_weights(tables))
