"""A few of the design's columns for each class, as one linear map.

A product then costs only the entries of each class's own columns, however many terms the design
has and however little the classes share.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, hstack

from hypertools.arrays.numeric import Array, Floats, Ints, find_first
from hypertools.arrays.sparse import Sparse, per_entry
from hypertools.learn.weighted.design import Design


@dataclass(frozen=True)
class ClassColumns:
    """Weights have the shape of `chosen`. Rows are those of the design."""

    design: Design
    chosen: Ints  # shape (rules, classes): numbers of the design's columns
    matrix: Sparse  # shape (channel, then page, then class; rules * classes)
    order: Ints  # the entry of `chosen` that each column of the matrix stands for
    scales: Floats  # the factor of each column of the matrix

    @classmethod
    def of(cls, design: Design, chosen: Ints) -> "ClassColumns":
        pages, classes = len(design.web), chosen.shape[1]
        height = len(design.channels) * pages * classes
        parts = [csc_array((height, 0), dtype=np.float32)]
        order, scales = [chosen.ravel()[:0]], np.zeros(chosen.size, np.float32)
        for block, entries, term, where in design.locate(chosen.ravel()):
            own = block.matrix[:, term]
            channel = np.array([*map(design.channels.index, block.channels)])[where]
            own.indices *= classes
            own.indices += per_entry(
                own, (channel * pages * classes + entries % classes).astype(np.int32)
            )
            parts.append(csc_array((own.data, own.indices, own.indptr), (height, len(term))))
            order.append(entries)
            scales[entries] = block.scales[where]
        entries = np.concatenate(order)
        return cls(design, chosen, hstack(parts, "csc"), entries, scales[entries])

    def take(self, rules: Ints) -> "ClassColumns":
        """`rules` has shape (fewer rules, classes), and says which rows of `chosen` stay."""
        entries = rules * rules.shape[1] + np.arange(rules.shape[1])
        order = find_first(entries.ravel(), self.order)
        kept = np.flatnonzero(order >= 0)
        chosen = self.chosen.ravel()[entries]
        return ClassColumns(
            self.design, chosen, self.matrix[:, kept], order[kept], self.scales[kept]
        )

    def scores(self, weights: Array) -> Array:
        read = self.matrix @ (weights.astype(np.float32).ravel()[self.order] * self.scales)
        return self.design.gather(read.reshape(-1, len(self.design.web), weights.shape[1]))

    def transposed_product(self, residuals: Array) -> Array:
        product = np.empty(self.chosen.size, np.float32)
        product[self.order] = self._transposed @ self.design.spread(residuals).ravel() * self.scales
        return product.reshape(self.chosen.shape)

    @cached_property
    def _transposed(self) -> Sparse:
        return self.matrix.T
