"""The folds of a cross-validation: of whole sites or, where there is only one, of its pages."""

import logging
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from hypertools.errors import DataError, UsageError
from hypertools.learn.learning import Study
from hypertools.learn.training import dealt_folds
from hypertools.store.arrays import Bools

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


def make_folds(study: Study, folds: int | None, leave_out: int | None) -> list[Fold]:
    names = study.web.site_names
    if folds is not None and leave_out is not None:
        raise UsageError("--folds and --leave-out are two ways to make the folds; give one")
    if folds is not None and not 2 <= folds <= MOST_FOLDS:
        raise UsageError(f"--folds {folds}: must be from 2 to {MOST_FOLDS:,}")
    if leave_out is not None or (len(names) == 1 and study.relations):
        return _every_set_of_sites(study, 1 if leave_out is None else leave_out)
    if len(names) == 1:
        return _folds_of_pages(study, folds or DEFAULT_FOLDS)
    folds = folds or (DEFAULT_FOLDS if len(names) > _MOST_SITES_LEFT_OUT_SINGLY else len(names))
    if folds >= len(names):
        return _every_set_of_sites(study, 1)
    fold_of_site = np.arange(len(names)) % folds  # sites are in the order of their names
    return [Fold(f"fold-{n + 1}", fold_of_site == n) for n in range(folds)]


def _every_set_of_sites(study: Study, size: int) -> list[Fold]:
    names = study.web.site_names
    if not 0 < size < len(names):
        raise DataError(
            f"{study.labels_name}: has labels on {len(names)} of the sites, and leaving {size} out"
            " needs at least one more; label another site, or check --site-by of ingest"
        )
    if comb(len(names), size) > MOST_FOLDS:
        raise UsageError(
            f"--leave-out {size} of {len(names):,} sites is over the limit of {MOST_FOLDS:,} folds;"
            " use --folds"
        )
    return [
        Fold("+".join(names[n] for n in sites), np.isin(np.arange(len(names)), sites))
        for sites in combinations(range(len(names)), size)
    ]


def _folds_of_pages(study: Study, folds: int) -> list[Fold]:
    web, labels = study.web, study.labels
    if (labels.positive.sum(0) > 1).sum() < 2 and labels.positive[labels.known].any(1).all():
        raise DataError(
            f"{study.labels_name}: folds of pages need two classes with two or more labels each"
        )
    folds = min(folds, int(labels.known.sum()))
    log.info(
        "only %s has labels, so the folds are of its pages; expect less on other sites",
        web.site_names[0],
    )
    # Unlabelled pages are dealt last, so that every page is scored once.
    kind = np.where(labels.known, labels.positive.argmax(1), len(labels.classes))
    fold = dealt_folds(web, np.ones(len(web), bool), kind, folds)
    return [Fold(f"fold-{n + 1}", np.ones(1, bool), fold == n) for n in range(folds)]
