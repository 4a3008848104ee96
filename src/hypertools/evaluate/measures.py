"""Precision, recall, F1 and average precision. Pages with equal scores are accepted together."""

from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats, run_starts


@dataclass(frozen=True)
class Curve:
    """The precision and recall of accepting every score from each threshold up."""

    threshold: Floats
    precision: Floats
    recall: Floats

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    def precision_at(self, recalls: Array) -> Floats:
        """At the first threshold that reaches each recall, or 0 where none does."""
        return np.append(self.precision, 0)[np.searchsorted(self.recall, recalls - 1e-12)]


def curve(score: Array, positive: Bools, positives: int | None = None) -> Curve:
    """`positives` also counts those that were never scored, and so are never found."""
    order = np.argsort(-score, kind="stable")
    last = np.flatnonzero(np.roll(run_starts(score[order]), -1))
    found = np.cumsum(positive[order])[last]
    total = int(positive.sum()) if positives is None else positives
    return Curve(score[order][last], found / (last + 1), found / max(total, 1))


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@dataclass(frozen=True)
class Counts:
    """`correct` of the `predicted` examples are among the `positives`."""

    positives: int
    predicted: int
    correct: int

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.positives + other.positives,
            self.predicted + other.predicted,
            self.correct + other.correct,
        )

    @property
    def precision(self) -> float:
        return ratio(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return ratio(self.correct, self.positives)

    @property
    def f1(self) -> float:
        return ratio(2 * self.correct, self.positives + self.predicted)


NO_COUNTS = Counts(0, 0, 0)
