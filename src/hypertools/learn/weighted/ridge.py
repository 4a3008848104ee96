"""Ridge regression on a design that can only be multiplied by."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np

from hypertools.arrays.numeric import Array, Floats, Ints
from hypertools.arrays.sparse import Sparse, mapping, scale_rows
from hypertools.learn.weighted.design import Design

_MOST_ROUNDS = 30
# The subspace grows until this share of the targets is left unexplained, at the usual penalty.
_TOLERANCE = 0.1
USUAL_PENALTY = 0.6
_CLASSES_AT_ONCE = 16


class LinearMap(Protocol):
    def scores(self, weights: Array) -> Array: ...

    def transposed_product(self, residuals: Array) -> Array: ...


Map = TypeVar("Map", bound=LinearMap)
OtherMap = TypeVar("OtherMap", bound=LinearMap)


def class_batches(classes: int) -> list[Ints]:
    """Few enough classes at a time for all their weights to fit in memory."""
    return np.array_split(np.arange(classes), -(-classes // _CLASSES_AT_ONCE))


@dataclass(frozen=True)
class Problem(Generic[Map]):
    """Fit `targets`, of shape (rows, classes). Rows with no `sample_weight` take no part.

    The rows of a `cell` may share an error at less cost: a random effect, whose variance is
    `cell_variance` times that of a row of weight 1. A cell then counts as at most
    1 / `cell_variance` rows, however many it has, while differences inside it count in full.
    """

    design: Map
    targets: Floats
    sample_weight: Floats
    cell: Ints
    cell_variance: Floats  # shape (cells,)

    def of_classes(self, classes: Ints) -> "Problem[Map]":
        return replace(self, targets=self.targets[:, classes])

    def with_design(self, design: OtherMap) -> "Problem[OtherMap]":
        return Problem(design, self.targets, self.sample_weight, self.cell, self.cell_variance)

    @cached_property
    def _cells(self) -> tuple[Sparse, Floats, Floats, Sparse]:
        """Cells by rows; each row's root weight; what each cell's sum loses; rows by cells."""
        root = np.sqrt(self.sample_weight)
        members = scale_rows(mapping(self.cell, self.cell.max() + 1), root).T.tocsr()
        total = np.maximum(members @ root, 1e-12)
        return (
            members,
            root[:, None],
            ((1 - (1 + self.cell_variance * total) ** -0.5) / total)[:, None],
            members.T,
        )

    def _shrunk(self, values: Array) -> Array:
        members, _, factor, transposed = self._cells
        shrunk: Array = values - transposed @ (factor * (members @ values))
        return shrunk

    @cached_property
    def _constants(self) -> tuple[Floats, Floats]:
        """What each half's bias adds to the whitened rows, of shape (rows, 2), and its square."""
        halves = np.repeat(np.eye(2), len(self.targets) // 2, axis=0)
        constants = self._shrunk(self._cells[1] * halves)
        return constants, np.maximum(np.square(constants).sum(0), 1e-30)[:, None]

    def _without_constant(self, values: Array) -> Array:
        constants, squares = self._constants
        rest: Array = values - constants @ (constants.T @ values / squares)
        return rest

    def whitened(self, errors: Array) -> Array:
        """Errors in the form whose plain sum of squares is the loss, given the best bias."""
        return self._without_constant(self._shrunk(self._cells[1] * errors))

    def gradient(self, whitened: Array) -> Floats:
        """The transpose of `whitened(design.scores(weights))`."""
        return self.design.transposed_product(
            self._cells[1] * self._shrunk(self._without_constant(whitened))
        )

    def with_bias(self, scores: Array) -> tuple[Floats, Floats]:
        """The best biases, of shape (halves of the rows, classes), and the scores with them."""
        constants, squares = self._constants
        bias = constants.T @ self._shrunk(self._cells[1] * (self.targets - scores)) / squares
        return bias, scores + np.repeat(bias, len(scores) // 2, axis=0)


class RidgePath:
    """Solutions for any penalty, from one block Krylov subspace over the pages.

    All classes share the subspace, so each round helps them all, and a penalty costs only a
    small dense solve.
    """

    def __init__(self, problem: Problem[Design]) -> None:
        self.problem = problem
        self._rows = np.flatnonzero(problem.sample_weight)
        targets = problem.whitened(problem.targets)[self._rows]
        self._spaces = [self._subspace(targets[:, own]) for own in class_batches(targets.shape[1])]

    def _weights(self, dual: Array) -> Floats:
        on_all_rows = np.zeros((len(self.problem.sample_weight), dual.shape[1]))
        on_all_rows[self._rows] = dual
        return self.problem.gradient(on_all_rows)

    def _subspace(self, targets: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """A basis, the scores of each of its vectors, and the problem within that basis."""
        problem = self.problem
        basis = images = np.zeros((len(targets), 0))  # shape (rows in use, vectors)
        scores = [np.zeros((len(problem.targets), 0), np.float32)]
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
            scores.append(problem.design.scores(self._weights(directions)))
            step = problem.whitened(scores[-1])[self._rows]
            images = np.hstack([images, step])
            pushed = images + USUAL_PENALTY * basis
            left = targets - pushed @ np.linalg.solve(basis.T @ pushed, basis.T @ targets)
            if (
                np.linalg.norm(left, axis=0) <= _TOLERANCE * np.linalg.norm(targets, axis=0) + 1e-9
            ).all():
                break
        return basis, np.hstack(scores), basis.T @ images, basis.T @ targets

    def _solutions(self, penalty: float) -> list[Floats]:
        return [np.linalg.solve(k + penalty * np.eye(len(k)), b) for _, _, k, b in self._spaces]

    def scores(self, penalty: float) -> Floats:
        """Of all pages, with the bias."""
        scores = np.hstack(
            [space[1] @ x for space, x in zip(self._spaces, self._solutions(penalty))]
        )
        return self.problem.with_bias(scores)[1]

    def weights(self, penalty: float) -> Floats:
        dual = np.hstack([space[0] @ x for space, x in zip(self._spaces, self._solutions(penalty))])
        return self._weights(dual)


def refit(problem: Problem[Map], weights: Array, penalty: float, rounds: int) -> Floats:
    """Conjugate gradients, class by class, starting from the given weights."""
    design = problem.design
    errors = problem.whitened(problem.targets - (design.scores(weights) if weights.any() else 0))
    residual = problem.gradient(errors) - penalty * weights
    direction, size = residual, np.square(residual).sum(0)
    for _ in range(rounds):
        curved = problem.gradient(problem.whitened(design.scores(direction))) + penalty * direction
        step = size / np.maximum((direction * curved).sum(0), 1e-30)
        weights = weights + step * direction
        residual = residual - step * curved
        previous, size = size, np.square(residual).sum(0)
        direction = residual + size / np.maximum(previous, 1e-30) * direction
    result: Floats = weights
    return result
