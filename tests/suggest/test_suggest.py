"""Choosing what to label."""

import pyarrow as pa

from helpers import LABELS, index_of, labels_of, rows_of, site
from hypertools import api

ROWS = rows_of(LABELS.read_text(), ",")


def test_the_first_pages_cover_the_kinds_and_the_sites(index, truth):
    label_of = dict(zip(*truth.to_pydict().values()))
    picked = api.suggest(index, count=12).to_pylist()
    assert len({row["url"] for row in picked}) == 12
    assert {label_of[row["url"]] for row in picked} == set(label_of.values())
    assert len({row["site"] for row in picked}) >= 4
    assert all(row["label"] == "" and row["title"] for row in picked)


def test_rounds_are_read_back_as_they_are_written(index, truth, cli, tmp_path):
    label_of, given, seen = dict(zip(*truth.to_pydict().values())), [], set()
    for name in ("1.csv", "2.csv"):
        cli("suggest", index, *given, "-n", "12", "-o", tmp_path / name)
        rows = rows_of((tmp_path / name).read_text(), ",")
        assert ("guess" in rows[0]) == bool(given)
        assert not seen & {row["url"] for row in rows}
        seen |= {row["url"] for row in rows[:-1]}
        api.write_table(
            pa.Table.from_pylist(
                [*({**r, "label": label_of[r["url"]]} for r in rows[:-1]), rows[-1]]
            ),
            tmp_path / name,
        )
        given += ["--labels", tmp_path / name]
    cli("learn", index, *given, "-o", tmp_path / "m.rules")
    assert api.evaluate([api.score(tmp_path / "m.rules", index)], truth)[0].f1 > 0.9


def test_it_asks_about_what_it_is_unsure_of_and_not_about_copies(tmp_path):
    words = {f"c{n:02}": "cats purr and nap" for n in range(30)} | {
        f"d{n:02}": "dogs bark and dig" for n in range(30)
    }
    words |= {f"m{n:02}": "cats and dogs fight" for n in range(4)} | {
        f"x{n:02}": "fish swim in tanks" for n in range(4)
    }
    labels = labels_of(cat=["c00", "c01", "c02"], dog=["d00", "d01", "d02"])
    picked = api.suggest(index_of(tmp_path, site(words)), labels, 2, without=["url"])
    assert sorted(url[-3] for url in picked["url"].to_pylist()) == ["m", "x"]


def test_asking_for_more_pages_than_are_left(index, truth):
    assert len(api.suggest(index, LABELS, 500)) == len(truth) - len(ROWS)
    assert len(api.suggest(index, truth)) == 0


def test_wrong_labels_are_found(index):
    wrong = [row["url"] for row in ROWS if row["label"] == "staff"][::12]
    rows = [{**row, "label": "exhibition"} if row["url"] in wrong else row for row in ROWS]
    doubted = api.doubtful_labels(index, pa.Table.from_pylist(rows)).to_pylist()
    assert {(row["url"], row["label"], row["guess"]) for row in doubted} == {
        (url, "exhibition", "staff") for url in wrong
    }
