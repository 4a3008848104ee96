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
    check_table_path(output)
    if not workers.scheduler:
        return write_tables(workers.map(compute, shards, label), output)
    with scratch_folder(output, workers) as folder:
        tasks = [(f"{folder}/{number}", shard) for number, shard in enumerate(shards)]
        paths = list(workers.map(partial(_store, compute), tasks, label))
        return workers.call(partial(_join, absolute(output)), paths)


def _store(compute: Callable[[Shard], pa.Table], task: tuple[str, Shard]) -> str:
    files.write_scratch(task[0], compute(task[1]))
    return task[0]


def _join(output: str, paths: list[str]) -> int:
    return write_tables(map(files.read_scratch, paths), output)
