"""How alike two pages are: the covariance of a model's errors on them.

It is a sum of products of cosines, so it is a valid covariance. Only the columns that are asked
for are ever computed, so the cost is linear in the pages.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack

from hypertools.arrays.numeric import Array, Bools, Floats, Ints
from hypertools.arrays.sparse import Sparse, row_sums, scale_rows, unit_rows, with_data
from hypertools.features.groups import folder_kinds, groups_by, path_matrix
from hypertools.features.views import VIEWS
from hypertools.store.web import Web

# Families of views, each with its share of the cosine of two pages' features.
_FAMILIES: tuple[tuple[float, dict[str, float]], ...] = (
    (
        0.078,
        {
            "content": 1,
            "text": 1,
            "opening": 0.6,
            "headings": 0.5,
            "title": 0.5,
            "text_shapes": 0.5,
        },
    ),
    (0.063, {"title": 1, "title_shapes": 0.7, "top_heading": 0.5}),
    (0.1, {"tag_pairs": 1, "classes": 1, "short_texts": 0.6}),
    (0.05, {"layout": 1, "shares": 0.5}),
    (0.15, {"linking_pages": 1, "list_headings": 0.7, "anchor_shapes": 0.5}),
    (0.046, {"size": 0.7, "standing": 0.7, "hierarchy": 1}),
    (0.058, {"url": 1, "url_shape": 1}),
)
# This much of the pages' mean is taken from each before the cosine.
_CENTRING = 0.75
# The variance that pages share by being in one group, whatever the model thinks of them.
_GROUP = 0.12
# All else is in proportion to the two pages' doubt, of which even a sure page has this much.
_LEAST_DOUBT = 0.28
_DOUBTFUL_GROUP, _SITE, _TEMPLATE, _SCORES, _TEMPLATE_AND_SCORES = 0.085, 0.19, 0.088, 0.58, 0.029
_OTHER_FOLDER = 0.78  # those four count this much in any folder, and 1 more in the same one
_EXACT_TEMPLATE, _FEATURES_AND_SCORES = 0.022, 0.12
_FEATURE_POWERS = (0.18, 0.051, 0.028)  # of the cosine, its square and its fourth power


class PageTraits:
    """What likeness reads of a web's pages. It is computed once for all the web's sites.

    If the sites are `joint`, an answer on one says as much about the others as about its own.
    """

    def __init__(self, web: Web, evidence: Collection[str], *, joint: bool = False) -> None:
        self.site, self.joint = web.site, joint and len(web.site_names) > 1
        views = {name for _, family in _FAMILIES for name in family}
        # The content stands for the text, where there is markup to find it by.
        views.discard("text" if "markup" in evidence else "content")
        matrices = {name: _matrix(web, name, evidence) for name in sorted(views)}
        self.families: list[tuple[float, Sparse]] = []
        for share, family in _FAMILIES:
            parts = [
                matrix * weight
                for name, weight in family.items()
                if (matrix := matrices.get(name)) is not None
            ]
            if parts:
                self.families.append((share, hstack(parts, format="csr", dtype=np.float32)))
        self.group = groups_by(web, evidence)
        self.paths = (
            path_matrix(web, web.site)
            if "markup" in evidence
            else csr_array((len(web), 1), dtype=np.float32)
        )
        self.folder = folder_kinds(web) if "url" in evidence else web.site


def _matrix(web: Web, name: str, evidence: Collection[str]) -> Sparse | None:
    if name == "linking_pages":
        return unit_rows(web.graph.reversed.matrix) if "links" in evidence else None
    view = VIEWS[name]
    if not view.is_allowed(evidence):
        return None
    found = view.source.features(web)
    if view.source.is_open_ended:
        return found.matrix.tocsr()
    return found.matrix[:, np.flatnonzero(view.source.allowed(found.names, evidence))].tocsr()


class Likeness:
    """Among some pages of a web, usually one site's, which are numbered from 0 here.

    `chances` has shape (pages, classes), and its rows sum to 1.
    """

    def __init__(self, traits: PageTraits, pages: slice, chances: Floats) -> None:
        self.group, self.site, self._folder = (
            column[pages] for column in (traits.group, traits.site, traits.folder)
        )
        self.group, self._joint = self.group - (pages.start or 0), traits.joint
        self._paths, self._roots = traits.paths[pages], np.sqrt(chances, dtype=np.float32)
        self.doubt = np.sqrt(_LEAST_DOUBT + 1 - np.square(chances).sum(1), dtype=np.float32)
        total = sum(share for share, _ in traits.families)
        # A centred cosine is a sparse product plus a few dense columns for the mean.
        scaled, left, right = [csr_array((len(self), 0), dtype=np.float32)], [], []
        self._own_cosine = np.zeros(len(self), np.float32)
        for share, whole in traits.families:
            matrix = whole[pages]
            used, columns = (
                np.unique(matrix.indices, return_inverse=True)
                if 20 * matrix.nnz < matrix.shape[1]
                else (None, None)
            )
            if used is not None:  # a small site in a large shard
                matrix = csr_array((matrix.data, columns, matrix.indptr), (len(self), len(used)))
            mean = _CENTRING * (matrix.T @ np.full(len(self), 1 / len(self)))
            offset = mean @ mean / 2 - matrix @ mean
            squares = row_sums(with_data(matrix, np.square(matrix.data))) + 2 * offset
            factor = (squares > 1e-6) * np.sqrt(share / total / np.maximum(squares, 1e-6))
            scaled.append(scale_rows(matrix, factor))
            left += [factor * offset, factor]
            right += [factor, factor * offset]
            self._own_cosine += (squares > 1e-6) * np.float32(share / total)
        self._features = hstack(scaled, format="csr")
        self._left, self._right = (
            np.array(side, np.float32).reshape(-1, len(self)).T for side in (left, right)
        )

    def __len__(self) -> int:
        return len(self.group)

    @property
    def entries(self) -> int:
        """What one column of `between` costs for all pages."""
        return int(self._features.nnz) + len(self)

    def between(self, rows: Ints | slice, columns: Ints) -> tuple[Floats, Floats]:
        """Shape (rows, columns): the covariance's fixed part, and the part that doubt scales."""

        def cosines(matrix: Sparse) -> Array:
            own = matrix if isinstance(rows, slice) and rows == slice(None) else matrix[rows]
            chosen = matrix[columns].T
            product: Array = (
                own @ chosen.toarray() if len(columns) <= 16 else (own @ chosen).toarray()
            )
            return product

        def same(column: Ints) -> Bools:
            equal: Bools = column[rows, None] == column[columns]
            return equal

        features = cosines(self._features) + self._left[rows] @ self._right[columns].T
        scores = self._roots[rows] @ self._roots[columns].T
        return _parts(
            same(self.group),
            same(self.site) | self._joint,
            same(self._folder) | self._joint,
            cosines(self._paths),
            scores,
            features,
        )

    def covariance(self, rows: Ints | slice, columns: Ints) -> Floats:
        fixed, scaled = self.between(rows, columns)
        covariance: Floats = fixed + self.doubt[rows, None] * self.doubt[columns] * scaled
        return covariance

    @cached_property
    def variance(self) -> Floats:
        true, has_paths = np.ones(len(self), bool), np.diff(self._paths.indptr) > 0
        fixed, scaled = _parts(
            true, true, true, has_paths * np.float32(1), true * np.float32(1), self._own_cosine
        )
        variance: Floats = fixed + np.square(self.doubt) * scaled
        return variance

    def correlation(self, rows: Ints | slice, columns: Ints) -> Floats:
        correlation: Floats = self.covariance(rows, columns) / np.sqrt(
            self.variance[rows, None] * self.variance[columns]
        )
        return correlation


def _parts(
    same_group: Bools,
    same_site: Bools,
    same_folder: Bools,
    paths: Array,
    scores: Array,
    features: Array,
) -> tuple[Floats, Floats]:
    template, scores, squared = (
        np.square(np.square(paths)),
        np.square(np.square(scores)),
        np.square(features),
    )
    place = (np.float32(_OTHER_FOLDER) + same_folder) * same_site
    scaled = place * (
        _SITE + _TEMPLATE * template + scores * (_SCORES + _TEMPLATE_AND_SCORES * template)
    )
    scaled += np.float32(_DOUBTFUL_GROUP) * same_group + _EXACT_TEMPLATE * np.square(
        np.square(template)
    )
    first, second, fourth = _FEATURE_POWERS
    scaled += features * (first + _FEATURES_AND_SCORES * scores) + squared * (
        second + fourth * squared
    )
    return np.float32(_GROUP) * same_group, scaled
