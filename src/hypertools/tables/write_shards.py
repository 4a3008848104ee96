"""Writing one file from the results of many shards, wherever those were computed."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import pyarrow as pa

from hypertools.errors import UsageError
from hypertools.files import files
from hypertools.files.paths import STANDARD, PathLike, absolute
from hypertools.tables.writer import check_table_path, write_tables
from hypertools.workers.dispatch import Workers

Shard = TypeVar("Shard")
Tally = TypeVar("Tally")


@contextmanager
def scratch_folder(output: PathLike, workers: Workers) -> Iterator[str]:
    """A folder that every worker can reach. For a cluster it lies beside the output."""
    if not workers.scheduler:
        with tempfile.TemporaryDirectory(prefix="hypertools-") as folder:
            yield folder
        return
    if output == STANDARD:
        raise UsageError("--scheduler needs -o, with a path that the workers can write to")
    parent, name = absolute(output).rsplit("/", 1)
    folder = f"{parent}/.{name}.{os.urandom(4).hex()}.partial"
    try:
        yield folder
    finally:
        files.remove_folder(folder)


def write_by_shard(
    compute: Callable[[Shard], pa.Table],
    shards: Sequence[Shard],
    output: PathLike,
    workers: Workers,
    label: str,
) -> int:
    """Returns the number of rows written."""
    return sum(write_and_tally(compute, len, shards, output, workers, label))


def write_and_tally(
    compute: Callable[[Shard], pa.Table],
    tally: Callable[[pa.Table], Tally],
    shards: Sequence[Shard],
    output: PathLike,
    workers: Workers,
    label: str,
) -> list[Tally]:
    """Returns what `tally` makes of each shard's table."""
    check_table_path(output)
    if not workers.scheduler:
        tallies: list[Tally] = []

        def tables() -> Iterator[pa.Table]:
            for table in workers.map(compute, shards, label):
                tallies.append(tally(table))
                yield table

        write_tables(tables(), output)
        return tallies
    with scratch_folder(output, workers) as folder:
        paths = [f"{folder}/{number}" for number in range(len(shards))]
        tallies = list(workers.map(partial(_store, compute, tally), [*zip(paths, shards)], label))
        workers.call(partial(_join, absolute(output)), paths)
        return tallies


def _store(
    compute: Callable[[Shard], pa.Table],
    tally: Callable[[pa.Table], Tally],
    task: tuple[str, Shard],
) -> Tally:
    files.write_scratch(task[0], table := compute(task[1]))
    return tally(table)


def _join(output: str, paths: list[str]) -> int:
    return write_tables(map(files.read_scratch, paths), output)
