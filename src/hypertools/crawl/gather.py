"""Reading some pages' content back from the scratch files of their batches."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode, to_numpy
from hypertools.arrays.numeric import offsets_of, run_starts
from hypertools.crawl import scratch
from hypertools.store.folders import Build


def gather(
    build: Build, plan: pa.Table, columns: Sequence[str] = scratch.CONTENT.schema.names
) -> pa.Table:
    """The content at each `batch` and `row` of the plan, reading only the blocks that hold it."""
    batch, names = dictionary_encode(plan["batch"])
    block, row = np.divmod(to_numpy(plan["row"]), scratch.ROWS_PER_BLOCK)
    order = np.lexsort((block, batch))
    batch, block, row = batch[order], block[order], row[order]
    starts = np.flatnonzero(run_starts(batch) | run_starts(block))
    lowest, highest = (extreme.reduceat(row, starts) for extreme in (np.minimum, np.maximum))
    taken, opened = [], -1
    for start, stop, low, high in zip(starts, [*starts[1:], len(row)], lowest, highest):
        if batch[start] != opened:
            opened = batch[start]
            reader = scratch.CONTENT.open(build, names[opened].as_py())
        rows = reader.get_batch(block[start]).select(columns)
        # Wanted rows mostly lie together, and a slice copies nothing.
        if high - low < 2 * (stop - start):
            taken.append(rows.slice(low, high + 1 - low))
            row[start:stop] -= low
        else:
            taken.append(rows.take(row[start:stop]))
            row[start:stop] = np.arange(stop - start)
    firsts = offsets_of(np.array([len(rows) for rows in taken]))[:-1]
    place = np.empty(len(row), np.int64)
    place[order] = row + np.repeat(firsts, np.diff(starts, append=len(row)))
    gathered = pa.Table.from_batches(taken).combine_chunks()
    in_order = np.array_equal(place, np.arange(len(gathered)))
    return gathered if in_order else gathered.take(place)
