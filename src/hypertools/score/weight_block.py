"""The weights of one view at one place, for the terms that a web has."""

from dataclasses import dataclass

import pyarrow as pa

from hypertools.arrays.numeric import Floats, Ints
from hypertools.arrays.sparse import Sparse


@dataclass(frozen=True)
class WeightBlock:
    view: str
    place: str
    matrix: Sparse  # shape (pages, terms)
    value: Floats  # shape (terms, classes)
    row: Ints  # of each weight in the model, or -1
    model_terms: pa.Array  # all that the model has in this view
    term: Ints  # each column's place among those
