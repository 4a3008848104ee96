"""The default hub step on probabilities, which must still be probabilities afterwards.

An average with other pages' scores is less sure than its parts, and favours the large classes.
So the pages that moved are sharpened and tilted, until each site is as sure as it was before,
and has as much of each class.
"""

import numpy as np

from hypertools.arrays.numeric import Bools, Floats
from hypertools.hubs.neighbour_mean import neighbour_mean
from hypertools.rules.calibration import softmax, with_rest
from hypertools.store.web import Web

_ROUNDS = 25
_SHARPENING_RANGE = (-0.5, 5)
_LARGEST_STEP = 0.5
_TINY = 1e-15


def refine_probabilities(web: Web, score: Floats, scored: Bools, strength: float) -> Floats:
    """`score` has shape (pages, classes), for classes that compete: a row's sum is at most 1."""
    before = np.maximum(with_rest(score), 0)
    # Averaging square roots lets a sure page resist a list of another class.
    averaged = neighbour_mean(web, np.sqrt(before), scored, strength)
    logits = 2 * np.log(np.maximum(averaged.score, _TINY))
    moved, present = averaged.reliance[:, None], scored[:, None]
    class_sizes = web.site_sums(present * before) + _TINY  # shape (sites, classes + 1)
    sureness = web.site_sums(present * np.square(before)).sum(1)
    sharpening, tilt = np.zeros(len(sureness)), np.zeros(class_sizes.shape)
    for _ in range(_ROUNDS):
        after = softmax(logits + moved * (sharpening[web.site, None] * logits + tilt[web.site]))
        tilt += np.log(class_sizes / (web.site_sums(present * after) + _TINY)).clip(-1, 1)
        # A Newton step on the site's sum of squared probabilities.
        squares = present * np.square(after)
        centred = logits - (after * logits).sum(1, keepdims=True)
        slope = web.site_sums(2 * moved * squares * centred).sum(1)
        step = (sureness - web.site_sums(squares).sum(1)) / np.maximum(slope, 1e-9)
        sharpening = (sharpening + step.clip(-_LARGEST_STEP, _LARGEST_STEP)).clip(
            *_SHARPENING_RANGE
        )
    return np.where(moved > 0, after[:, :-1], score)
