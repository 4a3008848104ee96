"""The labels of the report's pages, and which predictions they contradict."""

from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Bools, Ints
from hypertools.evaluate.truth import scored_directory
from hypertools.report.pages import Pages
from hypertools.store.index import Index
from hypertools.tables.labels import Labels
from hypertools.tables.names import find_name


@dataclass(frozen=True)
class PageLabels:
    sets: list[list[str]]  # the distinct sets of labels
    code: Ints  # each page's set
    is_mistake: Bools

    @classmethod
    def none(cls, pages: Pages) -> "PageLabels":
        return cls([[]], np.zeros(len(pages), np.int64), np.zeros(len(pages), bool))

    @classmethod
    def of(cls, pages: Pages, labels: Labels, index: Index | None) -> "PageLabels":
        """To give no class is a mistake too, if a label of the page is among the classes."""
        directory = scored_directory(pages.addresses, index.directory() if index else None)
        positive = labels.match(pages.urls, directory).positive
        _, first, code = np.unique(
            np.packbits(positive, 1), axis=0, return_index=True, return_inverse=True
        )
        has = np.zeros((len(pages), len(pages.classes) + 1), bool)  # the last is "no class"
        names = [*labels.classes]
        for number, name in enumerate(labels.classes):
            if (column := find_name(pages.classes, name)) is not None:
                has[:, column], names[number] = positive[:, number], pages.classes[column]
        has[:, -1] = ~has.any(1)
        is_mistake = positive.any(1) & ~has[np.arange(len(pages)), pages.decided]
        sets = [[names[n] for n in np.flatnonzero(row)] for row in positive[first]]
        return cls(sets, code.ravel(), is_mistake)

    @property
    def labelled(self) -> int:
        return self.with_at_least(1)

    def with_at_least(self, labels: int) -> int:
        return int((np.array([*map(len, self.sets)])[self.code] >= labels).sum())
