"""Measures of giving each page one class (thesis, section 3.5.2)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats, Ints, best_among, distinct
from hypertools.evaluate.measures import ratio
from hypertools.evaluate.truth import Truth

NONE = "(none)"
_THRESHOLDS = 200


@dataclass(frozen=True)
class Averages:
    """Class-based averages: micro counts every page alike, and macro every class."""

    micro_precision: float
    micro_recall: float
    macro_precision: float
    macro_recall: float
    macro_f1: float


def _by_page(truth: Truth, values: Array) -> Array:
    return values.reshape(-1, len(truth.classes))


def _ranks(truth: Truth) -> tuple[Floats, Ints]:
    """Scores, and each class's rank on its page. A score of 0 from rules is no prediction."""
    score = _by_page(truth, truth.score)
    if not (score[np.isfinite(score)] < 0).any():
        score = np.where(score == 0, -np.inf, score)
    rank = np.argsort(np.argsort(-score, axis=1, kind="stable"), axis=1)
    return score, np.where(np.isfinite(score), rank, len(truth.classes))


def _averages(accepted: Bools, positive: Bools) -> Averages:
    made, correct, wanted = accepted.sum(0), (accepted & positive).sum(0), positive.sum(0)
    present = wanted > 0
    return Averages(
        ratio(int(correct.sum()), int(made.sum())),
        ratio(int(correct.sum()), int(wanted.sum())),
        float((correct / np.maximum(made, 1))[present].mean()),
        float((correct[present] / wanted[present]).mean()),
        float((2 * correct[present] / (made + wanted)[present]).mean()),
    )


def best_class_measures(truth: Truth) -> dict[str, float]:
    return vars(_averages(_ranks(truth)[1] == 0, _by_page(truth, truth.positive)))


def r_cut(truth: Truth) -> Iterator[tuple[float, Averages]]:
    """Accepting each page's r best classes, for every r."""
    rank, positive = _ranks(truth)[1], _by_page(truth, truth.positive)
    for r in range(1, len(truth.classes) + 1):
        yield r, _averages(rank < r, positive)


def s_cut(truth: Truth) -> Iterator[tuple[float, Averages]]:
    """Accepting each page's best class if it scores s or more, for s from high to low."""
    (score, rank), positive = _ranks(truth), _by_page(truth, truth.positive)
    best = np.sort(score[rank == 0])
    for s in distinct(best[:: len(best) // _THRESHOLDS + 1])[::-1].tolist():
        yield s, _averages((rank == 0) & (score >= s), positive)


def decided_class(truth: Truth) -> Ints:
    """Each page's best predicted class, or the number of classes where none is predicted."""
    score, predicted = _by_page(truth, truth.score), _by_page(truth, truth.predicted)
    return best_among(score, predicted) % (len(truth.classes) + 1)


def true_class(truth: Truth) -> Ints:
    """As `decided_class`. Of a page's several labels, the one that was decided on counts."""
    positive = _by_page(truth, truth.positive)
    positive = np.column_stack([positive, ~positive.any(1)])
    decided = decided_class(truth)
    return np.where(positive[np.arange(len(decided)), decided], decided, positive.argmax(1))


def confusion(truth: Truth) -> dict[str, dict[str, int]]:
    """Pages by true class, then by predicted class."""
    names = [*truth.classes, NONE]
    cells = true_class(truth) * len(names) + decided_class(truth)
    matrix = np.bincount(cells, minlength=len(names) ** 2).reshape(len(names), -1)
    return {true: dict(zip(names, row.tolist())) for true, row in zip(names, matrix) if row.any()}
