"""Measures and curves."""

import json

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics

from helpers import LABELS, NEW_SITE, RELATIONS, rows_of
from hypertools import api
from hypertools.evaluate import truth as truth_module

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


@pytest.fixture
def tiny_sites_are_ranked(monkeypatch):
    monkeypatch.setattr(truth_module, "LEAST_PAGES_TO_RANK", 1)


def points(kind, name):
    rows = api.curves(api.evaluate([SMALL[0]], SMALL[1]), [kind]).to_pylist()
    return [(row["recall"], round(row["precision"], 2)) for row in rows if row["class"] == name]


def test_curves_by_hand(tiny_sites_are_ranked):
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


def test_min_positives_leaves_small_cells_out_of_map(tiny_sites_are_ranked):
    scores, labels = tables(
        np.array([[0.9], [0.8], [0.1], [0.1], [0.9]]), ["a", "a", "x", "a", "x"], [0, 0, 0, 1, 1]
    )
    assert [api.evaluate([scores], labels, min_positives=n)[0].map for n in (1, 2)] == [0.75, 1]


def test_a_page_with_no_row_for_its_class_is_missed(tiny_sites_are_ranked):
    [found] = api.evaluate([SMALL[0].take([0, 2, 4, 5, 7])], SMALL[1])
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
    } == {
        (s, c) for s in ("scores (training fit)", "foil (training fit)") for c in ("micro", "macro")
    }
    systems = json.loads(
        cli(*common, "--json", "--curve", "s-cut", "--plot", tmp_path / "p.svg").out
    )["systems"]
    assert [(system["name"], system["map"] > 0.9) for system in systems] == [
        ("scores", True),
        ("foil", True),
    ]
    assert "S-cut" in (tmp_path / "p.svg").read_text()


def test_sites_of_one_page_are_ranked_together(cli, tmp_path):
    chance = np.random.default_rng(0)
    label = chance.choice(CLASSES, 400)
    score = chance.random((400, 3)) + 0.4 * (label[:, None] == np.array(CLASSES))
    scores, labels = tables(score, label, [0] * 12 + [*range(1, 389)])
    pooled = [metrics.average_precision_score(label == c, s) for c, s in zip(CLASSES, score.T)]
    assert api.evaluate([scores], labels)[0].map == pytest.approx(np.mean(pooled), abs=0.01)


def test_many_sites_and_classes_fit_a_screen(cli, tmp_path):
    names = [f"c{n}" for n in range(40)]
    urls = [f"http://s{site}.example/{name}" for site in range(9) for name in names]
    api.write_table(pa.table({"url": urls, "label": names * 9}), tmp_path / "l.csv")
    rows = {"url": np.repeat(urls, 40), "class": names * 360, "score": [0.5] * 14_400}
    api.write_table(pa.table(rows), tmp_path / "s.csv")
    command = "evaluate", tmp_path / "s.csv", "--labels", tmp_path / "l.csv"
    assert len(cli(*command).out.splitlines()) < 40
    assert len(cli(*command, "--by-site").out.splitlines()) > 400


def test_a_class_with_no_negatives_on_a_site_is_not_ranked_there():
    score = np.array([[0.1]] * 15 + [[0.9]] * 5)
    scores, labels = tables(score, ["a"] * 15 + ["x"] * 5, [0] * 10 + [1] * 10)
    assert api.evaluate([scores], labels)[0].map == 0.5


def test_best_classes_alone_give_decisions_but_no_ranks(demo, index, truth, caplog):
    best, every = (api.score(demo / "weighted.rules", index, best=b) for b in (True, False))
    of_best, of_every = api.evaluate([best, every], truth)
    assert (of_best.measures["map"], of_best.f1) == (None, of_every.f1)
    assert "without --best" in caplog.text
    with pytest.raises(api.DataError, match="without --best"):
        api.curves([of_best])


@pytest.mark.parametrize("rules", ["weighted", "foil"])
def test_training_pages_never_pass_for_a_measure(demo, index, truth, cli, tmp_path, rules):
    api.hubs_to_file(api.score(demo / f"{rules}.rules", index), index, tmp_path / "s.csv")
    [found] = api.evaluate([tmp_path / "s.csv"], truth)
    assert [*found.cells["staff"]] == [NEW_SITE]
    assert found.measures["seen_left_out"] == len(rows_of(LABELS.read_text(), ","))
    run = cli("evaluate", tmp_path / "s.csv", "--labels", LABELS, "--summary")
    assert "s (training fit)" in run.out
    assert "crossval" in run.err
    cli("report", tmp_path / "s.csv", "--labels", LABELS, "-o", tmp_path / "r.html")
    assert "measure nothing" in (tmp_path / "r.html").read_text()


def test_training_pairs_never_pass_for_a_measure(demo, index):
    pairs = api.score(demo / "pairs.rules", index, classes=demo / "scores.csv")
    assert api.evaluate([pairs], relations=RELATIONS)[0].measures["training_fit"]


@pytest.mark.parametrize(
    "wrong", [{"unlabelled": "negatve"}, {"min_positives": 0}, {"classes": "a"}]
)
def test_a_wrong_argument_is_refused(wrong):
    with pytest.raises(api.UsageError):
        api.evaluate([SMALL[0]], SMALL[1], **wrong)
