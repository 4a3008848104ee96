"""Unix manners: messages, exit statuses, pipes and start-up."""

import json
import os
import pty
import shutil
import subprocess
import sys
import termios

import pytest

from helpers import COMMAND, LABELS, MUSEUMS, ROOT, contents, index_of, rows_of, shell, write_files
from hypertools import api
from hypertools.cli.main import COMMANDS

FAILURES = [
    (1, "ingest nowhere -o out", "nowhere: no such file"),
    (1, "ingest empty -o out", "empty: gives no page"),
    (1, "ingest labels.csv -o out", "not an archive, a crawl or HTML"),
    (1, "ingest sites -o notes", "notes: exists and is not a hypertools corpus"),
    (1, "ingest sites -o index", "index: exists and is not a hypertools corpus"),
    (1, "ingest sites --site nope -o out", "no such site; they have harbour.example"),
    (2, "ingest sites", "Missing option '-o'"),
    (1, "preprocess index -o out", "is a hypertools index, not the corpus"),
    (1, "preprocess empty -o out", "not a finished corpus"),
    (2, "preprocess corpus --language klingon -o out", "Snowball has only"),
    (1, "learn corpus --labels labels.csv -o out", "make the index with `hypertools preprocess`"),
    (1, "learn index --labels nowhere -o out", "nowhere: no such file"),
    (1, "learn index --labels foil.rules -o out", "is not a labels file"),
    (1, "learn index --labels strangers.csv -o out", "no label matches a page"),
    (
        1,
        "learn index --labels labels.csv --class cook -o out",
        "no page has the class cook; there are exhibition",
    ),
    (1, "learn index --labels labels.csv --exclude-site typo -o out", "has no site typo"),
    (1, "learn index --labels labels.csv -o labels.csv/x", "cannot write"),
    (2, "learn index --labels labels.csv -o labels.csv", "is an input"),
    (
        2,
        "learn index --labels labels.csv --neighbours 3 -o out",
        "--neighbours is for --method knn",
    ),
    (2, "learn index --labels labels.csv --method path-mcp -o out", "relations need --relations"),
    (1, "score broken.rules index -o out", "broken.rules: line 2: expected"),
    (1, "score newer.rules index -o out", "format version 7 is newer"),
    (1, "score labels.csv index -o out", "labels.csv: line 1"),
    (1, "score index foil.rules -o out", "not a finished index"),
    (2, "score pairs.rules index -o out", "needs --classes"),
    (2, "score foil.rules index -o out.ods", "cannot write .ods"),
    (2, "score foil.rules index --scheduler tcp://127.0.0.1:1", "--scheduler needs -o"),
    (1, "hubs labels.csv index -o out", "is not a scores file"),
    (1, "hubs scores.csv index --algorithm 3 --model foil.rules -o out", "holds no pattern"),
    (2, "hubs scores.csv index --algorithm 3 -o out", "go together"),
    (1, "evaluate scores.csv --labels strangers.csv", "no label matches a page"),
    (1, "evaluate blank --labels labels.csv", "it is empty"),
    (2, "evaluate scores.csv", "give --labels"),
    (
        1,
        "crossval index --labels labels.csv --leave-out 1 --site meadow.example -o out",
        "label another site",
    ),
    (1, "explain foil.rules index meadow.example/nope", "has no page meadow.example/nope"),
    (2, "export index --format foil -o out", "needs --labels and --class"),
    (1, "report blank -o out", "it is empty"),
    (1, "suggest index -o labels.csv", "already holds labels"),
    (1, "info notes", "neither a finished corpus nor an index"),
    (2, "frobnicate", "No such command"),
]


