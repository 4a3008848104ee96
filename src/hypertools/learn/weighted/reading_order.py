"""The order of a weighted model's rules in its file."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Array
from hypertools.features.views import VIEWS
from hypertools.learn.weighted.ridge import Problem
from hypertools.rules.model import join_weights, rounded, weight_rows

_LEADING_RULES = 12


def in_reading_order(problem: Problem, weights: Array, names: list[str]) -> pa.Table:
    """Each class's leading rules first, then the rest of each: for it, and then against it.

    Rules are ranked by how much they set the class's pages apart from the others.
    """
    described, scales = problem.design.describe()
    contrast = problem.gradient(problem.whitened(problem.targets))
    is_word = to_numpy(
        pc.is_in(
            described["view"],
            strings([name for name, view in VIEWS.items() if view.source.has_stems]),
        )
    )
    leading: list[pa.Table] = []
    following: list[pa.Table] = []
    for column, name in enumerate(names):
        written = rounded(weights[:, column] * scales)
        telling = np.round(weights[:, column] * contrast[:, column], 6)
        rows = np.flatnonzero(written)
        rows = rows[np.lexsort((-telling[rows], written[rows] < 0))]
        # Words say what a class is; sizes and shapes only help to find it.
        first = rows[is_word[rows] & (written[rows] > 0)][:_LEADING_RULES]
        for tables, chosen in ((leading, first), (following, rows[~np.isin(rows, first)])):
            where, view, term = described.take(chosen).columns
            tables.append(weight_rows(name, where, view, term, written[chosen]))
    return join_weights([*leading, *following])
