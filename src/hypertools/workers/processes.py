"""Worker processes on this machine.

The standard pools will not do. They share one pipe, so a worker that is killed in the middle of
an answer blocks it for ever; and unless they fork, they run the caller's script again.
"""

import logging
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from typing import Any

from hypertools.errors import DataError
from hypertools.workers.serving import packed, serve

# Work that ends this soon is not worth the start of an interpreter.
_PATIENCE_SECONDS = 0.1
_AFRESH = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[2:];"
    "from hypertools.workers.serving import serve_afresh; serve_afresh(int(sys.argv[1]))"
)
log = logging.getLogger(__name__)


class Pool:
    """Processes that apply one function. Each has a pipe of its own, and a thread that feeds it."""

    def __init__(self, function: Callable[[Any], Any], size: int) -> None:
        self.function, self.size = function, size
        self._tasks: SimpleQueue[tuple[Future[bytes], bytes] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._pipes: list[Connection] = []
        self._endings: list[Callable[[], object]] = []
        self._lock, self._slots = threading.Lock(), threading.Semaphore(size)
        self._closed, self._ready = threading.Event(), threading.Event()

    def fork(self) -> None:
        """Start copies of this process. They have the libraries loaded, and share its memory."""
        for _ in range(self.size):
            ours, theirs = Pipe()
            self._pipes.append(ours)
            with theirs, warnings.catch_warnings():
                # Python counts the idle threads of Arrow, which prepares them for a fork.
                warnings.filterwarnings("ignore", ".* is multi-threaded", DeprecationWarning)
                if not (child := os.fork()):
                    for pipe in self._pipes:
                        pipe.close()
                    serve(theirs, self.function)
            self._endings.append(partial(_end_fork, child))
        self._ready.set()
        for pipe in self._pipes:
            self._in_thread(partial(self._feed, pipe))

    def start(self, sample: object) -> None:
        """Start new interpreters, in the background. A `sample` task makes them load its code."""
        if sys.executable and not getattr(sys, "frozen", False):  # or else there is no Python
            greeting = packed((self.function, sample))
            for _ in range(self.size):
                self._in_thread(partial(self._start_and_feed, greeting))

    def submit(self, task: object) -> Callable[[], Any]:
        """Queue a task. The call that is returned waits for its result."""
        future: Future[bytes] = Future()
        self._tasks.put((future, packed(task)))
        if self._ready.is_set():
            return partial(_result, future)
        return partial(self._result_or_run, future, task)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        while self._endings:
            self._endings.pop()()
        for _ in self._threads:
            self._tasks.put(None)
        for thread in self._threads:
            thread.join()
        for pipe in self._pipes:
            pipe.close()

    def _result_or_run(self, future: Future[bytes], task: object) -> Any:
        """Until a worker is ready, the caller works instead of waiting."""
        if self._ready.is_set() or not future.cancel():
            return _result(future)
        # No worker has taken anything yet, so the queue starts with this task.
        with self._lock:
            if not self._ready.is_set():
                self._tasks.get()
        with self._slots:
            return self.function(task)

    def _in_thread(self, work: Callable[[], None]) -> None:
        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        self._threads.append(thread)

    def _start_and_feed(self, greeting: bytes) -> None:
        if self._closed.wait(_PATIENCE_SECONDS):
            return
        try:
            with self._lock:
                if self._closed.is_set():
                    return
                pipe = self._start_interpreter()
            pipe.send_bytes(greeting)
            pipe.recv_bytes()
        except (EOFError, OSError):
            if not self._closed.is_set():
                log.warning("a worker process could not start; going on without it")
            return
        with self._lock:
            self._ready.set()
        self._feed(pipe)

    def _start_interpreter(self) -> Connection:
        import subprocess

        ours, theirs = Pipe()
        self._pipes.append(ours)
        options = [f"-W{option}" for option in sys.warnoptions]
        with theirs:
            child = subprocess.Popen(
                [sys.executable, *options, "-c", _AFRESH, str(theirs.fileno()), *sys.path],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._endings += [child.wait, child.kill]
        return ours

    def _feed(self, pipe: Connection) -> None:
        while queued := self._tasks.get():
            future, task = queued
            if not future.set_running_or_notify_cancel():
                continue
            try:
                with self._slots:
                    pipe.send_bytes(task)
                    future.set_result(pipe.recv_bytes())
            except (EOFError, OSError):
                future.set_exception(
                    DataError("a worker process was killed; if memory ran out, lower --jobs")
                )
            except MemoryError as error:
                future.set_exception(error)
                return


def _result(future: Future[bytes]) -> Any:
    result, error, messages = pickle.loads(future.result())
    for name, level, message in messages:
        logging.getLogger(name).log(level, "%s", message)
    if error is not None:
        raise error
    return result


def _end_fork(child: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):  # if the caller ignores SIGCHLD
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
