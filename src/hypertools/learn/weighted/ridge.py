"""Ridge regression on a design that can only be multiplied by."""

from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats
from hypertools.learn.weighted.design import Design

_MOST_ROUNDS = 30
# The subspace grows until this share of the targets is left unexplained, at the usual penalty.
_TOLERANCE = 0.1
USUAL_PENALTY = 0.7
_CLASSES_AT_ONCE = 16
_REFIT_ROUNDS = 5
_PROBES = 16
_FIRST_CUT = 4_000


@dataclass(frozen=True)
class Problem:
    """Fit `targets` (pages by classes). Pages with no `sample_weight` take no part."""

    design: Design
    targets: Floats
    sample_weight: Floats

    def deviations(self, values: Array) -> Array:
        """Less the weighted mean, which the bias accounts for."""
        result: Array = values - self.sample_weight @ values / self.sample_weight.sum()
        return result

    def bias(self, scores: Array) -> Floats:
        bias: Floats = self.sample_weight @ (self.targets - scores) / self.sample_weight.sum()
        return bias


class RidgePath:
    """Solutions for any penalty, from one block Krylov subspace over the pages.

    All classes share the subspace, so each round helps them all, and a penalty costs only a
    small dense solve.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._pages = np.flatnonzero(problem.sample_weight)
        self._root = np.sqrt(problem.sample_weight[self._pages])[:, None]
        targets = self._root * problem.deviations(problem.targets)[self._pages]
        blocks = np.array_split(targets, -(-targets.shape[1] // _CLASSES_AT_ONCE), axis=1)
        self._spaces = [self._subspace(block) for block in blocks]

    def _on_all_pages(self, values: Array) -> Floats:
        spread = np.zeros((len(self.problem.sample_weight), values.shape[1]), np.float32)
        spread[self._pages] = self._root * values
        return spread

    def _subspace(self, targets: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """A basis, the scores of each of its vectors, and the problem within that basis."""
        design = self.problem.design
        basis = self._root / np.linalg.norm(self._root)  # the bias's direction, to stay clear of
        scores = [np.zeros((len(design.web), 0), np.float32)]
        step = targets
        for _ in range(_MOST_ROUNDS):
            size = np.linalg.norm(step)
            for _ in range(2):  # once is not enough in floating point
                step = step - basis @ (basis.T @ step)
            directions, strengths, _ = np.linalg.svd(step, full_matrices=False)
            directions = directions[:, strengths > 1e-5 * size]
            if not directions.shape[1]:
                break
            basis = np.hstack([basis, directions])
            scores.append(design.scores(design.transposed_product(self._on_all_pages(directions))))
            step = self._root * scores[-1][self._pages]
            pushed = self._root * np.hstack(scores)[self._pages] + USUAL_PENALTY * basis[:, 1:]
            left = targets - pushed @ np.linalg.solve(
                basis[:, 1:].T @ pushed, basis[:, 1:].T @ targets
            )
            left -= basis[:, :1] @ (basis[:, :1].T @ left)
            if (
                np.linalg.norm(left, axis=0) <= _TOLERANCE * np.linalg.norm(targets, axis=0) + 1e-9
            ).all():
                break
        basis, images = basis[:, 1:], np.hstack(scores)
        return basis, images, basis.T @ (self._root * images[self._pages]), basis.T @ targets

    def _solutions(self, penalty: float) -> list[Floats]:
        return [np.linalg.solve(k + penalty * np.eye(len(k)), b) for _, _, k, b in self._spaces]

    def scores(self, penalty: float) -> Floats:
        """Of all pages, with the bias."""
        scores = np.hstack(
            [space[1] @ x for space, x in zip(self._spaces, self._solutions(penalty))]
        )
        return scores + self.problem.bias(scores)

    def weights(self, penalty: float) -> Floats:
        dual = np.hstack([space[0] @ x for space, x in zip(self._spaces, self._solutions(penalty))])
        return self.problem.design.transposed_product(self._on_all_pages(dual))


def refit(problem: Problem, weights: Array, kept: Bools, penalty: float) -> Floats:
    """Conjugate gradients over each class's kept weights, starting from their present values."""
    design, sample_weight = problem.design, problem.sample_weight[:, None]
    weights = weights * kept
    errors = problem.deviations(problem.targets - design.scores(weights))
    residual = (design.transposed_product(sample_weight * errors) - penalty * weights) * kept
    direction, size = residual, np.square(residual).sum(0)
    for _ in range(_REFIT_ROUNDS):
        pulled = design.transposed_product(
            sample_weight * problem.deviations(design.scores(direction))
        )
        curved = pulled * kept + penalty * direction
        step = size / np.maximum((direction * curved).sum(0), 1e-30)
        weights = weights + step * direction
        residual = residual - step * curved
        previous, size = size, np.square(residual).sum(0)
        direction = residual + size / np.maximum(previous, 1e-30) * direction
    result: Floats = weights
    return result


def pruned(problem: Problem, weights: Array, most: int, penalty: float) -> tuple[Problem, Floats]:
    """At most `most` weights for each class: prune by weight² times curvature, and refit."""
    if len(weights) <= most:
        return problem, weights
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (len(problem.sample_weight), _PROBES))
    root = np.sqrt(problem.sample_weight)[:, None]
    noise = root * signs - root**2 * (root * signs).sum(0) / problem.sample_weight.sum()
    curvature = np.square(problem.design.transposed_product(noise)).mean(1, keepdims=True) + penalty
    size = len(weights)
    while size > most:
        size = max(most, min(size // 2, _FIRST_CUT))
        cost = np.square(weights) * curvature
        kept = np.zeros(weights.shape, bool)
        np.put_along_axis(kept, np.argpartition(-cost, size - 1, axis=0)[:size], True, axis=0)
        design, rows = problem.design.narrowed(kept.sum(1) > 0)
        problem, curvature = (
            Problem(design, problem.targets, problem.sample_weight),
            curvature[rows],
        )
        weights = refit(problem, weights[rows], kept[rows], penalty)
    return problem, weights
