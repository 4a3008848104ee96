"""The documents and the examples do what they say."""

import functools
import http.server
import os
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
    gzipped,
    ingested,
    needs,
    response,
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


def typed(script, folder, keys):
    """Run a script in a terminal where some keys have been typed ahead."""
    ours, theirs = os.openpty()
    with open(ours, "wb", buffering=0) as keyboard, open(theirs) as terminal:
        keyboard.write(keys.encode())
        return shell(script, folder, terminal)


@needs("jq")
def test_the_readme(checkout):
    pages = sorted((TODAY / "sites").rglob("*.html"))
    records = (response(f"http://{p.relative_to(TODAY / 'sites')}", p.read_bytes()) for p in pages)
    (checkout / "crawl.warc.gz").write_bytes(gzipped(records))
    lines = [
        line
        for block in blocks("README.md", "sh")
        for line in block.splitlines()
        if not line.startswith(NOT_RUN_HERE)
    ]
    printed = typed("\n".join(lines), checkout, "ware\nstaff\nstory\nq\n")
    assert len((checkout / "out" / "articles.jsonl").read_text().splitlines()) >= 16
    assert len(rows_of((checkout / "out" / "answers.csv").read_text(), ",")) == 3
    assert [shown in printed for shown in blocks("README.md", "text")] == [True]


def test_todays_sites_are_what_their_script_writes_and_each_page_is_labelled(tmp_path):
    shell(f"python -B {TODAY}/make_sites.py .", tmp_path)
    assert contents(tmp_path / "sites") == contents(TODAY / "sites")
    assert (labels := (tmp_path / "labels.csv").read_text()) == (TODAY / "labels.csv").read_text()
    corpus = ingested(tmp_path, TODAY / "sites")
    assert {*corpus.pages} == {row["url"] for row in rows_of(labels, ",")}
    assert {link["target"] for link in corpus.links if "@" not in link["target"]} == {*corpus.pages}


@needs("jq")
def test_the_tutorial(checkout):
    printed = typed("\n".join(blocks("docs/tutorial.md", "sh")), checkout, "\n\nq\n")
    before, after = re.findall(r"running-workshop/ .*\n(\w+).*\n(.*)", printed)
    assert before[0] != after[0] == "event"
    assert 'search engines about an "event"' in after[1]
    own = rows_of((checkout / "out" / "own-pages.csv").read_text(), ",")
    assert sum(row["class"] == "ware" for row in own) == 19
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
    crawls = shutil.copytree(MUSEUMS / "sites", tmp_path / "crawls")
    make = f"make -j2 -f {EXAMPLES}/batch.mk MODEL={demo}/weighted.rules"
    shell(make, tmp_path)
    assert api.read_scores(tmp_path / "all.csv").equals(
        api.read_scores(api.score(demo / "weighted.rules", index, best=True))
    )
    assert "hypertools" not in shell(make, tmp_path).replace(str(ROOT), "")
    with next((crawls / NEW_SITE).glob("*.html")).open("a") as page:
        page.write("<p>More")
    assert shell(make, tmp_path).count("hypertools ingest") == 1


def test_the_changes_since_the_last_crawl(tmp_path):
    shop = shutil.copytree(TODAY / "sites", tmp_path / "new") / "fernhill.example"
    (shop / "products" / "whetstone").rename(shop / "products" / "strop")
    shutil.copy(shop / "products" / "strop" / "index.html", shop / "pages" / "contact")
    printed = shell(f"{EXAMPLES}/changes.sh {TODAY}/sites new", tmp_path)
    assert [(row["change"], row["url"].split("/")[-2]) for row in rows_of(printed)] == [
        ("changed", "contact"),
        ("gone", "whetstone"),
        ("new", "strop"),
    ]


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
        for r in rows_of((tmp_path / "pages.csv").read_text(), ",")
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
