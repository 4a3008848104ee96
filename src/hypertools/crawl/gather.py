"""Reading some pages' content back from the scratch files of their batches."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode, to_numpy
from hypertools.arrays.numeric import run_starts
from hypertools.crawl import scratch
from hypertools.store.folders import Build


def gather(
    build: Build, plan: pa.Table, columns: Sequence[str] = scratch.CONTENT.schema.names
) -> pa.Table:
    """The content at each `batch` and `row` of the plan, reading only the blocks that hold it."""
    batch, names = dictionary_encode(plan["batch"])
    block, row = np.divmod(to_numpy(plan["row"]), scratch.ROWS_PER_BLOCK)
    # Wanted rows mostly come in runs, and a slice copies nothing.
    starts = np.flatnonzero(
        run_starts(batch) | run_starts(block) | run_starts(row - np.arange(len(row)))
    )
    runs = zip(batch[starts].tolist(), block[starts].tolist(), range(len(starts)))
    firsts, lengths = row[starts].tolist(), np.diff(starts, append=len(row)).tolist()
    taken = [None] * len(starts)
    for number, of_batch in groupby(sorted(runs), itemgetter(0)):
        reader = scratch.CONTENT.open(build, names[number].as_py())
        for block_number, of_block in groupby(of_batch, itemgetter(1)):
            rows = reader.get_batch(block_number).select(columns)
            for _, _, run in of_block:
                taken[run] = rows.slice(firsts[run], lengths[run])
    return pa.Table.from_batches(taken).combine_chunks()