@pytest.fixture(scope="module")
def workplace(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workplace")
    shutil.copytree(demo, folder, dirs_exist_ok=True)
    shutil.copytree(MUSEUMS, folder, dirs_exist_ok=True)
    (folder / "empty").mkdir()
    files = {
        "notes/a.txt": "mine",
        "blank": "",
        "strangers.csv": "url,label\nhttp://x.example/,a\n",
    }
    return write_files(
        folder,
        files
        | {"broken.rules": "format_version(1).\nclass(A", "newer.rules": "format_version(7)."},
    )


@pytest.mark.parametrize(("status", "arguments", "cause"), FAILURES)
def test_a_failure_is_one_line_and_changes_nothing(
    workplace, cli, monkeypatch, status, arguments, cause
):
    monkeypatch.chdir(workplace)
    before = contents(workplace), sorted(os.listdir())
    result = cli(*arguments.split(), status=status)
    assert (result.out, result.err.count("\n")) == ("", 1)
    assert cause in result.err
    assert (contents(workplace), sorted(os.listdir())) == before


def test_a_folder_that_holds_the_users_files_is_not_replaced(cli, tmp_path):
    cli("ingest", MUSEUMS / "sites", "-o", tmp_path / "corpus")
    (tmp_path / "corpus" / "labels.csv").write_text("mine")
    assert (
        "holds labels.csv"
        in cli("ingest", MUSEUMS / "sites", "-o", tmp_path / "corpus", status=1).err
    )


def test_a_folder_of_a_newer_version_is_refused(index, cli, tmp_path):
    manifest = shutil.copytree(index, tmp_path / "index") / "_manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 99}))
    assert "upgrade hypertools" in cli("info", tmp_path / "index", status=1).err


def test_steps_chain_through_pipes(index, tmp_path):
    script = f"""cat {LABELS} | hypertools learn {index} --labels - | hypertools score - {index} |
        hypertools hubs - {index} | hypertools evaluate - --labels <(cat {LABELS}) --json"""
    assert json.loads(shell(script, tmp_path))["systems"][0]["f1"] == 1


@pytest.mark.parametrize("arguments", ["score model.rules index", "export index --format prolog"])
def test_a_closed_pipe_ends_quietly(generated, tmp_path, arguments):
    assert (
        shell(
            f"hypertools {arguments} 2>{tmp_path}/err | head -n 1; cat {tmp_path}/err", generated
        ).count("\n")
        == 1
    )


def test_help_loads_no_heavy_library_and_learning_no_learning_library(index):
    script = "import sys; from hypertools.cli.main import main; main({}); print(*sys.modules)"
    for arguments, heavy in (
        (["--help"], {"numpy", "pyarrow"}),
        (
            ["crossval", str(index), "--labels", str(LABELS), "-j1"],
            {"sklearn", "torch", "matplotlib", "distributed", "bs4"},
        ),
    ):
        done = subprocess.run(
            [sys.executable, "-c", script.format(arguments)],
            capture_output=True,
            text=True,
            check=True,
        )
        assert not heavy & {*done.stdout.splitlines()[-1].split()}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_a_line_to_paste(cli, command):
    assert any(
        f"hypertools {command} " in line for line in cli(command, "--help").out.splitlines()[1:]
    )


def test_progress_shows_on_a_terminal_only():
    script = "import time; from hypertools.api import Workers;"
    script += "[*Workers(1, progress=True).map(time.sleep, [0.4] * 2, 'waiting')]"
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run([sys.executable, "-c", script], stderr=theirs, check=True)
    os.close(theirs)
    assert b"waiting" in os.read(ours, 10_000)
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr
        == b""
    )


def test_page_text_cannot_drive_the_terminal(demo, cli, tmp_path):
    index = index_of(tmp_path, {"http://t.example/": "<title>a\x1b]0;x\x07\x9bb</title>c"})
    for output in (
        cli("explain", demo / "foil.rules", index, "t.example").out,
        cli("suggest", index).out,
    ):
        assert "]0;x" in output
        assert output.replace("\n", "").replace("\t", "").isprintable()


def test_info_describes_each_kind(demo, cli, tmp_path):
    paths = {
        "corpus": "corpus",
        "index": "index",
        "rules": "weighted.rules",
        "scores": "scores.csv",
        "labels": LABELS,
    }
    for kind, path in paths.items():
        assert json.loads(cli("info", demo / path, "--json").out)["kind"] == kind
        assert kind in cli("info", demo / path).out
    assert api.info(demo / "scores.csv")["rows"] == 4 * api.info(demo / "index")["pages"]
    cli(
        "ingest",
        write_files(tmp_path / "m", {"a.html": "<p>a", "b.png": b"\x89PNG"}),
        "-o",
        tmp_path / "corpus",
    )
    assert api.info(tmp_path / "corpus")["skipped"] == {
        "not HTML": {"records": 1, "such_as": f"{tmp_path}/m/b.png"}
    }


def test_export_for_foil(index, cli):
    text = cli(
        "export",
        index,
        "--format",
        "foil",
        "--labels",
        LABELS,
        "--class",
        "staff",
        "--test-site",
        "meadow.example",
    ).out
    types, relations, tests = text.split("\n\n")
    target, links, *words = relations.split("\n.\n")
    positives, negatives = (
        part.split() for part in target.removeprefix("staff_page(page)").split(";")
    )
    labels = rows_of(LABELS.read_text(), ",")
    assert len(positives) + tests.count(": +") == sum(row["label"] == "staff" for row in labels)
    assert len(positives) + len(negatives) + tests.count(":") == len(labels) == types.count(",") + 1
    assert links.startswith("*link_to(page,page)\n")
    assert any(word.startswith("*has_ticket(page)") for word in words)


def test_shell_completion():
    variables = {
        "_HYPERTOOLS_COMPLETE": "bash_complete",
        "COMP_WORDS": "hypertools learn --method f",
        "COMP_CWORD": "3",
    }
    assert shell("hypertools", ROOT, **variables).split() == ["plain,foil"]


def test_the_script_runs_from_a_checkout(tmp_path):
    assert shell(f"{ROOT}/bin/hypertools --version", tmp_path) == subprocess.check_output(
        [*COMMAND, "--version"], text=True
    )


def test_a_closed_standard_output_is_no_error(tmp_path):
    shell(f"hypertools ingest {MUSEUMS}/sites -o corpus >&-", tmp_path)
    assert (tmp_path / "corpus" / "_manifest.json").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_paths_that_are_not_utf8(tmp_path):
    script = r"""
        name=$'caf\xe9'; mkdir $name; echo '<p>tea' > $name/a.html; tar cf $name.tar $name
        hypertools ingest $name -o one 2>&1
        hypertools ingest $name.tar -o two 2>&1
        ! hypertools ingest $name -o $name.corpus 2>&1
    """
    folder, archive, refusal = shell(script, tmp_path).splitlines()
    assert "1 page" in folder
    assert "1 page" in archive
    assert "not valid UTF-8" in refusal
