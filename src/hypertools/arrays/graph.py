"""Directed edges between pages, held so that either end finds them quickly."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats, Ints, distinct, find_sorted, offsets_of


@dataclass(frozen=True)
class Graph:
    """Edges sorted by `start`, then by `end`. `link` numbers them, if they are single links."""

    size: int
    start: Ints
    end: Ints
    link: Ints | None = None

    @classmethod
    def of_pairs(cls, size: int, start: Array, end: Array) -> "Graph":
        """One edge for each distinct pair."""
        return cls(size, *np.divmod(distinct(start.astype(np.int64) * size + end), max(size, 1)))

    @classmethod
    def of_links(cls, size: int, start: Array, end: Array, link: Array) -> "Graph":
        order = np.argsort(start.astype(np.int64) * size + end, kind="stable")
        return cls(size, start[order].astype(np.int64), end[order].astype(np.int64), link[order])

    @cached_property
    def reversed(self) -> "Graph":
        order = np.argsort(self.end, kind="stable")
        link = None if self.link is None else self.link[order]
        return Graph(self.size, self.end[order], self.start[order], link)

    @cached_property
    def degree(self) -> Ints:
        return np.bincount(self.start, minlength=self.size)

    @cached_property
    def offsets(self) -> Ints:
        return offsets_of(self.degree)

    @cached_property
    def keys(self) -> Ints:
        return self.start * self.size + self.end

    @cached_property
    def matrix(self) -> Any:
        """Sparse, with a 1 at (start, end)."""
        from scipy.sparse import csr_array

        ones = np.ones(len(self.end), np.float32)
        indices = self.end.astype(np.int32), self.offsets.astype(np.int32)
        return csr_array((ones, *indices), (self.size, self.size))

    def where(self, keep: Bools) -> "Graph":
        link = None if self.link is None else self.link[keep]
        return Graph(self.size, self.start[keep], self.end[keep], link)

    def has(self, start: Array, end: Array) -> Bools:
        return find_sorted(self.keys, start * self.size + end) >= 0

    def neighbours(self, page: int) -> Ints:
        return self.end[self.offsets[page] : self.offsets[page + 1]]

    def best_of_ends(self, values: Array) -> Floats:
        """For each page, the largest of `values` at the ends of its edges, or minus infinity."""
        best = np.full(self.size, -np.inf)
        linked = self.degree > 0
        best[linked] = np.maximum.reduceat(values[self.end], self.offsets[:-1][linked])
        return best

    def reaches(self, marked: Bools) -> Bools:
        """The pages with an edge to a marked page."""
        reached = np.zeros(self.size, bool)
        reached[self.start[marked[self.end]]] = True
        return reached
