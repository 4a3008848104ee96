"""The order of a weighted model's rules in its file."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.features.views import VIEWS
from hypertools.learn.weighted.design import Design
from hypertools.learn.weighted.pruning import Fit
from hypertools.rules.model import rounded, weight_rows

_LEADING_RULES = 12


def in_reading_order(design: Design, fit: Fit, names: list[str], *, words_first: bool) -> pa.Table:
    """Each class's rules: for it, and then against it. `words_first` opens with its best words.

    Rules are ranked by how much they set the class's pages apart from the others.
    """
    described, scales = design.describe(fit.chosen.ravel())
    written = rounded(fit.weights.ravel() * scales)
    telling = np.round(fit.weights * fit.contrast, 6).ravel()
    owner = np.arange(len(written)) % len(names)
    rows = np.flatnonzero(written)
    rows = rows[np.lexsort((-telling[rows], written[rows] < 0, owner[rows]))]
    # Words say what a class is; sizes and shapes only help to find it.
    of_words = strings([name for name, view in VIEWS.items() if view.source.has_stems])
    first = rows[to_numpy(pc.is_in(described["view"], of_words))[rows] & (written[rows] > 0)]
    rank = np.arange(len(first)) - np.searchsorted(owner[first], owner[first])
    first = first[rank < (_LEADING_RULES if words_first else 0)]
    rows = np.concatenate([first, rows[~np.isin(rows, first)]])
    where, view, term = described.take(rows).columns
    return weight_rows(strings(names).take(owner[rows]), where, view, term, written[rows])
