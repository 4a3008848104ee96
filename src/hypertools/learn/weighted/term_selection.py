"""Which terms the weighted method may learn: those likely to mean the same on another site.

A term must be on several pages, and on two sites, which keeps out one site's names. Both floors
give way where the labels cannot meet them: for a rare class, and for a class whose pages on some
site share no vocabulary with its pages elsewhere, as when they are in another language.
"""

import numpy as np
import pyarrow as pa

from hypertools.arrays.numeric import Bools, Floats, Ints, find_sorted
from hypertools.arrays.sparse import Sparse, mapping, per_entry, presence, tally
from hypertools.features.matrix import Features
from hypertools.features.views import View
from hypertools.features.words import Words
from hypertools.learn.training import Training

# The floor on pages grows with the crawl, from 2 to 6.
_PAGES_PER_OCCURRENCE = 500
_HIGHEST_PAGE_FLOOR = 6
# A term is typical of some pages if it is this much more frequent on them than on the others.
_TYPICAL_CONTRAST = 0.25
# A cell is isolated if less than this share of its typical words is seen with its class elsewhere.
_ISOLATED_BELOW = 0.3


class TermSelection:
    """A cell is the labelled pages of one class on one site."""

    def __init__(self, training: Training, *, across_sites: bool) -> None:
        web, labels = training.web, training.labels
        self._min_sites = training.options.min_sites or 1  # a floor that never gives way
        self._evidence = training.evidence
        self._views: dict[str, tuple[Sparse, pa.Array]] = {}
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
            found, source = view.source.features(self._web), view.source
            columns = self._columns(found) if source.is_open_ended else np.arange(len(found.keys))
            columns = columns[source.allowed(found.terms(columns), self._evidence)]
            self._views[view.name] = found.matrix[:, columns], found.terms(columns)
        return self._views[view.name]

    def _columns(self, found: Features) -> Ints:
        matrix = found.matrix
        family = self._web.family
        sites = np.diff((presence(matrix.T) @ mapping(family[self._web.site], len(family))).indptr)
        frequent = np.diff(matrix.indptr) >= self._page_floor
        frequent |= self._typical_of_any(self._rare_classes, matrix)
        shared = (sites >= self._site_floor) | self._typical_of_any(self._isolated_cells, matrix)
        return np.flatnonzero(frequent & shared & (sites >= self._min_sites))

    def _typical_of_any(self, sets: Sparse, matrix: Sparse) -> Bools:
        typical = np.zeros(matrix.shape[1], bool)
        if sets is not None and sets.shape[0]:
            counts, contrast = self._contrasts(sets, presence(matrix.T).T.tocsr())
            typical[counts.indices[contrast > 0]] = True
        return typical

    def _contrasts(self, sets: Sparse, present: Sparse) -> tuple[Sparse, Floats]:
        """The pages of each set that have each term, and each such count's contrast if typical.

        A set is compared with the other labelled pages of its sites or, if there are none, of all.
        """
        web, known = self._web, np.flatnonzero(self._known)
        labelled = tally(web.site[known], known, (len(web.site_names), len(web)))
        sites_of_set = presence(sets @ labelled.T)
        size = np.diff(sets.indptr)
        others = sites_of_set @ np.diff(labelled.indptr) - size
        counts = (sets @ present).tocsr()
        row = per_entry(counts, np.arange(len(size)))
        by_site = labelled @ present
        nearby = _at(sites_of_set @ by_site, row, counts.indices)
        around = np.where(others[row] > 0, nearby, by_site.sum(0)[counts.indices])
        others = np.maximum(np.where(others > 0, others, len(known) - size), 1)
        contrast = counts.data / size[row] - (around - counts.data) / others[row]
        return counts, contrast * ((contrast >= _TYPICAL_CONTRAST) & (counts.data > 1))

    def _isolated(self, cells: Sparse, class_of_cell: Ints, of_class: Sparse) -> Ints:
        present = presence(Words("text").features(self._web).matrix.tocsr())
        counts, contrast = self._contrasts(cells, present)
        cell = per_entry(counts, np.arange(cells.shape[0]))
        elsewhere = _at(of_class @ present, class_of_cell[cell], counts.indices) > counts.data
        typical, shared = (
            np.bincount(cell, np.square(contrast) * kept, cells.shape[0]) for kept in (1, elsewhere)
        )
        is_only_cell = np.bincount(class_of_cell)[class_of_cell] == 1
        return np.flatnonzero(is_only_cell | (shared < _ISOLATED_BELOW * typical))


def _at(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    matrix = matrix.tocsr()
    matrix.sort_indices()
    keys = per_entry(matrix, np.arange(matrix.shape[0]) * matrix.shape[1]) + matrix.indices
    return np.append(matrix.data, [0])[find_sorted(keys, rows * matrix.shape[1] + columns)]
