"""Trees whose nodes are numbered in document order, so that a subtree is a range of numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from hypertools.arrays.numeric import Array, Bools, Ints, offsets_of, stable_order


def _painted(starts: Ints, stops: Ints, values: Array, background: int, size: int) -> Array:
    """`size` positions, with a value in each range. The ranges are sorted and apart."""
    bounds, fills = np.empty(2 * len(starts), np.int64), np.full(2 * len(starts) + 1, background)
    bounds[::2], bounds[1::2], fills[1::2] = starts, stops, values
    return np.repeat(fills.astype(values.dtype), np.diff(bounds, prepend=0, append=size))


def _outermost(starts: Ints, stops: Ints) -> Bools:
    """Of sorted ranges that nest, those that lie in no other."""
    return starts >= np.append([0], np.maximum.accumulate(stops))[:-1]


def in_any_range(starts: Ints, stops: Ints, size: int) -> Bools:
    """Which of `size` positions lie in one of the ranges. These are sorted, and may nest."""
    outer = _outermost(starts, stops)
    return _painted(starts[outer], stops[outer], outer[outer], False, size)


def subtree_ends(children: Ints) -> Ints:
    """For each node in document order, the first node that is not inside it."""
    # Count the nodes that have been promised as children but not yet reached. Only a leaf lowers
    # that count, so a subtree ends with the first leaf that is met at the count of its root.
    waiting = offsets_of(children - 1)[:-1]
    order = stable_order(waiting - waiting.min(initial=0))
    leaves = np.flatnonzero((children == 0).take(order))
    ends = np.empty(len(order), np.int64)
    ends[order] = np.repeat(order.take(leaves) + 1, np.diff(leaves, prepend=-1))
    return ends


def or_zero(values: Array, positions: Ints) -> Array:
    """`values[positions]`, with 0 for the position -1."""
    return np.append(values, np.zeros(1, values.dtype)).take(positions)


def range_sums(values: Array, starts: Ints, stops: Ints) -> Ints:
    sums = offsets_of(values)
    totals: Ints = sums.take(stops) - sums.take(starts)
    return totals


def text_hashes(texts: pa.Array) -> Array:
    """A 64-bit hash of each text. Meant for a few distinct values."""
    return np.fromiter(
        map(xxh3_64_intdigest, texts.cast(pa.binary()).to_pylist()), np.uint64, len(texts)
    )


def mixed(values: Array) -> Array:
    """64-bit numbers with their bits spread, as SplitMix64 does, so that sums make a hash."""
    values = (values ^ values >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> 27) * np.uint64(0x94D049BB133111EB)
    spread: Array = values ^ values >> 31
    return spread


@dataclass(frozen=True)
class Trees:
    """Node `i` and all that it holds are the nodes from `i` up to `end[i]`."""

    end: Ints

    def __len__(self) -> int:
        return len(self.end)

    @cached_property
    def depth(self) -> Ints:
        closed = np.cumsum(np.bincount(self.end, minlength=len(self) + 1)[:-1])
        depth: Ints = np.arange(len(self)) - closed
        return depth

    @cached_property
    def parent(self) -> Ints:
        """-1 for a root."""
        # In order of depth, siblings stand together, and the first of them follows its parent.
        order = stable_order(self.depth)
        firsts = np.flatnonzero((np.diff(self.depth, prepend=-1) > 0).take(order))
        parent = np.empty(len(self), np.int64)
        parent[order] = np.repeat(order.take(firsts) - 1, np.diff(firsts, append=len(self)))
        return parent

    def within(self, marked: Ints) -> Bools:
        """For each node, whether it is or lies in one of the marked ones, which are sorted."""
        return in_any_range(marked, self.end[marked], len(self))

    def holding(self, marked: Ints, nodes: Ints) -> Bools:
        """For some nodes, whether each is or holds one of the marked ones, which are sorted."""
        return np.append(marked, [len(self)])[np.searchsorted(marked, nodes)] < self.end[nodes]

    def inherited(self, marked: Ints, values: Array) -> Array:
        """For each node, the value of the outermost marked node that it is or lies in, or 0."""
        outer = _outermost(marked, self.end[marked])
        return _painted(marked[outer], self.end[marked[outer]], values[outer], 0, len(self))

    def innermost(self, marked: Bools, nodes: Ints) -> Ints:
        """For some nodes, the nearest marked node that each is or lies in, or -1."""
        found = nodes.copy()
        climbing = np.flatnonzero(found >= 0)
        while len(climbing := climbing[~marked[found[climbing]]]):
            found[climbing] = self.parent[found[climbing]]
            climbing = climbing[found[climbing] >= 0]
        return found

    def path_hashes(self, steps: Array) -> Array:
        """A 32-bit hash of the `steps` (hashes themselves) from the root down to each node."""
        own = mixed(steps + self.depth.astype(np.uint64))
        changes = np.append(own, np.zeros(1, np.uint64))
        np.subtract.at(changes, self.end, own)
        hashes: Array = (np.cumsum(changes[:-1]) >> 32).astype(np.uint32)
        return hashes
