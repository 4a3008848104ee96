"""What every learner of classes is given."""

from dataclasses import dataclass

import numpy as np

from hypertools.learn.options import LearnOptions
from hypertools.store.arrays import Bools, Ints
from hypertools.store.labels import Labelled
from hypertools.store.web import Web


@dataclass(frozen=True)
class Training:
    """The training sites and nothing else. `targets` are the classes to learn, by number."""

    web: Web
    labels: Labelled
    targets: list[int]
    views: list[str]
    options: LearnOptions

    @property
    def names(self) -> list[str]:
        return [self.labels.classes[target] for target in self.targets]

    @property
    def word_views(self) -> list[str]:
        return [view for view in self.views if view != "links"]


def dealt_folds(web: Web, known: Bools, kind: Ints, folds: int) -> Ints:
    """A fold for each known page, and -1 for the others.

    Each kind is dealt out in turn, so that every fold has its share of the rare ones.
    """
    fold, pages = np.full(len(web), -1), np.flatnonzero(known)
    fold[pages[np.lexsort((web.key[pages], kind[pages]))]] = np.arange(len(pages)) % folds
    return fold
