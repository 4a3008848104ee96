"""The table of what a site is made of."""

import pyarrow as pa
import pytest

from helpers import ONE, TODAY, index_of, rows_of
from hypertools import api
from hypertools.choices import STARTER_MODEL


def test_sizes_patterns_and_titles(today):
    rows = api.groups(today).to_pylist()
    assert api.groups(TODAY / "sites").to_pylist() == rows
    assert sum(row["pages"] for row in rows) == 77
    assert [(row["group"], row["pages"]) for row in rows[:2]] == [
        ("fernhill.example/products/*", 19),
        ("fernhill.example/blogs/journal/*", 8),
    ]
    assert rows[0]["titles"].count(" | ") == 2
    assert len({row["group"] for row in rows}) == len(rows)


def test_dates_in_folders_become_stars(tmp_path):
    urls = [f"http://t.example/blog/202{n}/0{n}/post.html" for n in range(1, 6)]
    index = index_of(tmp_path, {url: f"<article><h1>Post</h1><p>{url}" for url in urls})
    assert api.groups(index)["group"].to_pylist() == ["t.example/blog/*/*/*"]


def test_classes_come_from_scores_or_from_the_table_of_classify(today):
    for scores in (api.score(STARTER_MODEL, today), api.classify(today)):
        first = api.groups(today, scores).to_pylist()[0]
        assert (first["class"], first["agreement"]) == ("product", 1)


def test_a_row_with_a_class_labels_just_its_group(cli, today, tmp_path):
    path = tmp_path / "groups.csv"
    cli("groups", today, "-o", path)
    rows = rows_of(path.read_text(), ",")
    # Two groups have this pattern, which also fits every other page of the site.
    chosen = next(row for row in rows if row["group"] == "larkfield.example/*")
    chosen["class"] = "plain"
    api.write_table(pa.Table.from_pylist(rows), path)
    scores = api.score(STARTER_MODEL, today, best=True, labels=path, workers=ONE).to_pylist()
    assert [row["class"] for row in scores if row["label_seen"]] == ["plain"] * int(chosen["pages"])
    assert "already holds labels" in cli("groups", today, "-o", path, status=1).err


def test_scores_of_other_pages_are_an_error(demo, today):
    with pytest.raises(api.DataError, match="scores no page"):
        api.groups(today, demo / "scores.csv")


def test_a_pattern_holds_across_schemes(tmp_path):
    urls = ["http://t.example/p/x1", "https://www.t.example/p/a", "https://t.example/p/x2"]
    index = index_of(tmp_path, {url: f"<article><h1>Post</h1><p>{url}" for url in urls})
    assert api.groups(index)["group"].to_pylist() == ["t.example/p/*"]
