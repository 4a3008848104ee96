"""Sparse matrices: building them from runs of numbers, and working on their rows."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array, vstack

from hypertools.arrays.numeric import Array, Floats, Ints, run_starts
from hypertools.arrays.runs import Runs

Sparse: TypeAlias = Any


def as_matrix(runs: Runs, width: int) -> Sparse:
    """A row for each run, with a 1 for each of its values. Repeats are not yet summed."""
    index = np.int32 if len(runs.values) < 2**31 else np.int64
    indices = runs.values.astype(index, copy=False), runs.offsets.astype(index)
    return csr_array((np.ones(len(runs.values), np.float32), *indices), (len(runs), width))


def mapping(columns: Array, width: int) -> Sparse:
    """Sends each row to its column, or to none if that is -1."""
    return as_matrix(Runs(np.arange(len(columns) + 1), columns).where(columns >= 0), width)


def count_by_columns(runs: Runs, columns: Array, width: int) -> Sparse:
    """How often each run has each column. `columns` gives each value's column, or -1."""
    found = runs.mapped(columns)
    if columns.min(initial=0) < 0:
        found = found.where(found.values >= 0)
    # Stored by columns, the repeats stand together without any sorting.
    counts = as_matrix(found, width).tocsc()
    counts.sum_duplicates()
    return counts


def count(runs: Runs, columns: Array, width: int) -> Sparse:
    """`count_by_columns`, stored by rows."""
    return count_by_columns(runs, columns, width).tocsr()


def stacked(matrices: Sequence[Sparse]) -> Sparse:
    """One below another, stored as they are."""
    return matrices[0] if len(matrices) == 1 else vstack(matrices, format=matrices[0].format)


def tally(rows: Array, columns: Array, shape: tuple[int, int]) -> Sparse:
    indices = rows.astype(np.int32), columns.astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), indices), shape)


def with_data(matrix: Sparse, data: Array) -> Sparse:
    return csr_array(
        (data.astype(np.float32, copy=False), matrix.indices, matrix.indptr), matrix.shape
    )


def presence(matrix: Sparse) -> Sparse:
    return with_data(matrix, np.ones(matrix.nnz, np.float32))


def per_entry(matrix: Sparse, of_row: Array) -> Array:
    """Each row's value, repeated for each of its entries."""
    return np.repeat(of_row, np.diff(matrix.indptr))


def row_sums(matrix: Sparse) -> Array:
    sums: Array = matrix @ np.ones(matrix.shape[1], np.float32)
    return sums


def scale_rows(matrix: Sparse, factors: Array) -> Sparse:
    return with_data(matrix, matrix.data * per_entry(matrix, factors.astype(np.float32)))


def unit_rows(matrix: Sparse) -> Sparse:
    """Rows of length 1, or 0 if empty."""
    squares = row_sums(with_data(matrix, np.square(matrix.data)))
    return scale_rows(matrix, 1 / np.sqrt(np.maximum(squares, 1e-20)))


def column_sums(weights: Array, matrix: Sparse) -> Floats:
    """`weights @ matrix`, touching only the rows that have weight."""
    which, rows = np.nonzero(weights)
    offsets = np.searchsorted(which, np.arange(len(weights) + 1)).astype(np.int32)
    sparse = csr_array((weights[which, rows], rows.astype(np.int32), offsets), weights.shape)
    sums: Floats = (sparse @ matrix).toarray()
    return sums


def row_maxima(matrix: Sparse, values: Array) -> tuple[Floats, Ints]:
    """Of `values`, one for each entry: each row's largest, or 0, and the entry that has it."""
    filled = np.flatnonzero(np.diff(matrix.indptr))
    largest, entry = np.zeros(matrix.shape[0], values.dtype), np.zeros(matrix.shape[0], np.int64)
    largest[filled] = np.maximum.reduceat(values, matrix.indptr[filled])
    found = np.flatnonzero(values == per_entry(matrix, largest))
    rows = np.searchsorted(matrix.indptr, found, "right") - 1
    first = run_starts(rows)
    entry[rows[first]] = found[first]
    return largest, entry
