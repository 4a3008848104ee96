"""k-nearest neighbours (thesis, section 2.2.3). The model is the training pages themselves."""

import numpy as np

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Bools, Floats
from hypertools.arrays.sparse import Sparse, column_sums, per_entry, presence
from hypertools.features.smart_weights import IDF_OWNER, LABEL_FIELD, vectors
from hypertools.learn.baselines.naive_bayes import Bags
from hypertools.learn.training import Training
from hypertools.learn.word_selection import best_words
from hypertools.rules.model import Model, Setting, join_weights, rounded, weight_rows

# Neighbours bring in most of the vocabulary for every page, and the file holds every page.
_FEATURES_WITH_NEIGHBOURS = 1_000


def chi_squared(present: Sparse, positive: Bools) -> Floats:
    """For each word, its largest chi-squared statistic with any one class."""
    pages = len(positive)
    both = column_sums(positive.T.astype(np.float32), present).astype(np.float64)
    with_word = np.bincount(present.indices, minlength=present.shape[1]).astype(np.float64)
    in_class = positive.sum(0, dtype=np.float64)[:, None]
    spread = with_word * (pages - with_word) * in_class * (pages - in_class)
    statistic: Floats = pages * (pages * both - with_word * in_class) ** 2 / np.maximum(spread, 1)
    largest: Floats = statistic.max(0)
    return largest


def learn_knn(training: Training) -> Model:
    options, labels, bags = training.options, training.labels, Bags.of(training)
    positive = labels.positive[labels.known][:, training.targets]
    present = presence(bags.counts)
    spread = np.bincount(present.indices, minlength=present.shape[1])
    size = options.features or (_FEATURES_WITH_NEIGHBOURS if options.representation > 1 else None)
    words = best_words(chi_squared(present, positive), spread > 0, size)
    idf = (
        np.log2(len(positive) / spread[words])
        if options.weighting[1] == "t"
        else np.ones(len(words))
    )
    idf = rounded(idf, 4)
    examples = vectors(bags.counts[:, words], options.weighting[0], idf)
    examples.sort_indices()

    names = strings([f"example_{number}" for number in range(1, len(positive) + 1)])
    owner = per_entry(examples, np.arange(len(positive)))
    page, target = np.nonzero(positive)
    classes = strings(training.names).take(target)
    rows = join_weights(
        [
            weight_rows(names.take(page), "page", LABEL_FIELD, classes, np.ones(len(page))),
            bags.rows(names.take(owner), words[examples.indices], rounded(examples.data, 4)),
        ]
    ).take(np.argsort(np.concatenate([page, owner]), kind="stable"))
    settings: dict[str, Setting] = {
        "neighbours": options.neighbours,
        "term_weighting": options.weighting[0],
    }
    return Model(
        settings, training.names, weights=join_weights([bags.rows(IDF_OWNER, words, idf), rows])
    )
