"""Measures and curves."""

import json

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics

from helpers import LABELS, rows_of
from hypertools import api

CLASSES = ["a", "b", "c"]


def tables(score, label, sites):
    urls = [f"http://s{site}.example/{n}" for n, site in enumerate(sites)]
    scores = {
        "url": np.repeat(urls, score.shape[1]),
        "class": CLASSES[: score.shape[1]] * len(urls),
        "score": score.ravel(),
    }
    return pa.table(scores), pa.table({"url": urls, "label": label})


@pytest.mark.parametrize("seed", range(5))
def test_measures_agree_with_scikit_learn_ties_included(seed):
    chance = np.random.default_rng(seed)
    score, label, site = (
        chance.integers(1, 6, (200, 3)) / 5,
        chance.choice([*CLASSES, "other", ""], 200),
        chance.integers(3, size=200),
    )
    scores, labels = tables(score, label, site)
    [found] = api.evaluate([scores], labels)
    known = label != ""
    cells = [
        (label[rows] == c, score[rows, n])
        for n, c in enumerate(CLASSES)
        for rows in (known & (site == s) for s in range(3))
    ]
    assert found.map == pytest.approx(
        np.mean([metrics.average_precision_score(*cell) for cell in cells])
    )
    assert found.f1 == pytest.approx(
        np.mean(
            [
                metrics.f1_score(label[known] == c, score[known, n] > 0.5)
                for n, c in enumerate(CLASSES)
            ]
        )
    )
    best = np.array(CLASSES)[score.argmax(1)]
    for average in ("micro", "macro"):
        expected = metrics.precision_recall_fscore_support(
            label[known], best[known], labels=CLASSES, average=average
        )
        assert [
            found.measures["best_class"][f"{average}_{name}"] for name in ("precision", "recall")
        ] == pytest.approx(expected[:2])


SMALL = tables(
    np.array([[0.9, 0.1], [0.6, 0.4], [0.3, 0.7], [0, 0]]), ["a", "b", "b", "a"], [0, 0, 1, 1]
)


def points(kind, name):
    rows = api.curves(api.evaluate([SMALL[0]], SMALL[1]), [kind]).to_pylist()
    return [(row["recall"], round(row["precision"], 2)) for row in rows if row["class"] == name]


def test_curves_by_hand():
    assert points("micro", "a") == [(0.5, 1), (0.5, 0.5), (0.5, 0.33)]
    assert set(dict(points("macro", "a")).values()) == {0.75}
    assert points("s-cut", "all classes, micro") == [(0.25, 1), (0.5, 1), (0.5, 0.67)]
    assert points("r-cut", "all classes, micro") == [(0.5, 0.67), (0.75, 0.5)]
    assert points("r-cut", "all classes, macro") == [(0.5, 0.75), (0.75, 0.5)]


def test_confusion_by_hand():
    assert api.evaluate([SMALL[0]], SMALL[1])[0].measures["confusion"] == {
        "a": {"a": 1, "b": 0, "(none)": 1},
        "b": {"a": 1, "b": 1, "(none)": 0},
    }


def test_min_positives_leaves_small_cells_out_of_map():
    scores, labels = tables(
        np.array([[0.9], [0.8], [0.1], [0.1], [0.9]]), ["a", "a", "x", "a", "x"], [0, 0, 0, 1, 1]
    )
    assert [api.evaluate([scores], labels, min_positives=n)[0].map for n in (1, 2)] == [0.75, 1]


def test_a_page_with_no_row_for_its_class_is_missed():
    [found] = api.evaluate([SMALL[0].take([0, 2, 5, 7])], SMALL[1])
    assert found.measures["classes"]["b"]["recall"] == 0.5
    assert found.measures["classes"]["b"]["sites"]["s0.example"]["ap"] == 0


def test_the_command_sets_systems_side_by_side_and_draws_them(demo, index, cli, tmp_path):
    cli("score", demo / "foil.rules", index, "-o", tmp_path / "foil.parquet")
    common = "evaluate", demo / "scores.csv", tmp_path / "foil.parquet", "--labels", LABELS
    lines = cli(
        *common, "--confusion", "--plot", tmp_path / "p.png", "--curves", tmp_path / "c.csv"
    ).out.splitlines()
    assert [word for word in lines[0].split() if word.isalpha()] == ["scores", "foil"]
    assert len(lines[2].split()) == 3 + 2 * 4
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    assert {
        (row["system"], row["curve"]) for row in rows_of((tmp_path / "c.csv").read_text(), ",")
    } == {(s, c) for s in ("scores", "foil") for c in ("micro", "macro")}
    systems = json.loads(
        cli(*common, "--json", "--curve", "s-cut", "--plot", tmp_path / "p.svg").out
    )["systems"]
    assert [(system["name"], system["map"] > 0.9) for system in systems] == [
        ("scores", True),
        ("foil", True),
    ]
    assert "S-cut" in (tmp_path / "p.svg").read_text()
