"""A further system's classes beside those of the first."""

from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Ints, find_first
from hypertools.evaluate.multiclass import NONE
from hypertools.report.pages import Pages
from hypertools.tables.names import find_name


@dataclass(frozen=True)
class Rival:
    name: str
    classes: list[str]  # the first system's, then its own further ones, and last NONE
    decided: Ints  # for each page of the first system, or -1 if this one did not score it
    shared: int
    differs: int
    elsewhere: int  # its pages that the first system did not score
    agreement: list[tuple[str, int, int, int]]  # a class's pages in both, the first, and this one

    @classmethod
    def of(cls, own: Pages, first: Pages) -> "Rival":
        further = [name for name in own.classes if find_name(first.classes, name) is None]
        classes = [*first.classes, *further, NONE]
        number = np.array([*(find_name(classes, name) for name in own.classes), len(classes) - 1])
        row = find_first(own.addresses.keys, first.addresses.keys)
        decided = np.where(row >= 0, number[own.decided[row]], -1)
        ours, theirs = decided[row >= 0], first.decided[row >= 0] % len(classes)
        differs = ours != theirs
        counts = (
            np.bincount(chosen, minlength=len(classes)).tolist()
            for chosen in (ours[~differs], theirs[differs], ours[differs])
        )
        elsewhere = int((find_first(first.addresses.keys, own.addresses.keys) < 0).sum())
        agreement = [*zip(classes, *counts)]
        return cls(own.name, classes, decided, len(ours), int(differs.sum()), elsewhere, agreement)
