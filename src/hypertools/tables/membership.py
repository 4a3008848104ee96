"""Which class each page has, from a labels file or from another step's scores."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode, to_numpy
from hypertools.arrays.numeric import Floats
from hypertools.errors import DataError
from hypertools.messages import some_of
from hypertools.store.index import Index
from hypertools.tables.labels import LABELS, Labelled, Labels
from hypertools.tables.names import encode_names, name_key
from hypertools.tables.reader import TableSource, read_table, source_name
from hypertools.tables.scores import SCORES, are_probabilities, decisions, read_scores
from hypertools.urls.addresses import Addresses
from hypertools.urls.directory import Directory


def certain(labelled: Labelled) -> dict[str, Floats]:
    return {
        name_key(c): labelled.positive[:, n].astype(float) for n, c in enumerate(labelled.classes)
    }


class Membership:
    """Probabilities are used as they are; any other scores, by their yes or no."""

    def __init__(self, source: TableSource) -> None:
        self.name = source_name(source)
        table = read_table(source, SCORES, LABELS)
        self._labels: Labels | None = None
        if "score" not in table.column_names:
            self._labels = Labels(table)
            self.classes = self._labels.classes
            return
        table = read_scores(table, SCORES)
        score = to_numpy(table["score"])
        self._value = score if are_probabilities(score) else decisions(table).astype(float)
        self._class, self.classes = encode_names(table["class"], self.name)
        self._url, urls = dictionary_encode(table["url"])
        self._addresses = Addresses(urls.to_pylist())

    def require(self, types: Collection[Collection[str]]) -> None:
        """Each type of page that the rules ask for must have a class here."""
        known = {name_key(name) for name in self.classes}
        for classes in types:
            if not known & {name_key(name) for name in classes}:
                raise DataError(
                    f"{self.name}: has no class {' or '.join(classes)}, which the rules need;"
                    f" it has {some_of(self.classes)}"
                )

    def require_pages_of(self, index: Index) -> None:
        if self._labels:
            self._labels.place_paths(index)
        for sites in index.shards():
            pages = index.addresses(sites)
            if any(value.any() for value in self.of(pages["url"], index.directory(sites)).values()):
                return
        raise DataError(
            f"{self.name}: gives no page of {index.name} a class; use the scores of that index"
        )

    def of(self, urls: pa.Array, directory: Directory) -> dict[str, Floats]:
        """By case-folded class, each page's probability."""
        if self._labels:
            return certain(self._labels.match(urls, directory, required=False))
        page = self._addresses.find_once(directory)[self._url]
        values = np.zeros((len(self.classes), len(urls)))
        values[self._class[page >= 0], page[page >= 0]] = self._value[page >= 0]
        return {name_key(name): row for name, row in zip(self.classes, values)}
