"""No step replaces its input, a read-only file, or anything that it did not write."""

import inspect
import os
import shutil
import subprocess
import threading

import pytest

from helpers import COMMAND, LABELS, MUSEUMS, RELATIONS, contents, write_files
from hypertools import api
from hypertools.files import files
from hypertools.files.guard import guarding
from hypertools.workers.dispatch import Workers

PART = "index/pages/part-00000.parquet"


@pytest.fixture
def here(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path, dirs_exist_ok=True))
    shutil.copy(LABELS, "labels.csv")
    shutil.copy(RELATIONS, "relations.csv")
    shutil.copy("scores.csv", "scores.svg")
    write_files(tmp_path, {"models/a.rules": (demo / "foil.rules").read_bytes()})
    os.symlink("scores.csv", "soft.csv")
    os.link("scores.csv", "hard.csv")
    os.symlink("index/pages", "pages")
    os.rename("index/words/part-00000.parquet", "words.parquet")
    os.symlink("../../words.parquet", "index/words/part-00000.parquet")
    return tmp_path


@pytest.fixture
def no_work(monkeypatch):
    def work(*_, **__):
        raise AssertionError("the work has begun")

    monkeypatch.setattr(Workers, "map", work)
    monkeypatch.setattr("hypertools.learn.learn.fit", work)


@pytest.mark.parametrize(
    "command",
    [
        "report scores.csv -o scores.csv",
        "report scores.csv -o soft.csv",
        "report soft.csv -o scores.csv",
        "report scores.csv -o hard.csv",
        "report scores.csv -o index/../scores.csv",
        "report scores.csv --index index --model models -o models/a.rules",
        "export scores.csv --format ntriples -o scores.csv",
        "export index --format prolog -o index/_manifest.json",
        "export index --format foil --labels labels.csv --class staff -o labels.csv",
        "hubs scores.csv index -o scores.csv",
        "hubs scores.csv index --top 1 -o scores.csv",
        "hubs scores.csv index --algorithm 3 --model foil.rules -o foil.rules",
        f"score foil.rules index -o {PART}",
        "score foil.rules index -o pages/part-00000.parquet",
        "score foil.rules index -o index/pages/new.parquet",
        "score foil.rules index -o words.parquet",
        "score foil.rules index -o index/words/part-00000.parquet",
        "score foil.rules index -o foil.rules",
        "score pairs.rules index --classes scores.csv -o scores.csv",
        "learn index --labels labels.csv --relations relations.csv -o relations.csv",
        "crossval index --labels labels.csv -o labels.csv",
        f"suggest index -o {PART}",
        "suggest index --model foil.rules -o foil.rules",
        f"groups index -o {PART}",
        f"classify index -o {PART}",
        "classify index --model foil.rules --report foil.rules",
        "evaluate scores.csv --labels labels.csv --curves labels.csv",
        "evaluate scores.svg --labels labels.csv --plot scores.svg",
        "ingest corpus -o corpus",
        "ingest corpus/pages/part-00000.parquet -o corpus",
        "preprocess corpus -o corpus/pages/index",
        "preprocess corpus --stop-words index/_manifest.json -o index",
    ],
)
def test_a_command_does_not_replace_its_input(here, cli, no_work, command):
    before = contents(here), sorted(os.listdir())
    assert "is an input" in cli(*command.split(), status=2).err
    assert (contents(here), sorted(os.listdir())) == before


CALLS = {
    "ingest": lambda: api.ingest(["corpus/pages"], "corpus"),
    "preprocess": lambda: api.preprocess("corpus", "corpus/links/index"),
    "classify_to_file": lambda: api.classify_to_file("index", "foil.rules", model="foil.rules"),
    "score_to_file": lambda: api.score_to_file("foil.rules", "index", "foil.rules"),
    "hubs_to_file": lambda: api.hubs_to_file("scores.csv", "index", "scores.csv"),
    "report": lambda: api.report(["scores.csv"], "labels.csv", labels="labels.csv"),
    "export_ntriples": lambda: api.export_ntriples(["scores.csv"], "soft.csv"),
    "export_prolog": lambda: api.export_prolog("index", PART),
    "export_foil": lambda: api.export_foil("index", PART, labels=LABELS, target="staff"),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_library_call_does_not_replace_its_input(here, no_work, name):
    before = contents(here)
    with pytest.raises(api.UsageError, match="is an input"):
        CALLS[name]()
    assert contents(here) == before


def test_every_call_with_an_output_is_tried():
    calls = inspect.getmembers(api, inspect.isfunction)
    writing = {name for name, call in calls if "output" in inspect.signature(call).parameters}
    assert writing == {*CALLS, "label"}  # which only adds to a labels file


def test_a_fold_does_not_replace_the_labels(here, no_work):
    labels = shutil.copy(LABELS, "models/harbour.example.rules")
    with pytest.raises(api.UsageError, match="is an input"):
        api.crossval("index", labels, models="models")


def test_a_file_on_standard_input_is_an_input(here):
    with open("scores.csv") as scores:
        command = [*COMMAND, "report", "-", "-o", "scores.csv"]
        done = subprocess.run(command, stdin=scores, capture_output=True, text=True)
    assert (done.returncode, "is an input" in done.stderr) == (2, True)


def test_what_is_no_input_may_be_replaced(here, cli):
    shutil.copytree(MUSEUMS / "sites", "sites")
    for _ in range(2):
        cli("score", "foil.rules", "index", "-o", "index/scores.csv")
        cli("suggest", "index", "-o", "next.csv")
        cli("ingest", "sites", "-o", "sites/corpus")
        cli("report", "scores.csv", "-o", "/dev/null")
    api.write_table(api.read_scores("scores.csv"), "scores.csv")


def test_a_chain_of_steps_reads_what_it_has_written(tmp_path):
    for _ in range(3):
        with guarding():
            api.ingest([MUSEUMS / "sites"], tmp_path / "corpus")
            api.preprocess(tmp_path / "corpus", tmp_path / "index")
            api.write_model(api.learn(tmp_path / "index", LABELS), tmp_path / "m.rules")
            api.score_to_file(tmp_path / "m.rules", tmp_path / "index", tmp_path / "s.csv")
            api.report([tmp_path / "s.csv"], tmp_path / "r.html")


def test_each_thread_has_its_own_inputs(here):
    with guarding():
        api.read_scores("scores.csv")
        (other := threading.Thread(target=files.write_text, args=("scores.csv", "new"))).start()
        other.join()
    assert (here / "scores.csv").read_text() == "new"


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("score foil.rules index -o scores.csv", "scores.csv"),
        ("score foil.rules index -o soft.csv", "scores.csv"),
        ("learn index --labels labels.csv -o foil.rules", "foil.rules"),
        ("evaluate scores.csv --labels labels.csv --plot scores.svg", "scores.svg"),
        (f"ingest {MUSEUMS}/sites -o corpus", "corpus"),
        (f"ingest {MUSEUMS}/sites -o corpus", "corpus/pages/part-00000.parquet"),
    ],
)
def test_a_read_only_output_is_not_replaced(here, cli, no_work, command, path):
    before = contents(here), sorted(os.listdir())
    os.chmod(path, 0o555)
    assert "is read-only" in cli(*command.split(), status=1).err
    assert (contents(here), sorted(os.listdir())) == before
    os.chmod(path, 0o755)
