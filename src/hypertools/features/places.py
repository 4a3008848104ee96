"""Where a weighted rule reads: on the page itself, or on the pages that links join it to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats, Ints
from hypertools.arrays.sparse import Sparse, mapping, presence, row_sums, scale_rows, with_data
from hypertools.store.web import Web

# A page that no page links to is judged by the rules of this place alone, if a model has any.
UNLINKED = "unlinked_page"
PLACE_WORDS = {
    "page": "the page",
    UNLINKED: "the page, which no page links to",
    "linking_pages": "pages that link to it",
    "linked_pages": "pages that it links to",
    "mutual_pages": "pages linked with it both ways",
    "beside_pages": "pages listed beside it",
    "neighbours": "its neighbours",
    "page_and_neighbours": "the page and its neighbours",
}
# The places of each of the thesis's propositional representations (section 3.4.1).
REPRESENTATIONS = {1: ("page",), 2: ("page_and_neighbours",), 3: ("page", "neighbours")}


@dataclass(frozen=True)
class Place:
    """How much each page reads of each other page: the product of `steps`, less `own` of itself.

    The product is never formed, so the cost stays linear in the links.
    """

    steps: tuple[Sparse, ...] = ()
    own: Floats | None = None

    def gather(self, values: Array) -> Array:
        """For each page, the weighted sum of the rows of the pages that it reads."""
        gathered = values
        for step in reversed(self.steps):
            gathered = step @ gathered
        return gathered if self.own is None else gathered - self.own[:, None] * values

    def spread(self, values: Array) -> Array:
        """The transpose of `gather`."""
        spread = values
        for step in self.steps:
            spread = step.T @ spread
        return spread if self.own is None else spread - self.own[:, None] * values

    def reach(self, sizes: Array) -> Array:
        """For each page, the total size of the pages that it reads, counting each way to them."""
        for step in reversed(self.steps):
            sizes = presence(step) @ sizes
        return sizes

    def read(self, pages: Ints, matrix: Sparse) -> Sparse:
        """Some rows of `gather(matrix)`, for a sparse matrix."""
        return self.shares(pages, matrix.shape[0]) @ matrix if self.steps else matrix[pages]

    def shares(self, pages: Ints, size: int) -> Sparse:
        """Some rows of the matrix that `gather` multiplies by."""
        itself = mapping(pages, size)
        rows: Any = itself
        for step in self.steps:
            rows = rows @ step
        if self.own is not None:
            rows = rows - scale_rows(itself, self.own[pages])
            rows.data[np.abs(rows.data) < 1e-6] = 0
            rows.eliminate_zeros()
        return rows


def unlinked(web: Web) -> Bools:
    mask: Bools = web.graph.reversed.degree == 0
    return mask


def place(web: Web, name: str) -> Place:
    return web.remember(("place", name), lambda: _place(web, name))


def _place(web: Web, name: str) -> Place:
    if name == "page":
        return Place()
    if name == UNLINKED:
        return Place((mapping(np.where(unlinked(web), np.arange(len(web)), -1), len(web)),))
    outgoing, incoming = web.graph.matrix, web.graph.reversed.matrix
    if name in ("neighbours", "page_and_neighbours"):
        itself = np.full(len(web), -1, np.float32) if name != "neighbours" else None
        return Place((presence(outgoing + incoming),), itself)
    if name == "linking_pages":
        return Place((_pooled(incoming),))
    if name == "mutual_pages":
        return Place((_pooled(outgoing.multiply(incoming).tocsr()),))
    # A page that everything links to, such as a menu's, says little about any one of them.
    telling = 1 / np.sqrt(np.maximum(web.graph.reversed.degree, 1), dtype=np.float32)
    outgoing = with_data(outgoing, telling[outgoing.indices])
    if name == "linked_pages":
        return Place((_pooled(outgoing),))
    # A long list counts as much as a short one, so each of its pages counts less.
    lists = scale_rows(outgoing, 1 / np.maximum(web.graph.degree, 1))
    own = (incoming @ (1 / np.maximum(web.graph.degree, 1)) * telling).astype(np.float32)
    has_others = incoming @ (web.graph.degree > 1).astype(np.float32) > 0
    scale = has_others / np.maximum(incoming @ row_sums(lists) - own, 1e-9)
    return Place((scale_rows(incoming, scale), lists), (own * scale).astype(np.float32))


def _pooled(matrix: Sparse) -> Sparse:
    """Between a mean and a sum: n pages of equal weight count n to the power of 1/4 in all."""
    length = np.sqrt(row_sums(with_data(matrix, np.square(matrix.data))))
    return scale_rows(matrix, 1 / np.sqrt(np.maximum(row_sums(matrix) * length, 1e-20)))
