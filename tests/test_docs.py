"""The documents and the examples do what they say."""

import functools
import http.server
import re
import shutil
import threading

import pytest

from helpers import (
    LABELS,
    MUSEUMS,
    NEW_SITE,
    ROOT,
    TODAY,
    contents,
    ingested,
    needs,
    rows_of,
    shell,
)
from hypertools import api
from hypertools.features.views import VIEWS
from hypertools.rules.file.reader import parse_model

EXAMPLES = ROOT / "examples"
# These set up or run the tests themselves. test_install.py and the demo's test cover the first two.
NOT_RUN_HERE = ("pip install .", "make demo", "make test")


def blocks(name, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / name).read_text(), re.MULTILINE | re.DOTALL
    )


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    return tmp_path


def test_the_readme(checkout):
    lines = [
        line
        for block in blocks("README.md", "sh")
        for line in block.splitlines()
        if not line.startswith(NOT_RUN_HERE)
    ]
    printed = shell("\n".join(lines), checkout)
    assert [shown in printed for shown in blocks("README.md", "text")] == [True]


def test_todays_sites_are_what_their_script_writes_and_each_page_is_labelled(tmp_path):
    shell(f"python -B {TODAY}/make_sites.py .", tmp_path)
    assert contents(tmp_path / "sites") == contents(TODAY / "sites")
    assert (labels := (tmp_path / "labels.csv").read_text()) == (TODAY / "labels.csv").read_text()
    corpus = ingested(tmp_path, TODAY / "sites")
    assert {*corpus.pages} == {row["url"] for row in rows_of(labels, ",")}
    assert {link["target"] for link in corpus.links if "@" not in link["target"]} == {*corpus.pages}


def test_the_tutorial(checkout):
    assert "staff: " in shell("\n".join(blocks("docs/tutorial.md", "sh")), checkout)
    assert (checkout / "out" / "report.html").exists()
    assert "curator>" in (checkout / "out" / "facts.nt").read_text()


def test_the_library_page(checkout):
    (checkout / "script.py").write_text(blocks("docs/library.md", "python")[0])
    assert shell("python script.py", checkout).split()[1:] == ["1.0", "1.0"]
    text = (ROOT / "docs" / "library.md").read_text()
    assert [
        name for name in api.__all__ if name not in text or not getattr(api, name).__doc__
    ] == []


def test_the_rules_in_the_docs_parse_and_every_view_is_named():
    assert len(parse_model(blocks("docs/formats.md", "prolog")[0], "m").patterns) == 1
    text = (ROOT / "docs" / "methods.md").read_text()
    assert [view for view in VIEWS if f"`{view}`" not in text] == []


def test_the_command_reference_is_current():
    assert (
        shell("python docs/write_reference.py", ROOT) == (ROOT / "docs" / "commands.md").read_text()
    )


def test_links_between_documents_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)


@needs("make")
def test_the_demo_and_its_prerequisites(tmp_path):
    labels = shutil.copy(LABELS, tmp_path)
    make = f"make -j2 demo OUT={tmp_path} ENV= HT=hypertools DEMO_LABELS={labels}"
    printed = shell(make, ROOT)
    measures = {
        line.split()[0]: float(line.split()[1])
        for line in printed.splitlines()
        if line.startswith(("foil", "weighted"))
    }
    assert measures["foil-words"] < 0.7 < 0.95 < measures["foil"] <= measures["weighted"]
    assert "hypertools " not in shell(make, ROOT)
    again = shell(f"touch {labels}; {make}", ROOT)
    assert "hypertools learn" in again
    assert "hypertools ingest" not in again and "hypertools preprocess" not in again


@needs("jq")
def test_the_shell_pipeline(tmp_path):
    assert shell(f"{EXAMPLES}/pipeline.sh", tmp_path).endswith("staff 1\nvolunteer 1\n")


@needs("make")
def test_the_batch_makefile(demo, index, tmp_path):
    make = f"make -j2 -f {EXAMPLES}/batch.mk CRAWLS={MUSEUMS}/sites MODEL={demo}/weighted.rules"
    shell(make, tmp_path)
    assert api.read_scores(tmp_path / "all.csv").equals(
        api.read_scores(api.score(demo / "weighted.rules", index, best=True))
    )
    assert "hypertools" not in shell(make, tmp_path).replace(str(ROOT), "")


@needs("wget")
def test_from_wget_to_a_report(demo, truth, tmp_path):
    handler = functools.partial(
        http.server.SimpleHTTPRequestHandler, directory=MUSEUMS / "sites" / NEW_SITE
    )
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"127.0.0.1:{server.server_port}"
        shell(
            f"{EXAMPLES}/wget-to-report.sh http://{address}/ {demo}/weighted.rules",
            tmp_path,
            no_proxy="127.0.0.1",
        )
        server.shutdown()
    found = {
        r["url"].replace(address, NEW_SITE): r["class"]
        for r in api.read_scores(tmp_path / "scores.parquet").to_pylist()
        if r["predicted"]
    }
    assert found == {
        row["url"]: row["label"] for row in truth.to_pylist() if NEW_SITE in row["url"]
    }
    assert "Windmill Museum" in (tmp_path / "report.html").read_text()


def test_refining_another_classifier(demo):
    printed = shell(f"python {EXAMPLES}/refine_other_scores.py corpus index {LABELS}", demo)
    text, refined = map(float, re.findall(r"mAP (.*)", printed))
    assert refined > text > 0.75


def test_duckdb(demo):
    rows = rows_of(
        "site\ttitle\tstaff\n"
        + shell(f"python {EXAMPLES}/query_with_duckdb.py corpus scores.csv", demo)
    )
    assert [row["title"].partition(" |")[0] for row in rows] == ["Staff"] * 5
