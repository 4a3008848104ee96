"""Where tasks run: in this process, in local processes, or on a Dask cluster."""

import operator
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from hypertools.workers.threads import in_order, with_cores

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    """How to spread a step. Results never depend on it.

    `jobs` is the number of local processes (default: one per core). `scheduler` is the address
    of a dask.distributed scheduler. `progress` shows a bar if standard error is a terminal.
    With `fork`, processes are copies of this one, which start at once and share its memory. That
    is safe only in a program that runs no other threads.
    """

    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False
    fork: bool = False
    _kept: "_Processes | None" = field(default=None, repr=False, compare=False, kw_only=True)

    def map(
        self, function: Callable[[Task], Result], tasks: Iterable[Task], label: str = ""
    ) -> Iterator[Result]:
        """Yield results in the order of the tasks, holding only a few of either at a time."""
        if self.scheduler:
            results = _on_cluster(function, tasks, self.scheduler)
        elif self._kept:
            results = self._kept.map(partial(function, task) for task in tasks)
        else:
            results = _on_this_machine(function, tasks, self)
        if not (label and self.progress and sys.stderr.isatty()):
            return results
        from tqdm import tqdm

        total = len(tasks) if isinstance(tasks, Sized) else None
        return iter(tqdm(results, label, total, leave=False, unit=" batches", delay=0.5))

    @contextmanager
    def kept(self) -> Iterator["Workers"]:
        """The same workers, with one set of processes for all maps. Functions must be small."""
        with closing(_Processes(operator.call, self)) as processes:
            yield replace(self, _kept=processes)

    def call(self, function: Callable[[Task], Result], task: Task) -> Result:
        """Run one task where the data is, so that it does not pass through a Dask client."""
        [result] = self.map(function, [task])
        return result


ALL_CORES, ONE_CORE = Workers(), Workers(1)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Processes:
    """Local processes that apply one function, started when first needed."""

    def __init__(self, function: Callable[[Any], Any], workers: Workers) -> None:
        self._function, self._most = function, workers.jobs or _cores()
        # Elsewhere, the system's own libraries do not survive a fork.
        self._fork = workers.fork and sys.platform == "linux"
        self._pool: Any = None

    def map(self, tasks: Iterable[Any]) -> Iterator[Any]:
        tasks = iter(tasks)
        first = list(islice(tasks, self._most))
        if len(first) < 2:
            yield from map(partial(with_cores, self._most, self._function), chain(first, tasks))
            return
        from hypertools.workers.processes import Pool

        if not self._pool or self._pool.size < len(first):
            self.close()
            self._pool = Pool(self._function, len(first))
            if self._fork:
                self._pool.fork()
            else:
                self._pool.start(first[0])
        yield from in_order(self._pool.submit, chain(first, tasks), 3 * self._most)

    def close(self) -> None:
        if self._pool:
            self._pool.close()


def _on_this_machine(
    function: Callable[[Task], Result], tasks: Iterable[Task], workers: Workers
) -> Iterator[Result]:
    with closing(_Processes(function, workers)) as processes:
        yield from processes.map(tasks)


def _on_cluster(
    function: Callable[[Task], Result], tasks: Iterable[Task], address: str
) -> Iterator[Result]:
    from hypertools.workers import cluster

    with cluster.connected(address) as client:
        window = 4 * max(8, cluster.threads_of(client))
        yield from in_order(partial(cluster.submit, client, function), tasks, window)
