"""Array helpers that every step shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]


def offsets_of(lengths: Array) -> Ints:
    """Where each run starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Ints:
    """`range(start, start + length)` for every pair, joined into one array."""
    offsets = offsets_of(lengths)
    positions: Ints = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return positions


def find_sorted(known: Array, wanted: Array) -> Ints:
    """The position of each wanted value in the sorted array `known`, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    position = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[position] == wanted, position, -1)


def find_first(known: Array, wanted: Array) -> Ints:
    """The first position of each wanted value in `known`, or -1."""
    values, first = np.unique(known, return_index=True)
    return np.append(first, -1)[find_sorted(values, wanted)]


def run_starts(values: Array) -> Bools:
    """True where a value differs from the one before it."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def distinct(values: Array) -> Array:
    """The sorted distinct values. On large integer arrays this is much faster than np.unique."""
    values = np.sort(values)
    return values[run_starts(values)]


def slices(costs: Array, budget: float) -> list[slice]:
    """Consecutive slices that each cost about `budget`, or hold one item that costs more."""
    starts = np.flatnonzero(run_starts(offsets_of(costs)[:-1] // budget)).tolist()
    return [slice(a, b) for a, b in zip(starts, [*starts[1:], len(costs)])]


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def numbers(column: pa.Array | pa.ChunkedArray) -> Array:
    values: Array = whole(column).to_numpy(zero_copy_only=False)
    return values


def strings(values: Sequence[str | None]) -> pa.Array:
    return whole(pa.array(values, pa.string()))


def encode(column: pa.Array | pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """A code for each value, and the distinct values in order of first appearance."""
    # Chunks share one dictionary, so their text need not fit into one array.
    is_chunked = isinstance(column, pa.ChunkedArray) and len(column)
    encoded = whole((column if is_chunked else whole(column)).dictionary_encode())
    return numbers(encoded.indices), encoded.dictionary


def encode_sorted(column: pa.Array | pa.ChunkedArray) -> tuple[Ints, pa.Array]:
    """A code for each value, and the distinct values in sorted order."""
    codes, values = encode(column)
    order = numbers(pc.sort_indices(values))
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return rank[codes], values.take(order)


def find_strings(known: pa.Array, wanted: pa.Array) -> Ints:
    """The position of each wanted string in `known`, or -1."""
    return numbers(pc.index_in(wanted, known).fill_null(-1))


@dataclass(frozen=True)
class Runs:
    """A list of numbers for each row: row `i` holds `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    values: Ints

    @classmethod
    def from_arrow(cls, column: pa.Array | pa.ChunkedArray) -> "Runs":
        lists = whole(column)
        return cls(offsets_of(numbers(lists.value_lengths())), numbers(lists.flatten()))

    def to_arrow(self) -> pa.Array:
        return pa.LargeListArray.from_arrays(self.offsets, self.values)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @property
    def rows(self) -> Ints:
        """The row of each value."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def row(self, row: int) -> Ints:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def between(self, rows: slice) -> "Runs":
        offsets = self.offsets[rows.start : rows.stop + 1]
        return Runs(offsets - offsets[0], self.values[offsets[0] : offsets[-1]])

    def take(self, rows: Array) -> "Runs":
        return Runs.from_arrow(self.to_arrow().take(rows))

    def head(self, count: int) -> "Runs":
        lengths = np.minimum(self.lengths, count)
        return Runs(offsets_of(lengths), self.values[ranges(self.offsets[:-1], lengths)])

    def mapped(self, table: Array) -> "Runs":
        return Runs(self.offsets, table[self.values])

    def where(self, keep: Bools) -> "Runs":
        kept = np.flatnonzero(keep)
        return Runs(np.searchsorted(kept, self.offsets), self.values[kept])


class GrowingRuns:
    """Joins runs of 32-bit numbers as they come. Kept apart, they would take twice the memory."""

    def __init__(self) -> None:
        self._lengths: list[Ints] = [np.zeros(0, np.int64)]
        self._values = bytearray()

    def add(self, runs: Runs) -> None:
        self._lengths.append(runs.lengths)
        self._values += runs.values.astype(np.int32, copy=False).data

    def joined(self) -> Runs:
        return Runs(
            offsets_of(np.concatenate(self._lengths)), np.frombuffer(self._values, np.int32)
        )
