"""A model's measures on labels that it had not seen, which it keeps in its rules file."""

from collections.abc import Sequence

import numpy as np

from hypertools.arrays.numeric import Bools, Floats
from hypertools.rules.calibration import decide

_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.92, 0.94, 0.95, 0.96, 0.97, 0.98, 0.99, 0.995)


def measure_held_out(
    chances: Floats, positive: Bools, names: Sequence[str], *, exclusive: bool
) -> tuple[dict[tuple[str, str], float], dict[float, float]]:
    """The facts of accuracy, precision and recall, and the least score that gives each precision.

    Both arrays have shape (pages, classes).
    """
    predicted = decide(chances, exclusive=exclusive)
    correct = predicted & positive
    is_right = (
        (correct.any(1) | ~(predicted | positive).any(1))
        if exclusive
        else (predicted == positive).all(1)
    )
    facts = {
        ("held_out", "accuracy"): float(is_right.mean()),
        ("held_out", "pages"): float(len(chances)),
    }
    for fact, of in (("held_out_precision", predicted), ("held_out_recall", positive)):
        shares = correct.sum(0) / np.maximum(of.sum(0), 1)
        judged = np.flatnonzero(positive.any(0)).tolist()
        facts |= {(fact, names[n]): float(shares[n]) for n in judged}
    order = np.argsort(-chances[predicted], kind="stable")
    score, hits = chances[predicted][order], np.cumsum(positive[predicted][order])
    # One miss and one hit are added, so that a few lucky pages promise little.
    precision = (hits + 1) / (np.arange(len(hits)) + 3)
    cuts = {}
    for level in _LEVELS:
        if len(enough := np.flatnonzero(precision >= level)):
            cuts[level] = (
                0.0 if enough[-1] == len(score) - 1 else round(float(score[enough[-1]]), 4)
            )
    return {key: round(value, 3) for key, value in facts.items()}, cuts
