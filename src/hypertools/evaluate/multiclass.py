"""Measures of giving each page one class (thesis, section 3.5.2)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hypertools.evaluate.judged import Judged
from hypertools.evaluate.measures import ratio
from hypertools.store.arrays import Array, Bools, Floats, Ints, distinct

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


def _by_page(judged: Judged, values: Array) -> Array:
    return values.reshape(-1, len(judged.classes))


def _ranks(judged: Judged) -> tuple[Floats, Ints]:
    """Scores, and each class's rank on its page. A score of 0 from rules is no prediction."""
    score = _by_page(judged, judged.score)
    if not (score[np.isfinite(score)] < 0).any():
        score = np.where(score == 0, -np.inf, score)
    rank = np.argsort(np.argsort(-score, axis=1, kind="stable"), axis=1)
    return score, np.where(np.isfinite(score), rank, len(judged.classes))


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


def best_class_measures(judged: Judged) -> dict[str, float]:
    return vars(_averages(_ranks(judged)[1] == 0, _by_page(judged, judged.positive)))


def r_cut(judged: Judged) -> Iterator[tuple[float, Averages]]:
    """Accepting each page's r best classes, for every r."""
    rank, positive = _ranks(judged)[1], _by_page(judged, judged.positive)
    for r in range(1, len(judged.classes) + 1):
        yield r, _averages(rank < r, positive)


def s_cut(judged: Judged) -> Iterator[tuple[float, Averages]]:
    """Accepting each page's best class if it scores s or more, for s from high to low."""
    (score, rank), positive = _ranks(judged), _by_page(judged, judged.positive)
    best = np.sort(score[rank == 0])
    for s in distinct(best[:: len(best) // _THRESHOLDS + 1])[::-1].tolist():
        yield s, _averages((rank == 0) & (score >= s), positive)


def decided_class(judged: Judged) -> Ints:
    """Each page's best predicted class, or the number of classes where none is predicted."""
    score, predicted = _by_page(judged, judged.score), _by_page(judged, judged.predicted)
    return np.where(
        predicted.any(1), np.where(predicted, score, -np.inf).argmax(1), len(judged.classes)
    )


def true_class(judged: Judged) -> Ints:
    """As `decided_class`. Of a page's several labels, the one that was decided on counts."""
    positive = _by_page(judged, judged.positive)
    positive = np.column_stack([positive, ~positive.any(1)])
    decided = decided_class(judged)
    return np.where(positive[np.arange(len(decided)), decided], decided, positive.argmax(1))


def confusion(judged: Judged) -> dict[str, dict[str, int]]:
    """Pages by true class, then by predicted class."""
    names = [*judged.classes, NONE]
    cells = true_class(judged) * len(names) + decided_class(judged)
    matrix = np.bincount(cells, minlength=len(names) ** 2).reshape(len(names), -1)
    return {true: dict(zip(names, row.tolist())) for true, row in zip(names, matrix) if row.any()}
