"""A corpus or index is read, or replaced, only if it is as one run left it."""

import json
import os
import shutil

import pyarrow.parquet as pq
import pytest

from helpers import ONE, ROOT, contents, index_of, site, write_files
from hypertools import api
from hypertools.crawl import ingest
from hypertools.store.index import Index

PAGES = "pages/part-00000.parquet"
BOTH_KINDS = pytest.mark.parametrize("sealed", [True, False], ids=["sealed", "as 0.2.0"])


def unseal(folder):
    manifest = json.loads((folder / "_manifest.json").read_text())
    del manifest["files"], manifest["digest"]
    (folder / "_manifest.json").write_text(json.dumps(manifest))


@pytest.fixture
def rerun(tmp_path):
    pages = {f"course/uni/http:^^a.example^{n}.html": "<p>x" for n in range(3)}
    crawl = write_files(tmp_path / "crawl", pages | {"a.png": b"\x89PNG"})

    def run():
        api.ingest([crawl], tmp_path / "corpus", workers=ONE)
        return tmp_path / "corpus"

    return run


def edit(path, old, new):
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, (os.stat(path).st_mtime + 1,) * 2)


def link_in_place_of(path):
    path.rename(path.parent.with_name("moved"))
    path.symlink_to("../moved")


CHANGES = {
    ".git": lambda c: write_files(c, {".git/config": "mine"}),
    ".env": lambda c: write_files(c, {".env": "mine"}),
    "pages/notes.txt": lambda c: write_files(c, {"pages/notes.txt": "mine"}),
    "pages/empty": lambda c: (c / "pages/empty").mkdir(),
    "pages/part-00001.parquet": lambda c: shutil.copy(c / PAGES, c / "pages/part-00001.parquet"),
    "links": lambda c: link_in_place_of(c / "links"),
    "labels.csv": lambda c: edit(c / "labels.csv", b"course", b"lesson"),
    PAGES: lambda c: pq.write_table(pq.read_table(c / PAGES), c / PAGES),
    "links/part-00000.parquet": lambda c: (c / "links/part-00000.parquet").write_text("mine"),
}


@BOTH_KINDS
@pytest.mark.parametrize("name", CHANGES)
def test_a_rerun_keeps_what_was_added_or_edited(rerun, tmp_path, monkeypatch, name, sealed):
    corpus = rerun()
    if not sealed:
        unseal(corpus)
    CHANGES[name](corpus)
    before = contents(tmp_path), os.listdir(tmp_path)
    monkeypatch.delattr(ingest, "write_batch")
    with pytest.raises(api.DataError, match=f"holds {name},"):
        rerun()
    assert (contents(tmp_path), os.listdir(tmp_path)) == before


@pytest.mark.parametrize(
    ("name", "old", "new"), [(PAGES, b"a.example", b"b.example"), ("_manifest.json", b"null", b"0")]
)
def test_a_rerun_notices_an_edit_in_place(rerun, name, old, new):
    edit(rerun() / name, old, new)
    with pytest.raises(api.DataError, match=f"holds {name}, which has changed"):
        rerun()


@BOTH_KINDS
def test_a_rerun_replaces_what_is_only_touched_or_missing(rerun, sealed):
    whole = contents(corpus := rerun())
    if not sealed:
        unseal(corpus)
    for path in corpus.rglob("*.parquet" if not sealed else "*"):
        os.utime(path, (2e9 - (path.name == "_manifest.json"),) * 2)
    shutil.rmtree(corpus / "sites")
    write_files(corpus, {"pages/.DS_Store": "view"})
    assert contents(rerun()) == whole | {"pages/.DS_Store": b"view"}


def test_a_released_index_is_replaced(tmp_path):
    stored = ROOT / "tests/stored/1"
    api.preprocess(stored / "corpus", shutil.copytree(stored / "index", tmp_path / "index"))


def test_a_file_that_is_added_during_a_run_is_kept_and_so_is_the_work(rerun, monkeypatch):
    whole, write = contents(corpus := rerun()), ingest.write_part
    monkeypatch.setattr(ingest, "write_part", lambda *a: (corpus / "new").touch() or write(*a))
    with pytest.raises(api.DataError, match="holds new"):
        rerun()
    (corpus / "new").unlink()
    monkeypatch.delattr(ingest, "write_part")
    assert contents(rerun()) == whole


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Two runs over different crawls, and one that differs from the first in a single letter."""
    crawls = (
        site({"a": "red", "b": "green"}, ["ab"]),
        site({"a": "tan", "b": "red green blue", "c": "x" * 200}, ["ab", "ca"])
        | {"http://t.example/d": "<a href=a>one</a> <a href=b>two</a>"},
        site({"a": "rod", "b": "green"}, ["ab"]),
    )
    return [index_of(tmp_path_factory.mktemp("run"), crawl).parent for crawl in crawls]


def mixed(folder, other, table, place, sealed):
    shutil.copytree(folder, place)
    shutil.copytree(other / table, place / table, dirs_exist_ok=True)
    if not sealed:
        unseal(place)
    return place


@BOTH_KINDS
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("table", ["pages", "words", "links", "snippets", "sites"])
def test_an_index_of_two_runs_is_refused(runs, tmp_path, table, first, sealed):
    one, other = runs[first] / "index", runs[1 - first] / "index"
    assert len(Index(mixed(one, one, table, tmp_path / "whole", sealed)).load())
    with pytest.raises(api.DataError, match="copied from another run"):
        Index(mixed(one, other, table, tmp_path / "mixed", sealed)).load()


@BOTH_KINDS
@pytest.mark.parametrize("table", ["pages", "links", "sites"])
def test_a_corpus_of_two_runs_is_refused(runs, tmp_path, table, sealed):
    corpus = mixed(runs[0] / "corpus", runs[1] / "corpus", table, tmp_path / "corpus", sealed)
    with pytest.raises(api.DataError, match="copied from another run"):
        api.preprocess(corpus, tmp_path / "index")


def test_a_part_of_the_same_size_is_told_by_its_digest(runs, tmp_path):
    opened = Index(mixed(runs[0] / "index", runs[2] / "index", "words", tmp_path / "i", True))
    with pytest.raises(api.DataError, match=r"words/part-00000\.parquet does not fit"):
        opened.load()


def test_a_damaged_manifest_is_one_line(rerun, cli):
    edit((corpus := rerun()) / "_manifest.json", b'"parts"', b'"pants"')
    assert "_manifest.json is damaged" in cli("info", corpus, status=1).err


def test_info_reads_past_a_note(rerun):
    described = api.info(corpus := rerun())
    assert api.info(write_files(corpus, {"skipped/a.txt": "mine"})) == described
