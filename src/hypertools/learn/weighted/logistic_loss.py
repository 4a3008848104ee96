"""The loss of log-odds that are turned into probabilities as `Calibration` turns sums."""

from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Array, Floats
from hypertools.learn.weighted.calibration_fit import USUAL_SLOPE
from hypertools.rules.calibration import with_rest

_BIAS_ROUNDS = 8
_LONGEST_BIAS_STEP = 1


@dataclass(frozen=True)
class LogisticLoss:
    """The log-odds of "none of these" are minus the sum of those of the classes in its contest."""

    targets: Floats  # shape (rows, classes), 0 or 1
    sample_weight: Floats
    exclusive: bool
    has_rest: bool
    slope = USUAL_SLOPE

    def at(self, logits: Array, target: int) -> tuple[float, Floats, Floats]:
        """The loss of a class's contest, and by row its residual and curvature along that class."""
        contest, own = (slice(None), target) if self.exclusive else ([target], 0)
        # Shape (classes of the contest, rows), in which numpy sums over the classes fastest.
        logits, truth = logits[:, contest].T.copy(), self.targets[:, contest].T
        if self.has_rest:
            logits, truth = np.vstack([logits, -logits.sum(0)]), with_rest(truth.T).clip(0).T
        logits -= logits.max(0)
        odds = np.exp(logits)
        total, count = odds.sum(0), truth.sum(0)
        loss = self.sample_weight @ (count * np.log(total) - (truth * logits).sum(0))
        chance, rest = odds[own] / total, odds[-1] / total * self.has_rest
        residual = truth[own] - truth[-1] * self.has_rest - count * (chance - rest)
        curvature = count * (chance + rest - np.square(chance - rest))
        return float(loss), self.sample_weight * residual, self.sample_weight * curvature + 1e-6

    def best_bias(self, logits: Array) -> Floats:
        """For each class, what to add to its log-odds."""
        bias = -logits.mean(0, dtype=np.float64)
        for _ in range(_BIAS_ROUNDS):
            for target in range(len(bias)):
                _, residual, curvature = self.at(logits + bias, target)
                step = residual.sum() / (curvature.sum() + 1)
                bias[target] += np.clip(step, -_LONGEST_BIAS_STEP, _LONGEST_BIAS_STEP)
        result: Floats = bias
        return result

    def as_sums(self, logits: Array) -> Floats:
        """The sums of weights that have these log-odds at the usual slope."""
        rivals = (self.targets.shape[1] if self.exclusive else 1) + self.has_rest
        sums: Floats = logits / self.slope + 1 / rivals
        return sums
