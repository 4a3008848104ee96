"""An output is the old one or the new one, whatever happens to the run."""

import fcntl
import os
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest

from helpers import COMMAND, LABELS, MUSEUMS, ONE, contents
from hypertools import api
from hypertools.cli.main import main
from hypertools.crawl import ingest
from hypertools.files import files
from hypertools.store import folders
from hypertools.store.index import Index
from hypertools.text import preprocess

STEPS = {
    "corpus": lambda demo: ["ingest", MUSEUMS / "sites"],
    "index": lambda demo: ["preprocess", demo / "corpus"],
    "m.rules": lambda demo: ["learn", demo / "index", "--labels", LABELS, "--method", "bayes"],
    "scores.csv": lambda demo: ["score", demo / "foil.rules", demo / "index"],
    "hubs.parquet": lambda demo: ["hubs", demo / "scores.csv", demo / "index"],
    "folds.tsv": lambda demo: [
        "crossval",
        demo / "index",
        "--labels",
        LABELS,
        "--method",
        "bayes",
        "-j1",
    ],
    "facts.pl": lambda demo: ["export", demo / "index", "--format", "prolog"],
    "report.html": lambda demo: ["report", demo / "scores.csv"],
    "next.csv": lambda demo: ["suggest", demo / "index"],
}


def state(path):
    return contents(path) if path.is_dir() else path.read_bytes()


def put_old(path, generated):
    if path.suffix:
        path.write_text("old")
    else:
        shutil.rmtree(path, ignore_errors=True)
        shutil.copytree(generated / path.name, path, copy_function=os.link)


def killed_at(step, arguments):
    """Run a command in a child that is killed just before its n-th change to the disk."""
    if not (child := os.fork()):
        left = [step]

        def tripping(call):
            def tripped(*values, **more):
                left[0] -= 1
                if left[0] < 0:
                    os.kill(os.getpid(), signal.SIGKILL)
                return call(*values, **more)

            return tripped

        for module, name in (
            (os, "replace"),
            (os, "rename"),
            (os, "unlink"),
            (os, "utime"),
            (os, "chmod"),
            (files, "remove_folder"),
        ):
            setattr(module, name, tripping(getattr(module, name)))
        os._exit(main(arguments))
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


def test_a_kill_at_every_change_to_the_disk(demo, generated, tmp_path):
    kills = 0
    for name, step in STEPS.items():
        arguments = ["-q", *map(str, step(demo)), "-o", str(path := tmp_path / name)]
        assert main(arguments) == 0
        new = state(path)
        put_old(path, generated)
        old, count = state(path), 0
        while killed_at(count, arguments):
            assert state(path) in (old, new), (name, count)
            assert main(arguments) == 0
            assert state(path) == new, (name, count)
            put_old(path, generated)
            count += 1
        kills += count
    print(kills, "kills")
    assert kills >= 70


@pytest.mark.parametrize("name", ["corpus", "index", "scores.csv", "hubs.csv"])
def test_kills_at_random_moments_with_worker_processes(generated, tmp_path, name):
    step = {
        "corpus": "ingest crawl.warc.gz",
        "index": "preprocess corpus",
        "scores.csv": "score model.rules index",
        "hubs.csv": "hubs scores.csv index",
    }
    command = [
        *COMMAND,
        "-q",
        *(str(generated / w) if n else w for n, w in enumerate(step[name].split())),
        "-o",
        tmp_path / name,
    ]
    chance = random.Random(name)
    for _ in range(8):
        shutil.rmtree(tmp_path / name, ignore_errors=True)
        before = set(os.listdir(tmp_path))
        with subprocess.Popen(command) as run:
            while (
                run.poll() is None
                and not any(e.endswith("partial") for e in set(os.listdir(tmp_path)) - before)
                and f".{name}.partial" not in before
            ):
                time.sleep(0.002)
            time.sleep(chance.random() * (0.4 if "." not in name else 0.03))
            run.kill()
        assert not (tmp_path / name).exists() or state(tmp_path / name) == state(generated / name)
    subprocess.run(command, check=True)
    assert state(tmp_path / name) == state(generated / name)


