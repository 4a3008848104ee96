"""The labels most worth a second look."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Bools, Floats
from hypertools.choices import DEFAULT_SUGGESTIONS
from hypertools.errors import DataError
from hypertools.files.paths import PathLike
from hypertools.learn.folds import deal_pages
from hypertools.learn.learn import fit
from hypertools.learn.options import LearnOptions
from hypertools.learn.training import Training
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.index import Index
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.suggest.suggest import pages_to_label
from hypertools.tables.labels import LabelSource
from hypertools.workers.dispatch import ONE_CORE, Workers

_CHECKING_FOLDS = 4


def _scored_without(training: Training, held: Bools) -> Floats:
    """The scores of some pages, from the labels of the others."""
    scores: Floats = WeightScorer(fit(training.without_labels_of(held))).chances(training.web)[held]
    return scores


def doubtful_labels(
    index: PathLike,
    labels: LabelSource,
    count: int = DEFAULT_SUGGESTIONS,
    *,
    without: Sequence[str] = (),
    sites: Sites = ALL_SITES,
    workers: Workers = ONE_CORE,
) -> pa.Table:
    """Labelled pages that a model, learned without them, confidently gives another class."""
    training = Training.open(Index(index, sites), labels, None, LearnOptions(without=without))
    web, truth = training.web, training.labels
    pages = np.flatnonzero(truth.known)
    if (truth.positive.sum(0) >= 2).sum() < 2:
        raise DataError(
            f"{training.labels_name}: checking needs two classes with two or more labels each"
        )
    positive = truth.positive[:, training.targets]
    folds = deal_pages(web, truth.known, positive.argmax(1), _CHECKING_FOLDS)
    score = np.zeros(positive.shape)
    held_out = [folds == fold for fold in range(_CHECKING_FOLDS)]
    for held, found in zip(
        held_out, workers.map(partial(_scored_without, training), held_out, "learning")
    ):
        score[held] = found
    doubt = (score * ~positive).max(1) - (score * positive).max(1)
    pages = pages[np.argsort(-doubt[pages], kind="stable")][:count]
    pages = pages[doubt[pages] > 0]
    names = [truth.classes[target] for target in training.targets]
    label, guess = (strings(names).take(of[pages].argmax(1)) for of in (positive, score))
    table = pages_to_label(web, pages, label).append_column("guess", guess)
    return table.append_column("chance", pa.array(score[pages].max(1, initial=0).round(3)))
