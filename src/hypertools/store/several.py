"""Several indexes that are to be learned from together."""

import os
from collections.abc import Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np

from hypertools.errors import DataError, UsageError
from hypertools.files.paths import PathLike, absolute
from hypertools.store.index import Index
from hypertools.store.sites import Sites

IndexSource: TypeAlias = PathLike | Sequence[PathLike]


def open_indexes(paths: IndexSource, sites: Sites) -> list[Index]:
    """Those that have a chosen site, each once.

    Their words must have been cut and stemmed alike.
    """
    given = (
        [paths]
        if isinstance(paths, str | os.PathLike)
        else [*{absolute(path): path for path in paths}.values()]
    )
    if not given:
        raise UsageError("give one or more indexes")
    if len(given) == 1:
        return [Index(given[0], sites)]
    indexes = [*map(Index, given)]
    names = [index.sites["site"].to_pylist() for index in indexes]
    sites.choose(sorted({*chain(*names)}), ", ".join(index.name for index in indexes))
    for index, own in zip(indexes, names):
        index.chosen = np.array([*map(sites.wants, own)])
        for key in ("language", "stop_words"):
            if index.settings[key] != indexes[0].settings[key]:
                raise DataError(
                    f"{index.name}: differs from {indexes[0].name} in its {key.replace('_', ' ')};"
                    f" preprocess both with the same --{key.replace('_', '-')}"
                )
    return [index for index in indexes if index.chosen.any()]
