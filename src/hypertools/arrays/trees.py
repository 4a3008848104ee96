"""Trees whose nodes are numbered in document order, so that a subtree is a range of numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from hypertools.arrays.numeric import Array, Bools, Ints, offsets_of, stable_order


def in_any_range(starts: Ints, stops: Ints, size: int) -> Bools:
    """Which of `size` positions lie in one of the ranges."""
    changes = np.bincount(starts, minlength=size + 1) - np.bincount(stops, minlength=size + 1)
    return np.cumsum(changes[:size]) > 0


def range_sums(values: Array, starts: Ints, stops: Ints) -> Ints:
    sums = offsets_of(values)
    totals: Ints = sums[stops] - sums[starts]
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
        order = stable_order(self.depth)
        keys = self.depth[order] << 32 | order
        parent = np.empty(len(self), np.int64)
        parent[order] = order[np.searchsorted(keys, keys - (1 << 32)) - 1]
        return np.where(self.depth > 0, parent, -1)

    def within(self, marked: Bools) -> Bools:
        """The marked nodes, and all that they hold."""
        return in_any_range(np.flatnonzero(marked), self.end[marked], len(self))

    def holding(self, marked: Bools) -> Bools:
        """The marked nodes, and all that hold one."""
        return range_sums(marked, np.arange(len(self)), self.end) > 0

    def outermost(self, marked: Bools) -> Ints:
        """For each node, the outermost marked node that it is or lies in, or -1."""
        nodes = np.flatnonzero(marked)
        ends = self.end[nodes]
        nodes = nodes[nodes >= np.append([0], np.maximum.accumulate(ends))[:-1]]
        latest = np.full(len(self), -1)
        latest[nodes] = nodes
        np.maximum.accumulate(latest, out=latest)
        return np.where(np.arange(len(self)) < self.end[latest], latest, -1)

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
