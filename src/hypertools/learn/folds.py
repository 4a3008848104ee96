"""Dealing sites or pages into folds, so that the folds are alike."""

import numpy as np

from hypertools.arrays.numeric import Bools, Ints, run_starts
from hypertools.store.web import Web


def deal_sites(sizes: Ints, folds: int) -> Ints:
    """A fold for each site: the largest first, and otherwise in the order of their names."""
    fold: Ints = np.argsort(np.argsort(-sizes, kind="stable")) % folds
    return fold


def deal_pages(web: Web, known: Bools, label: Ints, folds: int) -> Ints:
    """A fold for each known page, and -1 for the others.

    Each label's pages are dealt out in turn, so that every fold has its share of the rare ones.
    """
    fold, pages = np.full(len(web), -1), np.flatnonzero(known)
    pages = pages[np.lexsort((web.key[pages], label[pages]))]
    # Two crawls of one page stay together.
    fold[pages] = (np.cumsum(run_starts(web.key[pages])) - 1) % folds
    return fold
