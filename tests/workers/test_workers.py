"""Worker processes give the same results however they start, and never hang."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest

from helpers import LABELS, ONE, RELATIONS, contents, wait_for
from hypertools import api
from hypertools.methods import CLASS_METHODS
from hypertools.workers import processes

BOTH_WAYS = pytest.mark.parametrize("fork", [False, True], ids=["afresh", "forked"])


@pytest.fixture
def eager(monkeypatch):
    """The caller leaves every task to the workers, however long they take to start."""
    monkeypatch.setattr(processes, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(processes.Pool, "_result_or_run", lambda _, f, __: processes._result(f))


def run_script(folder, text):
    (folder / "script.py").write_text(text)
    command = [sys.executable, "script.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def has_ended(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def where(task):
    time.sleep(0.02)
    return task, os.getpid()


def die_while_answering(task):
    if task == 3:
        # The answer's length is sent first, and then the rest never comes.
        def write(connection, _answer):
            os.write(connection.fileno(), (1 << 20).to_bytes(4) + b"half")
            os.kill(os.getpid(), signal.SIGKILL)

        processes.Connection.send_bytes = write
    return bytes(1 << 20)


def fail(kind, task):
    logging.getLogger("hypertools.test").warning("task %d is 100%% here", task)
    if task == 2:
        raise kind(threading.Lock() if kind is LookupError else "no good")
    time.sleep(600 * (task > 2))


def test_work_moves_to_new_interpreters_and_stays_in_order(monkeypatch):
    monkeypatch.delattr(os, "fork")
    seen = set()
    for number, (task, process) in enumerate(api.Workers(2).map(where, range(3000))):
        assert task == number
        if len(seen := seen | {process}) == 3:
            break
    assert len(seen) == 3
    assert os.getpid() in seen


def test_a_small_job_starts_no_process(monkeypatch):
    monkeypatch.setattr(processes, "_PATIENCE_SECONDS", 600)
    monkeypatch.delattr(subprocess, "Popen")
    assert [*api.Workers(2).map(abs, range(-20, 0))] == [*range(20, 0, -1)]


@pytest.mark.parametrize("python", ["", "/no/such/python", "false"])
def test_where_no_worker_can_start_the_caller_does_the_work(monkeypatch, python):
    monkeypatch.setattr(sys, "executable", python)
    assert [*api.Workers(2).map(where, range(15))] == [(n, os.getpid()) for n in range(15)]


@BOTH_WAYS
def test_a_worker_that_is_killed_in_the_middle_of_an_answer(eager, fork):
    with pytest.raises(api.DataError, match="a worker process was killed"):
        [*api.Workers(2, fork=fork).map(die_while_answering, range(20))]


@BOTH_WAYS
@pytest.mark.parametrize(
    ("kind", "seen"), [(api.DataError,) * 2, (KeyError,) * 2, (LookupError, RuntimeError)]
)
def test_errors_and_messages_reach_the_caller_at_once(eager, caplog, fork, kind, seen):
    threads = threading.active_count()
    with pytest.raises(seen):
        [*api.Workers(2, fork=fork).map(partial(fail, kind), range(6))]
    assert caplog.messages == [f"task {n} is 100% here" for n in range(3)]
    assert threading.active_count() == threads


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@BOTH_WAYS
def test_workers_end_with_their_parent(tmp_path, fork):
    (tmp_path / "nap.py").write_text(
        "import os, time\ndef nap(_):\n"
        "    open(f'{os.getpid()}.pid', 'w').close()\n    time.sleep(600)\n"
    )
    script = "from hypertools.workers.dispatch import Workers; from nap import nap;"
    script += f"[*Workers(3, fork={fork}).map(nap, range(9))]"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as parent:
        try:
            wait_for(lambda: len([*tmp_path.glob("*.pid")]) == 3)
        finally:
            parent.kill()
    wait_for(lambda: all(has_ended(path.stem) for path in tmp_path.glob("*.pid")))


def test_a_script_with_threads_and_no_main_guard_runs_once(generated, tmp_path):
    done = run_script(
        tmp_path,
        f"""
import os
from concurrent.futures import ThreadPoolExecutor
from hypertools import api

del os.fork
print("started")

def chain(name):
    two = api.Workers(2)
    api.ingest(["{generated}/crawl.warc.gz"], f"{{name}}/corpus", workers=two)
    api.preprocess(f"{{name}}/corpus", f"{{name}}/index", workers=two)
    api.score_to_file("{generated}/model.rules", f"{{name}}/index", f"{{name}}/scores.csv")

with ThreadPoolExecutor() as threads:
    list(threads.map(chain, "ab"))
""",
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "started\n", "")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert contents(tmp_path / "a").items() <= contents(generated).items()


def test_every_step_gives_the_same_in_new_interpreters(eager, generated, tmp_path):
    two, index = api.Workers(2), tmp_path / "index"
    api.ingest([generated / "crawl.warc.gz"], tmp_path / "corpus", workers=two)
    api.preprocess(tmp_path / "corpus", index, workers=two)
    api.score_to_file(generated / "model.rules", index, tmp_path / "scores.csv", workers=two)
    api.hubs_to_file(tmp_path / "scores.csv", index, tmp_path / "hubs.csv", workers=two)
    assert contents(tmp_path).items() <= contents(generated).items()


@pytest.mark.parametrize("method", [*CLASS_METHODS, "path-mcp"])
def test_folds_give_the_same_in_new_interpreters(eager, index, method):
    relations = RELATIONS if method == "path-mcp" else None
    folds = partial(api.crossval, index, LABELS, api.LearnOptions(method), relations=relations)
    assert folds(workers=api.Workers(2)) == folds(workers=ONE)
