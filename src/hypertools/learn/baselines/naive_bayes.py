"""Naive Bayes (thesis, section 2.2.3) as a method of its own."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import hstack

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Array, Bools, Floats, Ints
from hypertools.arrays.sparse import Sparse, column_sums, presence
from hypertools.features.places import REPRESENTATIONS, place
from hypertools.features.stem_counts import content_counts
from hypertools.learn.training import Training
from hypertools.learn.word_selection import (
    WEIGHT_DIGITS,
    WordChooser,
    best_words,
    mutual_information,
)
from hypertools.rules.model import Model, Setting, join_weights, rounded, weight_rows

_FEW_CLASSES = 10
_BACKGROUND_CLASSES = 5


@dataclass(frozen=True)
class Bags:
    """The labelled pages as bags of words, in a section of columns for each place and field."""

    counts: Sparse
    sections: list[tuple[str, str]]
    stems: pa.Array

    @classmethod
    def of(cls, training: Training) -> "Bags":
        web, pages = training.web, np.flatnonzero(training.labels.known)
        places = REPRESENTATIONS[training.options.representation]
        sections = [(name, field) for name in places for field in training.word_fields]
        blocks = [place(web, p).read(pages, content_counts(web, v)) for p, v in sections]
        return cls(hstack(blocks, format="csr"), sections, web.vocabulary.stems)

    def rows(self, owner: str | pa.Array, columns: Array, weights: Array) -> pa.Table:
        section, stem = np.divmod(columns, max(len(self.stems), 1))
        places, fields = (strings(names).take(section) for names in zip(*self.sections))
        return weight_rows(owner, places, fields, self.stems.take(stem), weights)


def learn_bayes(training: Training) -> Model:
    bags, labels = Bags.of(training), training.labels
    positive = labels.positive[labels.known][:, training.targets]
    chooser, size = WordChooser(bags.counts, among_all=False), training.options.features
    settings: dict[str, Setting] = {}
    if labels.exclusive and positive.any(1).all() and positive.shape[1] > 2:
        settings["posterior"] = "all_classes"
        evidence = _multinomial(bags.counts, positive, size)
        biases = np.log(np.maximum(positive.sum(0), 0.5) / len(positive))
    else:
        # Laplace's estimate flattens a small class far more than the large rest of many classes.
        classes = int(labels.positive.any(0).sum())
        rest_share = 1 / (classes - 1) if classes > _FEW_CLASSES else 1
        evidence = [
            chooser.choose(own, ~own, size, negative_share=rest_share)[0] for own in positive.T
        ]
        biases = np.log(np.maximum(positive.sum(0), 0.5) / np.maximum((~positive).sum(0), 0.5))
    tables = []
    for name, (words, weights) in zip(training.names, evidence):
        order = np.argsort(-weights, kind="stable")
        tables.append(bags.rows(name, words[order], weights[order]))
    numbers = {
        ("bias", n): float(b) for n, b in zip(training.names, rounded(biases, WEIGHT_DIGITS))
    }
    return Model(settings, training.names, numbers=numbers, weights=join_weights(tables))


def _multinomial(counts: Sparse, positive: Bools, size: int | None) -> list[tuple[Ints, Floats]]:
    """Equation 2.4: for each class, words and their log-probabilities less the classes' mean."""
    members = positive.T.astype(np.float32)
    having = column_sums(members, presence(counts))  # shape (classes, words)
    total = np.bincount(counts.indices, minlength=counts.shape[1])
    merits = [
        mutual_information(np.stack([own, total - own]), np.array([pages, len(positive) - pages]))
        for own, pages in zip(having, positive.sum(0))
    ]
    words = best_words(np.max(merits, 0), total > 0, size)
    occurrences = column_sums(members, counts)[:, words].astype(np.float64) + 1
    if len(occurrences) > _FEW_CLASSES:
        # Among many small classes, some class always has a page's common words by chance.
        occurrences += _BACKGROUND_CLASSES * (occurrences.mean(0) - 1)
    logs = np.log(occurrences / occurrences.sum(1, keepdims=True))
    return [(words, weights) for weights in rounded(logs - logs.mean(0), WEIGHT_DIGITS)]
