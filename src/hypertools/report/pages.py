"""One system's scores, with a row for each page."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode, dictionary_encode_sorted, to_numpy
from hypertools.arrays.numeric import Floats, Ints, best_among
from hypertools.evaluate.truth import sites_of
from hypertools.tables.score_matrix import ScoreMatrix
from hypertools.urls.addresses import Addresses


@dataclass(frozen=True)
class Pages:
    """A page that was scored in several folds has the scores of its first."""

    name: str  # of the system
    urls: pa.Array
    sites: list[str]
    site: Ints
    folds: list[str]  # one empty name, if the scores have no folds
    fold: Ints
    classes: list[str]
    score: Floats  # shape (pages, classes), NaN where there is no row
    unrefined: Floats | None  # the same, before `hubs`
    decided: Ints  # the predicted class, or -1
    answer: pa.Array  # the URL of the answered page that decided the class, or empty

    @classmethod
    def of(cls, table: pa.Table, name: str) -> "Pages":
        page, urls = dictionary_encode(table["url"].cast(pa.string()))
        first = np.unique(page, return_index=True)[1]
        fold, folds = dictionary_encode(_optional(table, "fold"))
        is_shown = fold == fold[first][page]
        shown = table.filter(is_shown)
        matrix = ScoreMatrix.of_rows(shown, name, page[is_shown], len(urls))
        unrefined = None
        if "unrefined" in table.column_names:
            unrefined = matrix.score.copy()
            unrefined[matrix.cells] = to_numpy(shown["unrefined"])
        site, sites = dictionary_encode_sorted(sites_of(table.take(first), "url"))
        return cls(
            name,
            urls,
            sites.to_pylist(),
            site,
            folds.to_pylist(),
            fold[first],
            matrix.classes,
            matrix.score,
            unrefined,
            best_among(matrix.score, matrix.predicted),
            _optional(table, "answer").take(first).combine_chunks(),
        )

    def __len__(self) -> int:
        return len(self.urls)

    @cached_property
    def addresses(self) -> Addresses:
        return Addresses(self.urls.to_pylist())

    @property
    def best_score(self) -> Floats:
        """That of each page's class or, if it has none, its highest."""
        own = self.score[np.arange(len(self)), self.decided]
        return np.where(self.decided >= 0, own, np.nanmax(self.score, 1))


def _optional(table: pa.Table, column: str) -> pa.ChunkedArray:
    if column not in table.column_names:
        return pa.chunked_array([pa.repeat("", len(table))])
    return table[column].cast(pa.string()).fill_null("")
