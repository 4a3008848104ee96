"""Threads for a step that has only one task, so that the other cores need not stand idle."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
_CORES = ContextVar("cores", default=1)
_MOST_THREADS = 4  # each holds a task in memory, and all share one interpreter


def with_cores(cores: int, function: Callable[[Task], Result], task: Task) -> Result:
    """Run a task that has these cores to itself."""
    before = _CORES.set(cores)
    try:
        return function(task)
    finally:
        _CORES.reset(before)


def in_threads(function: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """As `map`, on the cores of the running task. It pays where numpy or Arrow does the work."""
    if (cores := min(_CORES.get(), len(tasks), _MOST_THREADS)) <= 1:
        yield from map(function, tasks)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(cores) as pool:
        yield from in_order(lambda task: pool.submit(function, task).result, tasks, cores + 1)


def in_order(
    submit: Callable[[Task], Callable[[], Any]], tasks: Iterable[Task], window: int
) -> Iterator[Any]:
    pending: deque[Callable[[], Any]] = deque()
    for task in tasks:
        pending.append(submit(task))
        if len(pending) >= window:
            yield pending.popleft()()
    while pending:
        yield pending.popleft()()
