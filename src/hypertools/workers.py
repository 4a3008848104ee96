"""Where tasks run: in this process, in local processes, or on a Dask cluster."""

import operator
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from hypertools.errors import DataError, UsageError

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_SECONDS = 15
_process_function: Callable[[Any], Any]


@dataclass(frozen=True)
class Workers:
    """How to spread a step. Results never depend on it.

    `jobs` is the number of local processes (default: one per core). `scheduler` is the address
    of a dask.distributed scheduler. `progress` shows a bar if standard error is a terminal.
    """

    jobs: int | None = None
    scheduler: str | None = None
    progress: bool = False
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
            results = _on_this_machine(function, tasks, self.jobs or _cores())
        if not (label and self.progress and sys.stderr.isatty()):
            return results
        from tqdm import tqdm

        total = len(tasks) if isinstance(tasks, Sized) else None
        return iter(tqdm(results, label, total, leave=False, unit=" batches", delay=0.5))

    @contextmanager
    def kept(self) -> Iterator["Workers"]:
        """The same workers, with one set of processes for all maps. Functions must be small."""
        with closing(_Processes(operator.call, self.jobs or _cores())) as processes:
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


def _in_order(submit: Callable[[Task], Any], tasks: Iterable[Task], window: int) -> Iterator[Any]:
    pending: deque[Any] = deque()
    for task in tasks:
        pending.append(submit(task))
        if len(pending) >= window:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


class _Processes:
    """Local processes, started when first needed. Each inherits `function` without a copy."""

    def __init__(self, function: Callable[[Any], Any], most: int) -> None:
        self._function, self._most = function, most
        self._pool: Any = None
        self._started = 0

    def map(self, tasks: Iterable[Any]) -> Iterator[Any]:
        tasks = iter(tasks)
        first = list(islice(tasks, self._most))
        if len(first) < 2:
            yield from map(self._function, chain(first, tasks))
            return
        import multiprocessing
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

        if self._started < len(first):
            self.close()
            # A forked process has the libraries loaded.
            context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
            self._pool = ProcessPoolExecutor(len(first), context, _start_process, (self._function,))
            self._started = len(first)
        submit = partial(self._pool.submit, _run)
        try:
            yield from _in_order(submit, chain(first, tasks), 3 * self._most)
        except BrokenProcessPool:
            raise DataError(
                "a worker process was killed; if memory ran out, lower --jobs"
            ) from None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _on_this_machine(
    function: Callable[[Task], Result], tasks: Iterable[Task], jobs: int
) -> Iterator[Result]:
    with closing(_Processes(function, jobs)) as processes:
        yield from processes.map(tasks)


def _start_process(function: Callable[[Any], Any]) -> None:
    import multiprocessing
    import signal
    import threading

    global _process_function
    _process_function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        # An orphan would keep the output's lock, and write beside the next run.
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _run(task: Any) -> Any:
    return _process_function(task)


def _on_cluster(
    function: Callable[[Task], Result], tasks: Iterable[Task], address: str
) -> Iterator[Result]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(
            '--scheduler needs the dask extra: run pip install ".[dask]" in the hypertools checkout'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise DataError(f"{address}: no Dask scheduler answers there; check --scheduler") from None
    with client:
        window = 4 * max(8, sum(client.nthreads().values()))
        yield from _in_order(lambda task: client.submit(function, task, pure=False), tasks, window)
