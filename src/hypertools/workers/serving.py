"""The inside of a worker process: it takes tasks from its parent until the parent is gone."""

import logging
import os
import pickle
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from queue import SimpleQueue
from traceback import format_exc
from typing import Any, NoReturn

from hypertools.errors import HypertoolsError


def packed(value: object) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def serve_afresh(handle: int) -> NoReturn:
    """Serve in a new interpreter, which is first sent its function."""
    parent = Connection(handle)
    try:
        function, _sample = pickle.loads(parent.recv_bytes())
        parent.send_bytes(b"")
    except Exception:  # the parent does the work instead
        os._exit(1)
    serve(parent, function)


def serve(parent: Connection, function: Callable[[Any], Any]) -> NoReturn:
    """Answer each task with its result or its error, and with the messages that it logged."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        logger, said = logging.getLogger("hypertools"), _Messages()
        logger.handlers, logger.propagate = [said], False
        logger.setLevel(logging.INFO)
        tasks: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=_listen, args=(parent, tasks), daemon=True).start()
        while True:
            parent.send_bytes(_answer(function, tasks.get(), said.messages))
            said.messages.clear()
    finally:
        os._exit(1)


class _Messages(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.messages: list[tuple[str, int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append((record.name, record.levelno, record.getMessage()))


def _listen(parent: Connection, tasks: SimpleQueue[bytes]) -> None:
    try:
        while True:
            tasks.put(parent.recv_bytes())
    finally:  # an orphan would keep the output's lock, and write beside the next run
        os._exit(1)


def _answer(function: Callable[[Any], Any], task: bytes, messages: object) -> bytes:
    try:
        return packed((function(pickle.loads(task)), None, messages))
    except Exception as error:
        where = f"In a worker process:\n{format_exc()}"
        if not isinstance(error, HypertoolsError):
            error.add_note(where)
        try:
            return packed((None, pickle.loads(packed(error)), messages))
        except Exception:  # not every error survives being pickled
            return packed((None, RuntimeError(where), messages))
