"""The term weights of k-nearest neighbours, as the SMART system names them."""

import numpy as np

from hypertools.arrays.numeric import Array
from hypertools.arrays.sparse import Sparse, per_entry, unit_rows, with_data

# In a rules file, these own the inverse document frequencies, and mark an example's classes.
IDF_OWNER, LABEL_FIELD = "idf", "label"


def vectors(counts: Sparse, term_weighting: str, idf: Array) -> Sparse:
    """Rows of length 1. A count is made binary (b), augmented (a) or logarithmic (l)."""
    if term_weighting == "l":
        weights = 1 + np.log2(counts.data)
    elif term_weighting == "a" and counts.nnz:
        weights = 0.5 + 0.5 * counts.data / per_entry(counts, counts.max(axis=1).toarray().ravel())
    else:
        weights = np.ones(counts.nnz)
    return unit_rows(with_data(counts, weights * idf[counts.indices]))
