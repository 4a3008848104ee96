"""Lists of numbers of any length, one for each row."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import combine_chunks, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, offsets_of, ranges


@dataclass(frozen=True)
class Runs:
    """A list of numbers for each row: row `i` holds `values[offsets[i]:offsets[i + 1]]`."""

    offsets: Ints
    values: Ints

    @classmethod
    def from_arrow(cls, column: pa.Array | pa.ChunkedArray) -> "Runs":
        lists = combine_chunks(column)
        return cls(offsets_of(to_numpy(lists.value_lengths())), to_numpy(lists.flatten()))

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
        return Runs(self.offsets, table.take(self.values))

    def where(self, keep: Bools) -> "Runs":
        kept = np.flatnonzero(keep)
        return Runs(np.searchsorted(kept, self.offsets), self.values[kept])


class Excerpts(Runs):
    """Some blocks of each row of `whole`. They are copied only as far as they are asked for.

    `blocks` has the lengths of each row's blocks, and `kept` has a value for each of those.
    """

    def __init__(self, whole: Runs, blocks: Runs, kept: Bools) -> None:
        self._whole, self._blocks, self._kept = (
            whole,
            blocks,
            Runs(blocks.offsets, kept.view(np.uint8)),
        )
        object.__setattr__(self, "offsets", offsets_of(blocks.values * kept)[blocks.offsets])

    @cached_property
    def values(self) -> Ints:
        return self.between(slice(0, len(self))).values

    def row(self, row: int) -> Ints:
        return self.between(slice(row, row + 1)).values

    def between(self, rows: slice) -> Runs:
        whole, lengths, kept = (
            runs.between(rows).values for runs in (self._whole, self._blocks, self._kept)
        )
        offsets = self.offsets[rows.start : rows.stop + 1]
        return Runs(offsets - offsets[0], whole[np.repeat(kept.view(bool), lengths)])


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
