"""Fitting the calibration, on scores that pages got from models that never saw them."""

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats
from hypertools.rules.calibration import Calibration, contests, softmax, with_rest
from hypertools.rules.model import rounded

# With few labels the fit stays near this slope and at no offset.
USUAL_SLOPE = 8.0
_SLOPE_STIFFNESS = 0.1
_OFFSET_STIFFNESS = 2.0
_NEWTON_ROUNDS = 25
# The model that is kept has seen more labels than those that were held out from, and is surer.
_SURER = 1.08


def fit_calibration(
    scores: Floats,
    targets: Floats,
    was_learned: Bools,
    sample_weight: Floats,
    *,
    exclusive: bool,
    has_rest: bool,
) -> tuple[Calibration, float]:
    """The calibration and its loss. `was_learned[page, class]` is false where the model that scored
    the page had seen no example of the class."""
    slope, offset = np.empty((2, scores.shape[1]))
    total = 0.0
    for classes in contests(scores.shape[1], exclusive=exclusive):
        own, truth, usable = scores[:, classes], targets[:, classes], was_learned[:, classes]
        if has_rest:
            own, truth = with_rest(own), np.maximum(with_rest(truth), 0)
            usable = np.column_stack([usable, np.ones(len(own), bool)])
        truth = truth / np.maximum(truth.sum(1, keepdims=True), 1)
        # A class that was never both trained on and held out has nothing to calibrate by.
        usable = usable & ((truth * usable).sum(0) > 0)
        rows = (truth * usable).sum(1) > 0.99
        fitted, offsets, loss = _newton(own[rows], truth[rows], usable[rows], sample_weight[rows])
        slope[classes] = fitted
        offset[classes] = (offsets - offsets[-1] * has_rest)[: len(classes)]
        total += loss
    return Calibration(
        rounded(_SURER * slope), rounded(_SURER * offset), exclusive, has_rest
    ), total


def _newton(
    scores: Array, truth: Array, usable: Bools, sample_weight: Array
) -> tuple[float, Floats, float]:
    """Multinomial logistic regression with one slope, and an offset for each class."""
    usual = np.append(USUAL_SLOPE, np.zeros(scores.shape[1]))
    stiffness = np.append(_SLOPE_STIFFNESS, np.full(scores.shape[1], _OFFSET_STIFFNESS))

    def evaluate(parameters: Array) -> tuple[Floats, float]:
        chances = softmax(np.where(usable, parameters[0] * scores + parameters[1:], -1e9))
        surprise = -(truth * np.log(np.maximum(chances, 1e-300))).sum(1)
        return chances, float(sample_weight @ surprise + stiffness @ (parameters - usual) ** 2 / 2)

    parameters = usual
    chances, loss = evaluate(parameters)
    for _ in range(_NEWTON_ROUNDS):
        errors, weighted = (
            sample_weight[:, None] * (chances - truth),
            sample_weight[:, None] * chances,
        )
        gradient = np.append((errors * scores).sum(), errors.sum(0)) + stiffness * (
            parameters - usual
        )
        spread = scores - (chances * scores).sum(1, keepdims=True)
        hessian = np.diag(stiffness + np.append((weighted * spread**2).sum(), weighted.sum(0)))
        hessian[0, 1:] = hessian[1:, 0] = (weighted * spread).sum(0)
        hessian[1:, 1:] -= weighted.T @ chances
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-6:
            break
        while (trial := evaluate(parameters - step))[1] > loss and np.abs(step).max() > 1e-9:
            step = step / 2
        parameters, (chances, loss) = parameters - step, trial
    return max(float(parameters[0]), 0.1), parameters[1:], loss
