"""From sums of weights to probabilities and decisions, site by site."""

from collections.abc import Sequence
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


def centring(web: Web) -> Floats:
    """For each site, the share of its pages' sum that each of its pages gives up."""
    share: Floats = _CENTRING / (web.site_sizes + _CENTRING_PAGES)
    return share


def centred(web: Web, values: Array) -> Array:
    result: Array = (
        values - (centring(web)[:, None] * web.site_sums(values)).astype(values.dtype)[web.site]
    )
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
    """For each class: log-odds are `slope * sum + offset`, if its share of the site is `share`.

    `mix_trust` is how far, from 0 to 1, they are then corrected for the site's own mix of classes.
    """

    slope: Floats
    offset: Floats
    share: Floats
    exclusive: bool
    has_rest: bool
    mix_trust: float = 0

    @classmethod
    def of(cls, model: Model) -> "Calibration":
        def column(name: str, default: float) -> Floats:
            return np.array([model.numbers.get((name, c), default) for c in model.targets])

        share = column("share", 1 / (len(model.targets) + 1))
        has_rest = not model.exclusive or model.settings.get("other_classes") != "none"
        trust = float(model.settings.get("mix_trust", 0))
        return cls(column("slope", 8), column("offset", 0), share, model.exclusive, has_rest, trust)

    def numbers(self, classes: Sequence[str]) -> dict[tuple[str, str], float]:
        columns = {"slope": self.slope, "offset": self.offset, "share": self.share}
        return {
            (name, c): float(v) for name, values in columns.items() for c, v in zip(classes, values)
        }

    def probabilities(self, web: Web, scores: Floats) -> Floats:
        result = np.empty(scores.shape)
        for classes in contests(scores.shape[1], exclusive=self.exclusive):
            own, slope, offset, share = (
                scores[:, classes],
                self.slope[classes],
                self.offset[classes],
                self.share[classes],
            )
            if self.has_rest:
                own, slope, offset = (
                    with_rest(own),
                    np.append(slope, slope.mean()),
                    np.append(offset, 0),
                )
                share = np.append(share, max(1 - share.sum(), 1e-6))
            mixed = self._for_the_sites_mix(web, slope * own + offset, share / share.sum())
            result[:, classes] = mixed[:, : len(classes)]
        return result

    def _for_the_sites_mix(self, web: Web, logits: Floats, assumed: Floats) -> Floats:
        odds = probabilities = softmax(logits)
        for _ in range(_MIX_ROUNDS):
            counts = web.site_sums(probabilities) + _MIX_PAGES * assumed
            mix = counts / (web.site_sizes[:, None] + _MIX_PAGES)
            probabilities = odds * ((mix / assumed) ** self.mix_trust)[web.site]
            probabilities /= probabilities.sum(1, keepdims=True)
        return probabilities
