"""The one rule that adds most to each page's score."""

from collections.abc import Callable

import numpy as np

from hypertools.arrays.numeric import Bools, Ints, slices
from hypertools.arrays.sparse import per_entry, row_maxima, with_data
from hypertools.features.places import place
from hypertools.score.weight_block import WeightBlock
from hypertools.store.web import Web

_ENTRIES_AT_ONCE = 1 << 22


def weightiest_rules(
    web: Web, blocks: list[WeightBlock], target: Ints, applies: Callable[[WeightBlock], Bools]
) -> Ints:
    """For each page, the weight that adds most to its target class, as a row of the model or -1."""
    most, row = np.zeros(len(web)), np.full(len(web), -1)

    for block in sorted(blocks, key=lambda block: (block.place != "page", block.matrix.nnz)):
        matrix, where = block.matrix, place(web, block.place)
        # No term adds more than the length of what it is a part of, so most pages are ruled out.
        squares = with_data(matrix, np.square(matrix.data)) @ np.square(np.maximum(block.value, 0))
        bound = where.gather(np.sqrt(squares))[np.arange(len(web)), target]
        open_ = np.flatnonzero((bound * 1.0001 > most) & applies(block))
        if not len(open_):
            continue
        largest, term = np.zeros(len(open_)), np.zeros(len(open_), np.int64)
        _, first, same = np.unique(
            where.readings(open_) * block.value.shape[1] + target[open_],
            return_index=True,
            return_inverse=True,
        )
        reader, sizes = where.reader(matrix)
        for part in slices(sizes[open_[first]], _ENTRIES_AT_ONCE):
            pages = open_[first[part]]
            read = reader(pages)
            largest[part], entry = row_maxima(
                read, read.data * block.value[read.indices, per_entry(read, target[pages])]
            )
            term[part] = np.append(read.indices, [0])[entry]
        better = largest[same] > most[open_]
        pages = open_[better]
        most[pages], row[pages] = (
            largest[same[better]],
            block.row[term[same[better]], target[pages]],
        )
    return row
