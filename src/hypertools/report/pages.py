"""One system's scores as a matrix, for the sections of the report that show single pages."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode, dictionary_encode_sorted, strings
from hypertools.arrays.numeric import Floats, Ints, best_among
from hypertools.evaluate.truth import scored_directory, sites_of
from hypertools.store.index import Index
from hypertools.tables.labels import Labels
from hypertools.tables.score_matrix import ScoreMatrix
from hypertools.urls.addresses import Addresses


@dataclass(frozen=True)
class Pages:
    """`decided` is a class's number, or -1 where none is predicted. Unscored cells are NaN."""

    urls: list[str]
    titles: list[str]
    labels: list[tuple[str, ...]]
    folds: list[str]
    sites: list[str]
    site: Ints
    classes: list[str]
    score: Floats
    decided: Ints

    @classmethod
    def of(cls, table: pa.Table, name: str, labels: Labels | None, index: Index | None) -> "Pages":
        page, urls = dictionary_encode(table["url"])
        first = np.unique(page, return_index=True)[1]
        folds = [""] * len(urls)
        if "fold" in table.column_names:  # a page that was scored in several folds shows its first
            fold = dictionary_encode(table["fold"])[0]
            folds = table["fold"].take(first).to_pylist()
            rows = np.flatnonzero(fold == fold[first][page])
        else:
            rows = np.arange(len(table))
        matrix = ScoreMatrix.of_rows(table.take(rows), name, page[rows], len(urls))
        classes, score, decided = (
            matrix.classes,
            matrix.score,
            best_among(matrix.score, matrix.predicted),
        )
        site, sites = dictionary_encode_sorted(sites_of(table.take(first), "url"))

        addresses = Addresses(urls.to_pylist())
        titles, given = [""] * len(urls), [tuple[str, ...]()] * len(urls)
        in_index = index.directory() if index else None
        if index and in_index:
            known = index.addresses(np.flatnonzero(index.chosen), ["title"])
            found = addresses.find(in_index)
            titles = known["title"].take(pa.array(found, mask=found < 0)).fill_null("").to_pylist()
        if labels:
            directory = scored_directory(addresses, in_index)
            for row, column in np.argwhere(labels.match(urls, directory).positive).tolist():
                given[row] += (labels.classes[column],)
        return cls(
            urls.to_pylist(), titles, given, folds, sites.to_pylist(), site, classes, score, decided
        )

    def as_data(self) -> dict[str, object]:
        """What the page's script reads."""
        label, labels = dictionary_encode(strings([", ".join(own) for own in self.labels]))
        scores = [
            [None if s != s else s for s in column] for column in self.score.round(4).T.tolist()
        ]
        return {
            "urls": self.urls,
            "titles": self.titles,
            "sites": self.sites,
            "site": self.site.tolist(),
            "classes": self.classes,
            "decided": self.decided.tolist(),
            "labels": labels.to_pylist(),
            "label": label.tolist(),
            "scores": scores,
        }
