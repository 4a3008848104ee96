"""The figures of the report that need labels: measures, curves and confusion."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hypertools.arrays.arrow import find_strings
from hypertools.arrays.numeric import Array, Ints
from hypertools.evaluate.curves import curves, line_of
from hypertools.evaluate.evaluate import Evaluation
from hypertools.evaluate.multiclass import NONE, decided_class, true_class
from hypertools.report.pages import Pages

_MOST_SITES = 200
_MOST_CURVES = 24


@dataclass(frozen=True)
class Chart:
    """Drawn as SVG by the template: matplotlib takes longer to load than the report to write."""

    name: str
    lines: list[str]  # for each system, the points of a polyline in a square of 100


def measures_section(evaluations: Sequence[Evaluation]) -> dict[str, Any]:
    ranked = [evaluation for evaluation in evaluations if evaluation.truth.is_ranked]
    points = curves(ranked, ["micro"])
    names = points["class"].unique().to_pylist()
    charts = [
        Chart(name, [_polyline(*line_of(points, "micro", name, e.title)) for e in ranked])
        for name in names[:_MOST_CURVES]
    ]
    return {
        "systems": evaluations,
        "ranked": ranked,
        "charts": charts,
        "curves": len(names),
        "most_sites": _MOST_SITES,
        "classes_differ": len({tuple(e.truth.classes) for e in evaluations}) > 1,
        "repeated": [e.name for e in evaluations if _has_repeats(e)],
    }


def _has_repeats(evaluation: Evaluation) -> bool:
    urls = evaluation.truth.urls
    return urls is not None and len(urls.unique()) < len(urls)


def _polyline(recall: Array, precision: Array) -> str:
    # From the axis, so that a single point shows too.
    xs, ys = np.append(0, recall), np.append(precision[:1], precision)
    return " ".join(f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in zip(xs.tolist(), ys.tolist()))


def confusion_cells(evaluation: Evaluation, pages: Pages) -> tuple[list[str], Ints, Ints]:
    """The names of the confusion table, and each page's row and column in it, or -1."""
    truth = evaluation.truth
    example = find_strings(truth.urls, pages.urls)
    row, column = (np.append(of(truth), -1)[example] for of in (true_class, decided_class))
    return [*truth.classes, NONE], row, column
