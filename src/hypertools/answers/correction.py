"""Correcting a site's probabilities by a few answers: Gaussian-process regression on the errors."""

from dataclasses import dataclass

import numpy as np

from hypertools.answers.likeness import Likeness
from hypertools.arrays.numeric import Array, Bools, Floats, Ints, best_among

# The variance of an answer's own error, as a share of its page's squared doubt plus a little.
_NOISE, _LEAST_NOISE = 0.014, 0.084
# The model knows nothing of a class that it lacks, so there every page has this much doubt.
_NEW_CLASS_DOUBT, _NEW_CLASS_GAIN = 1.2, 1.1
# A page whose error the answers fully explain has its probabilities raised to 1 + this power.
_SHARPENING = 1.25
# The answers that one solve uses: at most, at least, and as many as this many entries pay for.
_MOST_ANSWERS, _LEAST_ANSWERS, _ENTRIES = 400, 40, 2_000_000_000
_CELLS_AT_ONCE = 1 << 21


def noise(doubt: Array | float) -> Floats:
    return np.asarray(_NOISE * (np.square(doubt) + _LEAST_NOISE))


@dataclass(frozen=True)
class Belief:
    """A model's probabilities for some pages, as answers can correct them.

    `chances` has shape (pages, classes + 1). The last column is "none of these".
    """

    likeness: Likeness
    chances: Floats
    is_new: Bools  # for each column, whether the model lacks the class
    exclusive: bool = True


class Correction:
    """`positive` has shape (pages, classes), and is true for the labels of the answered pages."""

    def __init__(self, belief: Belief, positive: Bools) -> None:
        self._belief, likeness = belief, belief.likeness
        self.pages = representatives(belief, positive)
        labels = positive[self.pages].astype(np.float64)
        if belief.exclusive:
            labels /= labels.sum(1, keepdims=True)
        self._labels = np.pad(labels, ((0, 0), (0, 1)))
        self._new = np.flatnonzero(belief.is_new & self._labels.any(0))
        fixed, scaled = likeness.between(self.pages, self.pages)
        doubt = likeness.doubt[self.pages].astype(np.float64)
        self.inverse = np.linalg.inv(
            fixed + np.outer(doubt, doubt) * scaled + np.diag(noise(doubt))
        )
        self._dual = self.inverse @ (self._labels - belief.chances[self.pages])
        of_new = fixed + _NEW_CLASS_DOUBT**2 * scaled + noise(_NEW_CLASS_DOUBT) * np.eye(len(doubt))
        self._new_dual = _NEW_CLASS_GAIN * np.linalg.solve(of_new, self._labels[:, self._new])

    def apply(self, pages: Ints) -> tuple[Floats, Ints]:
        """Some pages' corrected probabilities, and the likest answer that has their best class."""
        parts = np.array_split(pages, 1 + len(pages) * len(self.pages) // _CELLS_AT_ONCE)
        chances, likest = zip(*map(self._apply, parts))
        return np.concatenate(chances), np.concatenate(likest)

    def _apply(self, pages: Ints) -> tuple[Floats, Ints]:
        belief, doubt = self._belief, self._belief.likeness.doubt
        fixed, scaled = belief.likeness.between(pages, self.pages)
        covariance = fixed + doubt[pages, None] * doubt[self.pages] * scaled
        chances = np.maximum(belief.chances[pages] + covariance @ self._dual, 0) * ~belief.is_new
        new = np.clip((fixed + _NEW_CLASS_DOUBT**2 * scaled) @ self._new_dual, 0, 1)
        explained = ((covariance @ self.inverse) * covariance).sum(1) / belief.likeness.variance[
            pages
        ]
        power = 1 + _SHARPENING * explained.clip(0, 1)[:, None]
        if belief.exclusive:
            left = np.maximum(1 - new.sum(1, keepdims=True), 0)
            chances *= left / np.maximum(chances.sum(1, keepdims=True), 1e-9)
            chances[:, self._new] = new
            chances **= power
            chances /= np.maximum(chances.sum(1, keepdims=True), 1e-300)
        else:
            chances[:, self._new] = new
            chances = chances.clip(0, 1)
            chances = chances**power / (chances**power + (1 - chances) ** power)
        agrees = self._labels[:, chances[:, :-1].argmax(1)].T > 0
        likest = best_among(covariance / np.sqrt(belief.likeness.variance[self.pages]), agrees)
        return chances, np.append(self.pages, [-1])[likest]


def representatives(belief: Belief, positive: Bools) -> Ints:
    """A pattern can label thousands of pages. Take them in turns from each group and label."""
    if not len(pages := np.flatnonzero(positive.any(1))):
        return pages
    most = int(np.clip(_ENTRIES // belief.likeness.entries, _LEAST_ANSWERS, _MOST_ANSWERS))
    label = positive[pages].argmax(1)
    error = 1 - belief.chances[pages, label]
    cell = belief.likeness.group[pages].astype(np.int64) * positive.shape[1] + label
    order = np.lexsort((-error, cell))
    turn = np.empty(len(pages), np.int64)
    turn[order] = np.arange(len(pages)) - np.searchsorted(cell[order], cell[order])
    return np.sort(pages[np.lexsort((-error, turn))[:most]])
