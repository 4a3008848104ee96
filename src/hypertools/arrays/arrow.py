"""Arrow columns as numpy arrays and as dictionary codes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.numeric import Array, Ints


def combine_chunks(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def to_numpy(column: pa.Array | pa.ChunkedArray) -> Array:
    values: Array = combine_chunks(column).to_numpy(zero_copy_only=False)
    return values


def strings(values: Sequence[str | None]) -> pa.Array:
    return combine_chunks(pa.array(values, pa.string()))


def dictionary_encode(column: pa.Array | pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """A code for each value, and the distinct values in order of first appearance."""
    # Chunks share one dictionary, so their text need not fit into one array.
    is_chunked = isinstance(column, pa.ChunkedArray) and len(column)
    encoded = combine_chunks((column if is_chunked else combine_chunks(column)).dictionary_encode())
    return to_numpy(encoded.indices), encoded.dictionary


def dictionary_encode_sorted(column: pa.Array | pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """A code for each value, and the distinct values in sorted order."""
    codes, values = dictionary_encode(column)
    order = to_numpy(pc.sort_indices(values))
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return rank[codes], values.take(order)


def find_strings(known: pa.Array, wanted: pa.Array) -> Ints:
    """The position of each wanted string in `known`, or -1."""
    return to_numpy(pc.index_in(wanted, known).fill_null(-1))
