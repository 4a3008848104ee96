"""Running tasks on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any

from hypertools.errors import DataError, UsageError

_CONNECT_SECONDS = 15
log = logging.getLogger(__name__)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A Dask client. What goes wrong with the cluster inside the block becomes one line."""
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise UsageError(
            '--scheduler needs the dask extra: run pip install ".[dask]" in the hypertools checkout'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise DataError(f"{address}: no Dask scheduler answers there; check --scheduler") from None
    with _without_tracebacks(), client:
        try:
            yield client
        except KilledWorker:
            raise DataError(
                f"{address}: a task killed each Dask worker that tried it; give them more memory"
            ) from None
        except Exception as error:
            if isinstance(error, CancelledError | CommClosedError) or client.status != "running":
                raise DataError(
                    f"{address}: the Dask scheduler was lost, or cancelled the work;"
                    " check that it runs, and run this again"
                ) from None
            raise


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """A client that has lost its scheduler logs several, of its attempts to reach it."""

    def is_plain(record: logging.LogRecord) -> bool:
        return not record.exc_info and record.levelno < logging.ERROR

    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("distributed.client", "distributed.batched")):
            logger.addFilter(is_plain)
            stack.callback(logger.removeFilter, is_plain)
        yield


def threads_of(client: Any) -> int:
    if not (threads := int(sum(client.nthreads().values()))):
        log.info("%s: waiting for a Dask worker to join", client.scheduler.address)
    return threads


def submit(client: Any, function: Callable[[Any], Any], task: object) -> Callable[[], Any]:
    """Queue a task. The call that is returned waits for its result."""
    result: Callable[[], Any] = client.submit(function, task, pure=False).result
    return result
