"""From the ridge regression on all terms to a limited number of weights for each class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hypertools.arrays.numeric import Array, Floats, Ints, slices
from hypertools.learn.weighted.class_columns import ClassColumns
from hypertools.learn.weighted.design import Design
from hypertools.learn.weighted.ridge import Problem, class_batches, refit

_PROBES = 16
_FIRST_CUT = 4_000
# Screening keeps twice the weights that are wanted, but at most this many more.
_MOST_SPARE = 300
_REFIT_ROUNDS, _LAST_ROUNDS = 5, 2
_ENTRIES_AT_ONCE = 1 << 23


@dataclass(frozen=True)
class Fit:
    """Each class's rules. The first three arrays have shape (rules, classes)."""

    chosen: Ints  # numbers of the design's columns
    weights: Floats
    contrast: Floats  # how much each column sets the class's pages apart
    bias: Floats  # shape (halves of the rows, classes)
    scores: Floats  # shape (rows, classes), with the bias

    @classmethod
    def of(cls, problem: Problem[ClassColumns], weights: Floats) -> "Fit":
        contrast = problem.gradient(problem.whitened(problem.targets))
        bias, scores = problem.with_bias(problem.design.scores(weights))
        return cls(problem.design.chosen, weights, contrast, bias, scores)

    @classmethod
    def joined(cls, batches: Sequence["Fit"]) -> "Fit":
        return cls(*map(np.hstack, zip(*(vars(batch).values() for batch in batches))))


def pruned(problem: Problem[Design], weights: Array, most: int, penalty: float) -> Fit:
    """Keep those of `weights` with the most weight² times curvature, in steps, and refit."""
    curvature = curvatures(problem, penalty)
    size = min(len(weights), max(most, min(len(weights) // 2, _FIRST_CUT)))
    kept = largest(np.square(weights.T, order="C") * curvature, size)
    fits = []
    for classes, own in _with_columns(problem, kept):
        start = np.take_along_axis(weights[:, classes], kept[:, classes], 0)
        if size < len(weights):
            start = refit(own, start, penalty, _REFIT_ROUNDS)
        while len(start) > most:
            own, start = _cut(own, start, curvature, max(most, len(start) // 2))
            start = refit(own, start, penalty, _REFIT_ROUNDS)
        fits.append(Fit.of(own, start))
    return Fit.joined(fits)


def screened(problem: Problem[Design], most: int, penalty: float) -> Fit:
    """As `pruned`, but a class's candidates are the columns that would each do most alone.

    That takes one product with the whole design, where the regression takes two in every round.
    """
    curvature, fits = curvatures(problem, penalty), []
    for classes in class_batches(problem.targets.shape[1]):
        batch = problem.of_classes(classes)
        gain = np.square(batch.gradient(batch.whitened(batch.targets)).T, order="C")
        gain /= curvature
        for _, own in _with_columns(batch, largest(gain, most + min(most, _MOST_SPARE))):
            weights = refit(own, np.zeros(own.design.chosen.shape), penalty, _REFIT_ROUNDS)
            own, weights = _cut(own, weights, curvature, most)
            fits.append(Fit.of(own, refit(own, weights, penalty, _LAST_ROUNDS)))
    return Fit.joined(fits)


def curvatures(problem: Problem[Design], penalty: float) -> Floats:
    """Of the loss along each column, estimated with random signs."""
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (len(problem.sample_weight), _PROBES))
    curvature: Floats = np.square(problem.gradient(signs)).mean(1) + penalty
    return curvature


def _with_columns(
    problem: Problem[Design], chosen: Ints
) -> Iterator[tuple[Ints, Problem[ClassColumns]]]:
    """The problem on each class's chosen columns, for as many classes at a time as fit."""
    design = problem.design
    sizes = design.entries[chosen].sum(0) + len(design.channels) * len(design.web)
    for batch in slices(sizes, _ENTRIES_AT_ONCE):
        classes = np.arange(batch.start, batch.stop)
        columns = ClassColumns.of(design, chosen[:, batch])
        yield classes, problem.of_classes(classes).with_design(columns)


def _cut(
    problem: Problem[ClassColumns], weights: Array, curvature: Floats, size: int
) -> tuple[Problem[ClassColumns], Floats]:
    kept = largest((np.square(weights) * curvature[problem.design.chosen]).T, size)
    return replace(problem, design=problem.design.take(kept)), np.take_along_axis(weights, kept, 0)


def largest(values: Array, count: int) -> Ints:
    """For `values` of shape (classes, columns), each class's best. Shape (count, classes)."""
    if count >= values.shape[1]:
        best: Ints = np.indices(values.shape)[1]
    else:
        best = np.sort([np.argpartition(own, -count)[-count:] for own in values])
    return best.T
