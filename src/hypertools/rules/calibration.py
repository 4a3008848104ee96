"""From sums of weights to probabilities and decisions, site by site."""

from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats, best_among
from hypertools.rules.model import Model
from hypertools.store.web import Web

# Part of the site's mean is taken from every page: a site's style shifts all its pages alike,
# but so does its mix of classes. A small site's mean is mostly the page itself, and counts less.
_CENTRING = 0.3
_CENTRING_PAGES = 10
# The site's own mix of classes is estimated by EM, starting from the training sites' mix, which
# counts as this many pages.
_MIX_PAGES = 20
_MIX_ROUNDS = 15


def centred(web: Web, sums: Array, model: Model) -> Array:
    share = float(model.settings.get("centring", _CENTRING)) / (web.site_sizes + _CENTRING_PAGES)
    result: Array = sums - (share[:, None] * web.site_sums(sums))[web.site]
    return result


def softmax(logits: Array) -> Floats:
    odds = np.exp(logits - logits.max(1, keepdims=True))
    probabilities: Floats = odds / odds.sum(1, keepdims=True)
    return probabilities


def contests(classes: int, *, exclusive: bool) -> list[list[int]]:
    """The sets of classes that compete for a page."""
    return [list(range(classes))] if exclusive else [[n] for n in range(classes)]


def with_rest(values: Array) -> Array:
    """Add a column for "none of these": rest = 1 - sum, as targets are one-hot."""
    return np.column_stack([values, 1 - values.sum(1)])


def decide(probabilities: Array, *, exclusive: bool) -> Bools:
    """The likeliest class wins, unless "none of these" is likelier still."""
    if not exclusive:
        return probabilities > 0.5
    winner = with_rest(probabilities).argmax(1)
    wins: Bools = winner[:, None] == np.arange(probabilities.shape[1])
    return wins


def with_thresholds(model: Model, score: Array, predicted: Bools) -> Bools:
    """A class with a threshold is predicted exactly from that score up, and before any rival."""
    thresholds = model.thresholds
    reached = score >= thresholds
    decided: Bools = np.where(np.isnan(thresholds), predicted, reached)
    if model.exclusive:
        pages = np.flatnonzero(reached.any(1))
        winner = best_among(score[pages], reached[pages])
        decided[pages] = winner[:, None] == np.arange(score.shape[1])
    return decided


@dataclass(frozen=True)
class Calibration:
    """For each class, log-odds are `slope * sum + offset`.

    With `mix_trust` above 0, they are corrected that far for the site's own mix of classes, which
    is taken to be `share` before the site is seen.
    """

    slope: Floats
    offset: Floats
    exclusive: bool
    has_rest: bool
    share: Floats | None = None
    mix_trust: float = 0

    @classmethod
    def of(cls, model: Model, *, unlinked: bool = False) -> "Calibration":
        """With `unlinked`, the one for pages that are judged without their links."""

        share = model.column("share", 1 / (len(model.targets) + 1))
        has_rest = not model.exclusive or model.settings.get("other_classes") != "none"
        trust = float(model.settings.get("mix_trust", 0))
        slope, offset = model.column("slope", 8), model.column("offset", 0)
        if unlinked:  # these are differences, so that an edit of `offset` holds for every page
            slope = slope + model.column("unlinked_slope", 0)
            offset = offset + model.column("unlinked_offset", 0)
        return cls(slope, offset, model.exclusive, has_rest, share, trust)

    def probabilities(self, web: Web, sums: Floats) -> Floats:
        """`sums` and the result have shape (pages, classes)."""
        result = np.empty(sums.shape)
        for classes in contests(sums.shape[1], exclusive=self.exclusive):
            own, slope, offset = sums[:, classes], self.slope[classes], self.offset[classes]
            if self.has_rest:
                own, slope, offset = (
                    with_rest(own),
                    np.append(slope, slope.mean()),
                    np.append(offset, [0]),
                )
            chances = softmax(slope * own + offset)
            if self.mix_trust and self.share is not None:
                share = self.share[classes]
                share = np.append(share, [max(1 - share.sum(), 1e-6)]) if self.has_rest else share
                chances = self._for_the_sites_mix(web, chances, share / share.sum())
            result[:, classes] = chances[:, : len(classes)]
        return result

    def _for_the_sites_mix(self, web: Web, odds: Floats, assumed: Floats) -> Floats:
        probabilities = odds
        for _ in range(_MIX_ROUNDS):
            counts = web.site_sums(probabilities) + _MIX_PAGES * assumed
            mix = counts / (web.site_sizes[:, None] + _MIX_PAGES)
            probabilities = odds * ((mix / assumed) ** self.mix_trust)[web.site]
            probabilities /= probabilities.sum(1, keepdims=True)
        return probabilities
