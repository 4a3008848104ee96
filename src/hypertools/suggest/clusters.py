"""Pages as points, and a few points that stand for many."""

import numpy as np

from hypertools.arrays.numeric import Array, Floats, Ints
from hypertools.learn.weighted.design import Design

_DIMENSIONS = 48
_POWER_ROUNDS = 2
_ROUNDS = 15
# Pages with a cosine above this are as good as copies.
_ALIKE = 0.97
# Each page already picked from a site makes its others seem this much farther from a centre.
_SITE_PENALTY = 0.5


def embed(design: Design) -> Floats:
    """Each page's coordinates along the features' main directions, with length 1."""
    size = len(design.web)
    points = np.random.default_rng(0).standard_normal((size, min(_DIMENSIONS, size)))
    for _ in range(1 + _POWER_ROUNDS):
        basis = np.linalg.qr(points - points.mean(0))[0]
        residuals = np.pad(basis - basis.mean(0), ((0, size), (0, 0)))
        points = design.scores(design.transposed_product(residuals))[:size].astype(np.float64)
    directions, strengths, _ = np.linalg.svd(points - points.mean(0), full_matrices=False)
    points = directions * np.sqrt(strengths)
    unit: Floats = points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)
    return unit


def _centres(points: Array, count: int, random: np.random.Generator) -> Floats:
    """k-means on the sphere, from k-means++ seeds."""
    centres = points[[random.integers(len(points))]]
    nearest = points @ centres[0]
    while len(centres) < count:
        chances = np.maximum(1 - nearest, 1e-12)
        centres = np.vstack(
            [centres, points[random.choice(len(points), p=chances / chances.sum())]]
        )
        nearest = np.maximum(nearest, points @ centres[-1])
    for _ in range(_ROUNDS):
        sums = 1e-9 * centres
        np.add.at(sums, (points @ centres.T).argmax(1), points)
        centres = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30)
    result: Floats = centres
    return result


def representatives(
    points: Floats, site: Ints, candidates: Ints, seen: Ints, count: int, seed: int
) -> Ints:
    """Up to `count` candidates, one for each cluster, the largest cluster's first.

    A page just like one that was `seen`, or picked already, is taken only if nothing else is left.
    """
    count = min(count, len(candidates))
    if not count:
        return candidates
    pool = points[candidates]
    centres = _centres(pool, count, np.random.default_rng(seed))
    sizes = np.bincount((pool @ centres.T).argmax(1), minlength=count)
    cost = np.zeros(len(pool))
    for part in np.array_split(seen, len(seen) // 256 + 1):
        cost[(pool @ points[part].T > _ALIKE).any(1)] = 10
    picked = []
    for centre in centres[np.argsort(-sizes, kind="stable")]:
        picked.append(best := int(np.round(cost - pool @ centre, 6).argmin()))
        cost += 10 * (pool @ pool[best] > _ALIKE)
        cost += _SITE_PENALTY / count * (site[candidates] == site[candidates[best]])
        cost[best] = np.inf
    return candidates[picked]
