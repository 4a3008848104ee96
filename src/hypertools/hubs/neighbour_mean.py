"""The default hub step: a page that lists pages of one kind vouches for its other targets.

Each linking page offers the mean score of its other targets. The result lies between a page's own
scores and its offers, so it has the scale of the input, whatever that is.
The cost is a few sparse products over the links.
"""

from typing import NamedTuple

import numpy as np

from hypertools.arrays.numeric import Bools, Floats, slices
from hypertools.store.web import Web

STRENGTH = 0.45
# An offer is shrunk toward the site's mean by this many pages.
_PRIOR_PAGES = 3
# A hub's weight is one over its targets' variance, as a share of the site's, plus this.
_LEAST_VARIANCE = 0.02
# Offers with this much weight in all get half of the full strength.
_HALF_WEIGHT = 0.02
_CELLS_AT_ONCE = 1 << 22


class NeighbourMean(NamedTuple):
    score: Floats  # shape (pages, classes)
    hub_merit: Floats  # shape (pages, classes): how clearly the page lists each class
    reliance: Floats  # shape (pages,): from 0 to 1, how much of the full strength its offers got


def neighbour_mean(web: Web, score: Floats, scored: Bools, strength: float) -> NeighbourMean:
    """Only the `scored` pages count."""
    graph, back = web.graph, web.graph.reversed
    present = scored.astype(np.float64)[:, None]
    pages = np.maximum(web.site_sums(present), 1)[web.site]
    mean = web.site_sums(present * score)[web.site] / pages
    deviation = present * (score - mean)
    squares = np.square(deviation).sum(1)
    variance = web.site_sums(squares)[web.site] / pages[:, 0]

    # A page that the whole site links to is part of a menu, and a page that links to the whole
    # site is a map of it. Neither says anything.
    others = np.maximum(web.site_sizes - 1, 1)[web.site]
    voice = scored * (1 - back.degree / others) / np.sqrt(np.maximum(back.degree, 1))
    selective = 1 - graph.degree / others
    listed, sums, square_sums = (
        graph.matrix @ x for x in (voice, voice[:, None] * deviation, voice * squares)
    )

    offers, weights = np.zeros(score.shape), np.zeros(len(web))
    for part in slices(back.degree * score.shape[1], _CELLS_AT_ONCE):
        edges = slice(back.offsets[part.start], back.offsets[part.stop])
        page, hub = back.start[edges], back.end[edges]
        count = np.maximum(listed[hub] - voice[page], 0)
        size = count + _PRIOR_PAGES
        offer = (sums[hub] - voice[page, None] * deviation[page]) / size[:, None]
        spread = (
            square_sums[hub] - voice[page] * squares[page] + _PRIOR_PAGES * variance[page]
        ) / size
        spread = np.maximum(spread - np.square(offer).sum(1), 0) / np.maximum(
            variance[page], 1e-300
        )
        weight = count / size * selective[hub] * voice[page] / (spread + _LEAST_VARIANCE)
        length = part.stop - part.start
        weights[part] = np.bincount(page - part.start, weight, length)
        for column in range(score.shape[1]):
            offers[part, column] = np.bincount(page - part.start, weight * offer[:, column], length)
    refined = (
        score
        + strength * (offers - weights[:, None] * deviation) / (weights + _HALF_WEIGHT)[:, None]
    )
    merit = (
        selective[:, None]
        * sums
        / np.sqrt((listed + _PRIOR_PAGES) * np.maximum(variance, 1e-300))[:, None]
    )
    return NeighbourMean(refined, merit, (strength > 0) * weights / (weights + _HALF_WEIGHT))
