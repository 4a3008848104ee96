"""Labels, scores and typed URLs that name a page by another of its addresses."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import ONE, index_of, site
from hypertools import api
from hypertools.store.index import Index
from hypertools.tables.labels import Labels
from hypertools.tables.membership import Membership
from hypertools.urls import identity

T, OLD = "http://t.example/", "http://old.example/"
WORDS = {f"p{n}": "apple pear" if n % 2 else "stone rock" for n in range(12)}


def table(**columns):
    return pa.table(columns)


def labels_under(address):
    return table(url=[address.format(n) for n in range(12)], label=["stone", "fruit"] * 6)


def labelled(index, rows):
    web = Index(index).load()
    found = Labels(table(url=[*rows], label=[*rows.values()])).match(web.url, web.directory)
    return {web.url[p].as_py(): found.classes[c] for p, c in zip(*found.positive.nonzero())}


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """Each page has a redirect on its own host and on another. One more site sorts first."""
    stubs = {
        f"{start}{n}": f'<meta http-equiv=refresh content="0; url={T}p{n}">'
        for start in (OLD, T + "old/")
        for n in range(12)
    }
    pages = site({"x": "first"}, host="a.example") | site(WORDS) | stubs
    return index_of(tmp_path_factory.mktemp("moved"), pages)


@pytest.mark.parametrize("address", [OLD + "{}", "/old/{}", T + "/old/{}?utm_source=x#/top"])
def test_labels_on_redirects_count_in_every_step(moved, address):
    model = api.learn(moved, labels_under(address))
    assert model.seen == api.learn(moved, labels_under(T + "p{}")).seen
    scores = api.score(model, moved)
    [evaluation] = api.evaluate([scores], labels_under(address), index=moved)
    assert (evaluation.f1, len(evaluation.truth.urls)) == (1, 12)
    assert api.explain(model, moved, [OLD + "3"])[0].pages[0].url == T + "p3"


def test_evaluate_asks_for_the_index_that_it_lacks(moved, caplog):
    labels = pa.concat_tables([labels_under(T + "p{}")[:6], labels_under(T + "old/{}")[6:]])
    scores = api.score(api.learn(moved, labels), moved)
    with caplog.at_level("INFO", "hypertools"):
        api.evaluate([scores], labels)
    assert "no row for 6 labels" in caplog.text


def test_a_pages_own_label_wins_over_an_alias_and_that_over_a_pattern(moved):
    found = labelled(moved, {OLD + "0": "b", T + "p0": "a", OLD + "1": "b", T + "*": "c"})
    assert [found[f"{T}p{n}"] for n in range(3)] == ["a", "b", "c"]


def test_scores_of_an_alias_count_unless_its_page_has_its_own(moved):
    urls = [OLD + "0", T + "p0", OLD + "1", T + "old/1", *(f"{T}p{n}" for n in range(2, 12))]
    scores = pa.table({"url": urls, "class": ["fruit"] * 14, "score": [0.9, 0.1, 0.8, *[0.3] * 11]})
    web = Index(moved).load()
    chances = dict(zip(web.url.to_pylist(), Membership(scores).of(web.url, web.directory)["fruit"]))
    assert (chances[T + "p0"], chances[T + "p1"]) == (0.1, 0.8)
    sites = {row["url"]: row["site"] for row in api.hubs(scores, moved, workers=ONE).to_pylist()}
    assert [sites[url] for url in urls[:4]] == ["", "t.example", "t.example", ""]
    [evaluation] = api.evaluate([scores], labels_under(T + "p{}"), index=moved)
    assert set(urls) - set(evaluation.truth.urls.to_pylist()) == {OLD + "0", T + "old/1"}


def as_format_1(folder):
    manifest = json.loads((folder / "_manifest.json").read_text())
    del manifest["files"], manifest["digest"]
    manifest["entries"].remove("aliases")
    (folder / "_manifest.json").write_text(json.dumps(manifest | {"version": 1}))
    sites = folder / "sites" / "part-00000.parquet"
    pq.write_table(pq.read_table(sites).drop_columns("alias_hosts"), sites)


@pytest.mark.parametrize("made", ["stored", "anew"])
def test_pages_of_format_1_keep_their_tracking_and_their_labels(tmp_path, monkeypatch, made):
    with monkeypatch.context() as patch:
        patch.setattr(identity, "untracked", str)
        index = index_of(tmp_path, site(dict.fromkeys(("a", "a?gclid=1", "b?gclid=1"), "word")))
    as_format_1(index)
    as_format_1(tmp_path / "corpus")
    if made == "anew":
        api.preprocess(tmp_path / "corpus", index := tmp_path / "anew", workers=ONE)
    rows = {T + "a": "x", T + "a?gclid=1": "y", T + "b?utm_id=2": "y"}
    expected = {T + "a": "x", T + "a?gclid=1": "y", T + "b?gclid=1": "y"}
    assert labelled(index, rows) == expected
    scores = pa.table({"url": [*expected], "class": ["y"] * 3, "score": [0.1, 0.9, 0.8]})
    assert len(api.hubs(scores, index, workers=ONE)) == 3
    assert api.evaluate([scores], table(url=[*rows], label=[*rows.values()]))[0].f1 == 1
