"""Where a weighted rule reads: on the page itself, or on the pages that links join it to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats, Ints
from hypertools.arrays.sparse import Sparse, mapping, presence, row_sums, scale_rows, with_data
from hypertools.features.groups import groups, parents
from hypertools.store.web import Web

# A page that no page links to is judged by the rules of this place alone, if a model has any.
UNLINKED = "unlinked_page"


class PlaceName(NamedTuple):
    says: str  # as the subject of a sentence
    evidence: tuple[str, ...] = ("links",)  # `--without` any of these kinds removes the place
    since: int = 1  # the format version that brought it
    is_plural: bool = True


PLACES = {
    "page": PlaceName("It", (), is_plural=False),
    UNLINKED: PlaceName("It", is_plural=False),
    "linking_pages": PlaceName("Pages that link to it"),
    "linked_pages": PlaceName("Pages that it links to"),
    "mutual_pages": PlaceName("Pages linked with it both ways"),
    "beside_pages": PlaceName("Pages next to it in lists of links"),
    "neighbours": PlaceName("Its neighbours"),
    "page_and_neighbours": PlaceName("It and its neighbours"),
    "parent_page": PlaceName("Its parent page", ("url",), 2, is_plural=False),
    "child_pages": PlaceName("Pages below it in the site", ("url",), 2),
    "group": PlaceName("Similar pages in its section", ("markup", "url"), 2),
    "lookalikes": PlaceName("Pages that look like it", ("markup",), 2),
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
        for step in self._transposed_steps:
            spread = step @ spread
        return spread if self.own is None else spread - self.own[:, None] * values

    @cached_property
    def _transposed_steps(self) -> list[Sparse]:
        return [step.T for step in self.steps]

    def reader(self, matrix: Sparse) -> tuple[Callable[[Ints], Sparse], Array]:
        """What gives some rows of `gather(matrix)`, and about how many entries each row costs."""
        if not self.steps:
            return lambda pages: matrix[pages], np.diff(matrix.indptr)
        # From the right, so that a long list or a large group is summed once for all its pages.
        inner = reduce(lambda product, step: step @ product, reversed(self.steps[1:]), matrix)

        def rows(pages: Ints) -> Sparse:
            found = self.steps[0][pages] @ inner
            if self.own is not None:
                found = found - scale_rows(matrix[pages], self.own[pages])
                found.data[np.abs(found.data) < 1e-6] = 0
            return found

        return rows, presence(self.steps[0]) @ np.diff(inner.indptr).astype(np.float32)

    def readings(self, pages: Ints) -> Ints:
        """A number for each page. Those that share one read the same, as a group's pages do."""
        if not self.steps or self.own is not None:
            return pages
        first = self.steps[0]
        if np.diff(first.indptr).max() > 1 or (first.data != 1).any():
            return pages
        read: Ints = (first @ np.arange(1.0, first.shape[1] + 1)).astype(np.int64)[pages]
        return read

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


def lacks_its_links(web: Web) -> Bools:
    """The pages that nothing links to, in a site where most are so: the crawl is only a sample."""
    pages = unlinked(web) if web.markup is None else unlinked(web) & ~web.markup.in_menu
    lacking: Bools = pages & (web.site_means(pages) > 0.5)[web.site]
    return lacking


def place(web: Web, name: str) -> Place:
    return web.remember(("place", name), lambda: _place(web, name))


def _place(web: Web, name: str) -> Place:
    if name == "page":
        return Place()
    if name == UNLINKED:
        return Place((mapping(np.where(unlinked(web), np.arange(len(web)), -1), len(web)),))
    if name == "parent_page":
        return Place((mapping(parents(web), len(web)),))
    if name == "child_pages":
        down = mapping(parents(web), len(web)).T.tocsr()
        return Place((scale_rows(down, 1 / np.maximum(row_sums(down), 1)),))
    if name in ("group", "lookalikes"):
        firsts, group = np.unique(groups(web, by_folder=name == "group"), return_inverse=True)
        member = mapping(group, len(firsts))
        return Place((member, scale_rows(member.T.tocsr(), 1 / np.bincount(group))))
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
