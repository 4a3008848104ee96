"""The folds of a cross-validation: of whole sites or, where there is only one, of its pages."""

import logging
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from hypertools.arrays.numeric import Bools
from hypertools.errors import DataError, UsageError
from hypertools.learn.folds import deal_pages, deal_sites
from hypertools.learn.training import Training

log = logging.getLogger(__name__)
MOST_FOLDS = 1_000
DEFAULT_FOLDS = 10
_MOST_SITES_LEFT_OUT_SINGLY = 50


@dataclass(frozen=True)
class Fold:
    """What one model is tested on: some `sites` or, if given, only some of their `pages`."""

    name: str
    sites: Bools
    pages: Bools | None = None


def make_folds(training: Training, folds: int | None, leave_out: int | None) -> list[Fold]:
    names, family = sorted({*training.web.site_names}), training.web.family
    if folds is not None and leave_out is not None:
        raise UsageError("--folds and --leave-out are two ways to make the folds; give one")
    if folds is not None and not 2 <= folds <= MOST_FOLDS:
        raise UsageError(f"--folds {folds}: must be from 2 to {MOST_FOLDS:,}")
    if leave_out is not None or (len(names) == 1 and training.relations):
        return _every_set_of_sites(training, 1 if leave_out is None else leave_out)
    if len(names) == 1:
        return _folds_of_pages(training, folds or DEFAULT_FOLDS)
    folds = folds or (DEFAULT_FOLDS if len(names) > _MOST_SITES_LEFT_OUT_SINGLY else len(names))
    if folds >= len(names):
        return _every_set_of_sites(training, 1)
    fold_of_site = deal_sites(np.zeros(len(names), np.int64), folds)
    return [Fold(f"fold-{n + 1}", fold_of_site[family] == n) for n in range(folds)]


def _every_set_of_sites(training: Training, size: int) -> list[Fold]:
    names, family = sorted({*training.web.site_names}), training.web.family
    if not 0 < size < len(names):
        raise DataError(
            f"{training.labels_name}: has labels on {len(names)} of the sites, and leaving"
            f" {size} out needs at least one more; label another site, or check --site-by"
        )
    if comb(len(names), size) > MOST_FOLDS:
        raise UsageError(
            f"--leave-out {size} of {len(names):,} sites is over the limit of"
            f" {MOST_FOLDS:,} folds; use --folds"
        )
    return [
        Fold("+".join(names[n] for n in sites), np.isin(family, sites))
        for sites in combinations(range(len(names)), size)
    ]


def _folds_of_pages(training: Training, folds: int) -> list[Fold]:
    web, labels = training.web, training.labels
    if (labels.positive.sum(0) > 1).sum() < 2 and labels.positive[labels.known].any(1).all():
        raise DataError(
            f"{training.labels_name}: folds of pages need two classes with two or more labels each"
        )
    folds = min(folds, int(labels.known.sum()))
    log.info(
        "only %s has labels, so the folds are of its pages; expect less on other sites",
        web.site_names[0],
    )
    # Unlabelled pages are dealt last, so that every page is scored once.
    kind = np.where(labels.known, labels.positive.argmax(1), len(labels.classes))
    fold = deal_pages(web, np.ones(len(web), bool), kind, folds)
    return [
        Fold(f"fold-{n + 1}", np.ones(len(web.site_names), bool), fold == n) for n in range(folds)
    ]
