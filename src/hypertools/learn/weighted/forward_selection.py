"""A small model: logistic regression on a few columns for each class, chosen for the job.

In each round, a class takes a Newton step on its rules and on a shortlist of candidates, and keeps
the candidates that lower the loss most, given those it has. The pages of a cell share a random
effect, as in `Problem`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Array, Floats, Ints
from hypertools.arrays.sparse import mapping
from hypertools.learn.weighted.class_columns import ClassColumns
from hypertools.learn.weighted.design import Design
from hypertools.learn.weighted.logistic_loss import LogisticLoss
from hypertools.learn.weighted.plain_design import plainness, subjects
from hypertools.learn.weighted.pruning import Fit, curvatures, largest
from hypertools.learn.weighted.ridge import USUAL_PENALTY, Problem, RidgePath

PENALTY = 0.0013
_ROUNDS, _LAST_ROUNDS = 6, 2
# Early rules matter most, so the first rounds add few.
_GROWTH = 1.5
_SHORTLIST = 100
# A penalty in proportion to each column's curvature, which acts as if evidence went missing at
# random. It spreads a class over several signs, since a new site will lack some of them.
_DROPOUT = 0.3
# The variance of a cell's log-odds, for each unit of `Problem.cell_variance`.
_CELL_SCALE = 2.7
_EVENNESS = 0.8
# A candidate's gain is multiplied by its plainness to this power, and by this if it is negative.
_PLAINNESS_POWER, _AGAINST = 0.75, 0.7
# What is left of the gain of a candidate that helps on one site alone.
_ON_ONE_SITE = 0.02
_LEAST_CURVATURE, _BIAS_PENALTY = 0.02, 0.01
_STEPS = (1, 0.5, 0.25, 0.1, 0)


@dataclass
class _Rules:
    """One class's part of the model."""

    columns: Ints
    weights: Floats  # the two biases, and then one for each column
    effects: Floats  # one for each cell


def forward_selected(
    problem: Problem[Design], most: int, *, exclusive: bool, has_rest: bool
) -> Fit:
    search = _Search(problem, exclusive=exclusive, has_rest=has_rest)
    for size in np.rint(most * (np.arange(1, _ROUNDS + 1) / _ROUNDS) ** _GROWTH).tolist():
        search.grow(int(size))
    for _ in range(_LAST_ROUNDS):
        search.grow(0)
    return search.fit()


