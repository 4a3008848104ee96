"""Naive Bayes (thesis, section 2.2.3) as a method of its own."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import hstack

from hypertools.learn.choosing import WEIGHT_DIGITS, WordChooser
from hypertools.learn.training import Training
from hypertools.rules.counts import Sparse, content_counts
from hypertools.rules.model import Model, join_weights, rounded, weight_rows
from hypertools.rules.places import REPRESENTATIONS, place
from hypertools.store.arrays import Array, strings


@dataclass(frozen=True)
class Bags:
    """The labelled pages as bags of words, in a section of columns for each place and view."""

    counts: Sparse
    sections: list[tuple[str, str]]
    stems: pa.Array

    @classmethod
    def of(cls, training: Training) -> "Bags":
        web, pages = training.web, np.flatnonzero(training.labels.known)
        places = REPRESENTATIONS[training.options.representation]
        sections = [(name, view) for name in places for view in training.word_views]
        blocks = [place(web, p).read(pages, content_counts(web, v)) for p, v in sections]
        return cls(hstack(blocks, format="csr"), sections, web.vocabulary.stems)

    def rows(self, owner: str | pa.Array, columns: Array, weights: Array) -> pa.Table:
        section, stem = np.divmod(columns, max(len(self.stems), 1))
        places, views = (strings(names).take(section) for names in zip(*self.sections))
        return weight_rows(owner, places, views, self.stems.take(stem), weights)


def learn(training: Training) -> Model:
    bags, labels = Bags.of(training), training.labels
    chooser = WordChooser(bags.counts, among_all=False)
    tables, numbers = [], {}
    for target, name in zip(training.targets, training.names):
        positive = labels.positive[labels.known, target]
        [(words, weights)] = chooser.choose(positive, ~positive, training.options.features)
        order = np.argsort(-weights, kind="stable")
        tables.append(bags.rows(name, words[order], weights[order]))
        prior = np.log(np.maximum([positive.sum(), (~positive).sum()], 0.5))
        numbers["bias", name] = float(rounded(prior[0] - prior[1], WEIGHT_DIGITS))
    return Model({}, training.names, numbers=numbers, weights=join_weights(tables))