@pytest.mark.parametrize("name", STEPS)
def test_a_full_disk_leaves_the_old_output(demo, generated, tmp_path, name):
    put_old(path := tmp_path / name, generated)
    old = state(path)
    done = subprocess.run(
        [*COMMAND, *STEPS[name](demo), "-o", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert (state(path), os.listdir(tmp_path)) == (old, [name])


def test_a_lock_on_a_stage_that_has_vanished_is_not_trusted(tmp_path, monkeypatch):
    """The last holder removes the stage, and a third run makes it anew, while this one waits."""
    stage, stat, flock = str(tmp_path / "stage"), os.stat, fcntl.flock

    def stat_just_before_the_third_run(path, **options):
        monkeypatch.setattr(os, "stat", stat)
        os.mkdir(stage)
        raise FileNotFoundError(path)

    def wait_for_the_last_holder(handle, how):
        monkeypatch.setattr(fcntl, "flock", flock)
        flock(handle, how)
        os.rmdir(stage)
        monkeypatch.setattr(os, "stat", stat_just_before_the_third_run)

    monkeypatch.setattr(fcntl, "flock", wait_for_the_last_holder)
    with folders._locked(stage, "corpus"):
        third = os.open(stage, os.O_RDONLY)
        with pytest.raises(BlockingIOError):
            fcntl.flock(third, fcntl.LOCK_EX | fcntl.LOCK_NB)
        os.close(third)


def test_runs_at_once_leave_one_whole_output(demo, generated, tmp_path):
    sources = [generated / "crawl.warc.gz", MUSEUMS / "sites"] * 2
    runs = [
        subprocess.Popen([*COMMAND, "-q", "ingest", source, "-o", tmp_path / "corpus"])
        for source in sources
    ]
    assert [run.wait() for run in runs] == [0] * 4
    assert state(tmp_path / "corpus") in (state(generated / "corpus"), state(demo / "corpus"))
    assert os.listdir(tmp_path) == ["corpus"]


def test_a_reader_notices_that_its_folder_was_replaced(demo, generated, tmp_path):
    api.preprocess(demo / "corpus", tmp_path / "index")
    opened = Index(tmp_path / "index")
    api.preprocess(generated / "corpus", tmp_path / "index")
    with pytest.raises(api.DataError, match="was replaced"):
        opened.load()


def counting(monkeypatch, module, name, interrupt_at=None):
    calls, call = [], getattr(module, name)

    def counted(*arguments):
        if len(calls) == interrupt_at:
            raise KeyboardInterrupt
        calls.append(arguments)
        return call(*arguments)

    monkeypatch.setattr(module, name, counted)
    return calls


@pytest.mark.parametrize("change", [None, "options", "input"])
@pytest.mark.parametrize(
    ("module", "work"),
    [(ingest, "write_batch"), (ingest, "write_part"), (preprocess, "write_index_part")],
)
def test_finished_shards_are_resumed_unless_something_changed(
    generated, tmp_path, monkeypatch, module, work, change
):
    source = (
        shutil.copytree(generated / "corpus", tmp_path / "in")
        if module is preprocess
        else shutil.copy(generated / "crawl.warc.gz", tmp_path)
    )

    def run(output, changed=False, interrupt_at=None):
        with monkeypatch.context() as patch:
            calls = counting(patch, module, work, interrupt_at)
            if module is ingest:
                api.ingest([source], output, api.IngestOptions("host" if changed else None), ONE)
            else:
                api.preprocess(
                    source, output, language="porter" if changed else "english", workers=ONE
                )
        return len(calls)

    total = run(tmp_path / "whole", change == "options")
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "out", interrupt_at=2)
    assert not (tmp_path / "out").exists()
    if change == "input":
        os.utime(source / "_manifest.json" if module is preprocess else source, (1, 1))
    assert run(tmp_path / "out", change == "options") == (total if change else total - 2)
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
