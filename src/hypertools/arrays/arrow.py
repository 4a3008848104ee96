"""Arrow columns as numpy arrays and as dictionary codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.numeric import Array, Bools, Ints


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


@dataclass(frozen=True)
class Coded:
    """Strings of which few differ, so that a test of each distinct one serves for all."""

    code: Ints  # for each string, a position in `names`
    names: pa.Array

    @classmethod
    def of(cls, column: pa.Array | pa.ChunkedArray) -> "Coded":
        """The column may be coded already."""
        code, names = dictionary_encode(column)
        return cls(code.astype(np.intp), names)

    def take(self, rows: Ints) -> "Coded":
        return Coded(self.code.take(rows), self.names)

    def is_in(self, *names: str) -> Bools:
        return to_numpy(pc.is_in(self.names, strings(names))).take(self.code)

    def where(self, *names: str) -> Ints:
        """The rows that have one of the names."""
        return np.flatnonzero(self.is_in(*names))


def find_few_strings(among: pa.Array, wanted: pa.Array) -> Ints:
    """As `find_strings`, but the few, which must differ, make the hash table."""
    position = np.full(len(wanted) + 1, -1)
    position[find_strings(wanted, among)] = np.arange(len(among))
    return position[:-1]
