"""Naive Bayes (thesis, section 2.2.3): its arithmetic, and the method that uses it alone."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import hstack

from hypertools.learn.counter import column_sums
from hypertools.learn.training import Training
from hypertools.rules.counts import Sparse, content_counts, presence
from hypertools.rules.model import Model, join_weights, rounded, weight_rows
from hypertools.rules.places import REPRESENTATIONS, place
from hypertools.store.arrays import Array, Floats, Ints, strings

WEIGHT_DIGITS = 5


def log_odds(occurrences: Array, smoothed_totals: Array) -> Floats:
    """Each word's evidence, by Laplace's estimate, from its positive and negative counts."""
    logs = np.log((occurrences.astype(np.float64) + 1) / smoothed_totals[:, None])
    return rounded(logs[0] - logs[1], WEIGHT_DIGITS)


def mutual_information(having: Array, pages: Array) -> Floats:
    """Between having each word and being positive, times the number of pages.

    `having` counts the positive and the negative pages with each word, and `pages` all of them.
    """
    having, (positive, negative) = having.astype(np.intp, copy=False), pages.astype(np.intp)
    counts = np.arange(positive + negative + 1)
    x_log_x = counts * np.log(np.maximum(counts, 1))

    def split(total: int, with_word: Ints) -> Floats:
        table = x_log_x[: total + 1] + x_log_x[total::-1] - x_log_x[total]
        terms: Floats = table.take(with_word)
        return terms

    information = split(positive, having[0]) + split(negative, having[1])
    information -= split(positive + negative, having[0] + having[1])
    np.round(information, 8, out=information)
    return information


def best_words(merit: Array, candidates: Array, count: int | None) -> Ints:
    """The `count` candidates of most merit, in their own order. Ties go to the first."""
    words = np.flatnonzero(candidates)
    if count is not None and count < len(words):
        words = words[merit[words] >= np.partition(merit[words], -count)[-count]]
        words = np.sort(words[np.argsort(-merit[words], kind="stable")[:count]])
    return words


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
    present = presence(bags.counts)
    tables, numbers = [], {}
    for target, name in zip(training.targets, training.names):
        positive = labels.positive[labels.known, target]
        sides = np.stack([positive, ~positive]).astype(np.float32)
        having, occurrences = column_sums(sides, present), column_sums(sides, bags.counts)
        pages = sides.sum(1)
        merit = mutual_information(having, pages)
        words = best_words(merit, having.sum(0) > 0, training.options.features)
        occurrences = occurrences[:, words]
        weights = log_odds(occurrences, occurrences.sum(1, dtype=np.float64) + len(words))
        order = np.argsort(-weights, kind="stable")
        tables.append(bags.rows(name, words[order], weights[order]))
        prior = np.log(np.maximum(pages.astype(np.float64), 0.5))
        numbers["bias", name] = float(rounded(prior[0] - prior[1], WEIGHT_DIGITS))
    return Model({}, training.names, numbers=numbers, weights=join_weights(tables))
