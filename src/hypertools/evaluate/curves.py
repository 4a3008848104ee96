"""Precision-recall curves as a table (thesis, sections 2.1.3 and 3.5.2)."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import to_numpy
from hypertools.arrays.numeric import Array
from hypertools.choices import CURVES, DEFAULT_CURVES
from hypertools.errors import DataError, UsageError
from hypertools.evaluate.evaluate import Evaluation, found_curve
from hypertools.evaluate.measures import Curve
from hypertools.evaluate.multiclass import r_cut, s_cut

_DRAWN_POINTS = 400
ALL_CLASSES = "all classes"
_RECALLS = np.linspace(0.01, 1, 100).round(2)
_COLUMNS = pa.schema(
    {
        **dict.fromkeys(("system", "curve", "class"), pa.string()),
        **dict.fromkeys(("threshold", "recall", "precision"), pa.float64()),
    }
)


def _curves(evaluation: Evaluation, kind: str) -> Iterator[tuple[str, Curve]]:
    truth = evaluation.truth
    if not truth.is_ranked and kind != "s-cut":
        raise DataError(
            f"{evaluation.name}: has only each page's best class, which gives no {kind} curve;"
            " score without --best"
        )
    if kind in ("s-cut", "r-cut"):
        if truth.urls is None:
            raise UsageError(f"--curve {kind} is for classes of pages, not for relations")
        points = list((s_cut if kind == "s-cut" else r_cut)(truth))
        for average in ("micro", "macro"):
            rows = [
                (cut, vars(a)[f"{average}_precision"], vars(a)[f"{average}_recall"])
                for cut, a in points
            ]
            yield f"{ALL_CLASSES}, {average}", Curve(*np.array(rows, float).reshape(-1, 3).T)
        return
    for target, name in enumerate(truth.classes):
        if kind == "micro":
            score = truth.score[truth.target == target]
            # The curve ends with the last prediction: a score of 0 means that no rule fired.
            score = np.where((score == 0) & (score[np.isfinite(score)] >= 0).all(), -np.inf, score)
            yield name, found_curve(score, truth.positive[truth.target == target])
        elif cells := [cell for cell in evaluation.cells[name].values() if cell.curve]:
            sites = [cell.curve.precision_at(_RECALLS) for cell in cells if cell.curve]
            precision = np.average(sites, 0, [cell.weight for cell in cells])
            yield name, Curve(np.full(len(_RECALLS), np.nan), precision, _RECALLS)


def curves(evaluations: Sequence[Evaluation], kinds: Sequence[str] = DEFAULT_CURVES) -> pa.Table:
    """`micro` pools the sites' predictions, and `macro` averages the sites' curves.

    `s-cut` and `r-cut` trade precision for recall over all classes at once.
    """
    if unknown := [kind for kind in kinds if kind not in CURVES]:
        raise UsageError(f"--curve {unknown[0]}: choose from {', '.join(CURVES)}")
    tables = [_COLUMNS.empty_table()]
    for evaluation in evaluations:
        for kind in kinds:
            for name, curve in _curves(evaluation, kind):
                names = (
                    pa.repeat(text, len(curve.recall)) for text in (evaluation.title, kind, name)
                )
                threshold = pa.array(curve.threshold, mask=np.isnan(curve.threshold))
                columns = [*names, threshold, curve.recall.round(6), curve.precision.round(6)]
                tables.append(pa.table(columns, schema=_COLUMNS))
    return pa.concat_tables(tables)


def line_of(table: pa.Table, kind: str, name: str, system: str) -> tuple[Array, Array]:
    """The recall and precision of one curve, thinned to what a picture can show."""
    for column, value in (("curve", kind), ("class", name), ("system", system)):
        table = table.filter(pc.equal(table[column], value))
    recall, precision = to_numpy(table["recall"]), to_numpy(table["precision"])
    steps = np.searchsorted(recall, np.linspace(0, 1, _DRAWN_POINTS))
    shown = np.unique(np.minimum(steps, len(recall) - 1))[: len(recall)]
    return recall[shown], precision[shown]