class _Search:
    def __init__(self, problem: Problem[Design], *, exclusive: bool, has_rest: bool) -> None:
        self._problem, design = problem, problem.design
        by_half = problem.sample_weight.reshape(2, -1)
        pages = np.flatnonzero(by_half.any(0))
        half = by_half.argmax(0)[pages]
        self._rows = pages + len(design.web) * half  # the one by which each page will be scored
        self._constants = np.eye(2, dtype=np.float32)[:, half]
        weight = problem.sample_weight[self._rows] ** _EVENNESS
        self._loss = LogisticLoss(
            problem.targets[self._rows], weight / weight.mean(), exclusive, has_rest
        )
        cells, self._cell = np.unique(problem.cell[self._rows], return_inverse=True)
        self._cell_penalty = 1 / np.maximum(_CELL_SCALE * problem.cell_variance[cells], 1e-9)
        self._of_cell = mapping(self._cell, len(cells)).T.tocsr()
        site = design.web.family[design.web.site[pages]]
        self._of_site = mapping(site, site.max() + 1).T.tocsr()
        self._plainness, self._subject = plainness(design) ** _PLAINNESS_POWER, subjects(design)
        self._curvature = curvatures(problem, 0)
        # Shape (columns, classes). A ridge regression on all columns is misled less by one site.
        prior = RidgePath(problem).weights(USUAL_PENALTY)
        self._prior = prior * np.sqrt(self._curvature + USUAL_PENALTY)[:, None]
        self._sums = np.zeros(self._loss.targets.shape)  # shape (rows in use, classes)
        self._rules = [
            _Rules(np.zeros(0, np.int64), np.zeros(2), np.zeros(len(cells))) for _ in self._sums.T
        ]

    def grow(self, size: int) -> None:
        """One Newton step for each class, with new rules until it has `size`."""
        shortlists = self._shortlists(size) if size else None
        for target, rules in enumerate(self._rules):
            new = rules.columns[:0] if shortlists is None else shortlists[:, target]
            self._step(target, np.append(rules.columns, np.setdiff1d(new, rules.columns)), size)

    def _appeal(self, columns: Ints, target: int, pull: Array) -> Floats:
        """The factor on a gain. A rule must point the way that the prior does."""
        agrees = np.maximum(np.sign(pull) * self._prior[columns, target], 0)
        appeal: Floats = self._plainness[columns] * agrees * np.where(pull < 0, _AGAINST, 1)
        return appeal

    def _shortlists(self, size: int) -> Ints:
        """Shape (candidates, classes): the columns that would each gain most alone."""
        classes, columns = len(self._rules), np.arange(len(self._curvature))
        residuals, mean = np.zeros((len(self._problem.targets), classes)), np.zeros(classes)
        for target in range(classes):
            _, residuals[self._rows, target], curvature = self._loss.at(self._sums, target)
            mean[target] = max(curvature.mean(), _LEAST_CURVATURE)
        gains = self._problem.design.transposed_product(residuals).T.copy()
        for target, (pull, rules) in enumerate(zip(gains, self._rules)):
            gain = np.square(pull) / (mean[target] * self._curvature + PENALTY)
            gains[target] = gain * self._appeal(columns, target, pull)
            gains[target, rules.columns] = 0
        return largest(gains, max(_SHORTLIST, size))

    def _step(self, target: int, columns: Ints, size: int) -> None:
        rules, loss = self._rules[target], self._loss
        value, residual, curvature = loss.at(self._sums, target)
        # Shape (2 + columns, rows in use).
        x = np.vstack([self._constants, self._problem.design.columns(columns, self._rows)])
        curved, pulled = x * curvature.astype(np.float32), x * residual.astype(np.float32)
        hessian = (curved @ x.T).astype(np.float64)
        spread = hessian.diagonal() - np.square(curved.sum(1)) / curvature.sum()
        penalty = np.append([_BIAS_PENALTY] * 2, PENALTY + _DROPOUT * spread[2:].clip(0))
        weights = np.append(rules.weights, np.zeros(len(x) - len(rules.weights)))
        # The cells' effects are eliminated from the Newton system, and found afterwards.
        across = self._of_cell @ curved.T  # shape (cells, 2 + columns)
        of_cell = self._of_cell @ curvature + self._cell_penalty
        cell_step = (self._of_cell @ residual - self._cell_penalty * rules.effects) / of_cell
        hessian += np.diag(penalty) - across.T @ (across / of_cell[:, None])
        pull = pulled.sum(1) - penalty * weights - across.T @ cell_step + hessian @ weights
        kept: Ints = np.arange(len(rules.weights))
        if size > len(rules.columns):
            breadth = _breadth(self._of_site @ pulled[2:].T)
            kept = pivots(
                hessian,
                pull,
                len(kept),
                2 + size,
                self._subject[columns],
                lambda left: breadth * self._appeal(columns, target, left),
            )
        x, weights, penalty = x[kept], weights[kept], penalty[kept]
        step = np.linalg.solve(hessian[np.ix_(kept, kept)], pull[kept]) - weights
        cell_step -= across[:, kept] @ step / of_cell
        before = value + (penalty @ weights**2 + self._cell_penalty @ rules.effects**2) / 2
        for length in _STEPS:
            moved, effects = weights + length * step, rules.effects + length * cell_step
            self._sums[:, target] = moved.astype(np.float32) @ x + effects[self._cell]
            cost = (penalty @ moved**2 + self._cell_penalty @ effects**2) / 2
            if loss.at(self._sums, target)[0] + cost <= before:
                break
        self._rules[target] = _Rules(columns[kept[2:] - 2], moved, effects)

    def fit(self) -> Fit:
        problem, shape = self._problem, (max(len(r.columns) for r in self._rules), len(self._rules))
        chosen, weights = np.zeros(shape, np.int64), np.zeros(shape)
        for target, rules in enumerate(self._rules):
            chosen[: len(rules.columns), target] = rules.columns
            weights[: len(rules.columns), target] = rules.weights[2:]
        halves = np.split(ClassColumns.of(problem.design, chosen).scores(weights), 2)
        # Cells have no effects on a new site, and the rows without links need a bias too.
        biases = np.array([self._loss.best_bias(h[self._rows % len(h)]) for h in halves])
        bias = self._loss.as_sums(biases)
        scores = np.vstack([half / self._loss.slope + own for half, own in zip(halves, bias)])
        contrast = np.take_along_axis(
            problem.gradient(problem.whitened(problem.targets)), chosen, 0
        )
        return Fit(chosen, weights / self._loss.slope, contrast, bias, scores)


def _breadth(pull_by_site: Array) -> Floats:
    """From shape (sites, columns): the share of each column's pull that is not its best site's."""
    total = pull_by_site.sum(0)
    best = (pull_by_site * np.sign(total)).max(0)
    breadth: Floats = np.clip(1 - best / (np.abs(total) + 1e-12), _ON_ONE_SITE, 1)
    return breadth


def pivots(
    hessian: Array,
    pull: Array,
    present: int,
    size: int,
    subject: Ints,
    appeal: Callable[[Array], Array],
) -> Ints:
    """Up to `size` rows of a Newton system: the first `present`, and then the best, one by one.

    This is a Cholesky factorisation whose next pivot is the row that gains most. The rows after the
    two biases each have a `subject`, of which none is taken twice, and a factor on their gain,
    which `appeal` gives for what is left of their pull.
    """
    factor, kept = np.zeros((size, len(pull))), []
    pull, left, is_open = pull.copy(), hessian.diagonal().copy(), np.ones(len(subject), bool)
    for number in range(size):
        row = number
        if number >= present:
            gain = np.square(pull[2:]) / np.maximum(left[2:], 1e-12) * appeal(pull[2:]) * is_open
            if not gain.any():
                break
            row = 2 + int(gain.argmax())
        if row >= 2:
            is_open &= subject != subject[row - 2]
        root = np.sqrt(max(left[row], 1e-12))
        factor[number] = (hessian[row] - factor[:, row] @ factor) / root
        pull -= factor[number] * pull[row] / root
        left -= np.square(factor[number])
        kept.append(row)
    return np.array(kept)
