"""Which terms the weighted method may learn: those likely to mean the same on another site.

A term must be on several pages, and on two sites, which keeps out one site's names. Both floors
give way where the labels cannot meet them: for a rare class, and for a class whose pages on some
site share no vocabulary with its pages elsewhere, as when they are in another language.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hypertools.arrays.numeric import Bools, Floats, Ints, find_sorted
from hypertools.arrays.sparse import Sparse, mapping, per_entry, presence, tally
from hypertools.features.matrix import Features
from hypertools.features.views import VIEWS, View
from hypertools.learn.training import Training

# The floor on pages grows with the crawl, from 2 to 6.
_PAGES_PER_OCCURRENCE = 500
_HIGHEST_PAGE_FLOOR = 6
# A term is typical of some pages if it is this much more frequent on them than on the others.
_TYPICAL_CONTRAST = 0.25
# A cell is isolated if less than this share of its typical words is seen with its class elsewhere.
_ISOLATED_BELOW = 0.3


class _Typical(NamedTuple):
    """Each pair of a set of pages and a term that is typical of it."""

    row: Ints
    term: Ints
    pages: Floats  # those of the set that have the term
    contrast: Floats


class TermSelection:
    """A cell is the labelled pages of one class on one site."""

    def __init__(self, training: Training, *, across_sites: bool) -> None:
        web, labels = training.web, training.labels
        self._min_sites = training.options.min_sites or 1  # a floor that never gives way
        self._evidence = training.evidence
        self._views: dict[str, tuple[Sparse, pa.Array]] = {}
        self._counted: dict[str, Features] = {}  # those that were needed before `of_view`
        self._web, self._known = web, labels.known
        self._site_floor = 2 if across_sites else 1
        self._page_floor = np.clip(len(web) // _PAGES_PER_OCCURRENCE, 2, _HIGHEST_PAGE_FLOOR)
        page, label = np.nonzero(labels.positive & labels.known[:, None])
        classes = labels.positive.shape[1]
        of_class = tally(label, page, (classes, len(web)))
        is_rare = _TYPICAL_CONTRAST * np.diff(of_class.indptr) < self._page_floor
        self._rare_classes = of_class[np.flatnonzero(is_rare)]  # shape (rare classes, pages)
        self._isolated_cells: Sparse = None  # shape (isolated cells, pages)
        if across_sites and len(page):
            keys, cell = np.unique(
                web.family[web.site[page]] * classes + label, return_inverse=True
            )
            cells = tally(cell, page, (len(keys), len(web)))
            self._isolated_cells = cells[self._isolated(cells, keys % classes, of_class)]

    @property
    def isolated_pages(self) -> Bools:
        """The pages of the cells that are like no other of their class."""
        pages = np.zeros(len(self._web), bool)
        if self._isolated_cells is not None:
            pages[self._isolated_cells.indices] = True
        return pages

    def of_view(self, view: View) -> tuple[Sparse, pa.Array]:
        """The terms that may be learned: their values, of shape (pages, terms), and their names."""
        if view.name not in self._views:
            source = view.source
            found = self._counted.pop(view.name, None) or source.features(self._web)
            columns = self._columns(found) if source.is_open_ended else np.arange(len(found.keys))
            columns = columns[source.allowed(found.terms(columns), self._evidence)]
            self._views[view.name] = found.matrix[:, columns], found.terms(columns)
        return self._views[view.name]

    def _columns(self, found: Features) -> Ints:
        pages, family = np.diff(found.matrix.indptr), self._web.family
        present = presence(found.matrix.T)  # shape (terms, pages)
        sites = np.diff((present @ mapping(family[self._web.site], len(family))).indptr)
        # Most terms are on one page, where no floor gives way.
        kept = (pages > 1) & (sites >= self._min_sites)
        for below_floor, sets in (
            (pages < self._page_floor, self._rare_classes),
            (sites < self._site_floor, self._isolated_cells),
        ):
            doubtful = np.flatnonzero(kept & below_floor)
            kept[doubtful] = False
            if sets is not None and sets.shape[0] and len(doubtful):
                kept[doubtful[self._typical(sets, present[doubtful].T.tocsr()).term]] = True
        return np.flatnonzero(kept)

    def _typical(self, sets: Sparse, present: Sparse) -> _Typical:
        """`sets` has shape (sets, pages), and `present` (pages, terms).

        A set is compared with the other labelled pages of its sites or, if there are none, of all.
        """
        web, known = self._web, np.flatnonzero(self._known)
        size, counts = np.diff(sets.indptr), sets @ present
        row = per_entry(counts, np.arange(len(size)))
        enough = counts.data >= np.maximum(_TYPICAL_CONTRAST * size, 2)[row]
        row, term, count = row[enough], counts.indices[enough], counts.data[enough]
        labelled = tally(web.site[known], known, (len(web.site_names), len(web)))
        sites_of_set, by_site = presence(sets @ labelled.T), labelled @ present
        others = sites_of_set @ np.diff(labelled.indptr) - size
        sites = sites_of_set[row]
        entry = per_entry(sites, np.arange(len(row)))
        nearby = np.bincount(entry, _at(by_site, sites.indices, term[entry]), len(row))
        around = np.where(others[row] > 0, nearby, by_site.sum(0)[term])
        others = np.maximum(np.where(others > 0, others, len(known) - size), 1)
        contrast = count / size[row] - (around - count) / others[row]
        kept = contrast >= _TYPICAL_CONTRAST
        return _Typical(row[kept], term[kept], count[kept], contrast[kept])

    def _isolated(self, cells: Sparse, class_of_cell: Ints, of_class: Sparse) -> Ints:
        self._counted["text"] = VIEWS["text"].source.features(self._web)
        present = presence(self._counted["text"].matrix.tocsr())
        cell, term, count, contrast = self._typical(cells, present)
        elsewhere = _at(of_class @ present, class_of_cell[cell], term) > count
        typical, shared = (
            np.bincount(cell, np.square(contrast) * kept, cells.shape[0]) for kept in (1, elsewhere)
        )
        is_only_cell = np.bincount(class_of_cell)[class_of_cell] == 1
        return np.flatnonzero(is_only_cell | (shared < _ISOLATED_BELOW * typical))


def _at(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    # Stored by columns, the entries come out sorted, which is cheaper than sorting them.
    matrix = matrix.tocsc()
    keys = per_entry(matrix, np.arange(matrix.shape[1]) * matrix.shape[0]) + matrix.indices
    wanted = columns.astype(np.int64) * matrix.shape[0] + rows
    return np.append(matrix.data, np.float32(0))[find_sorted(keys, wanted)]
