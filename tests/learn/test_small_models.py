"""Weighted models with few rules, which are chosen for the job and written with their sentences."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from helpers import LABELS, NEW_SITE, TODAY, predicted, rows_of
from hypertools import api
from hypertools.features.measures import Directions, LogBins
from hypertools.features.views import VIEWS
from hypertools.learn.training import Training
from hypertools.learn.weighted import forward_selection
from hypertools.learn.weighted.design import design
from hypertools.learn.weighted.logistic_loss import LogisticLoss
from hypertools.learn.weighted.plain_design import plain_views
from hypertools.learn.weighted.task import Task
from hypertools.rules.calibration import Calibration, with_rest
from hypertools.rules.file.reader import parse_model
from hypertools.rules.file.writer import model_text
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.index import Index

ROWS = rows_of(LABELS.read_text(), ",")
SMALL = api.LearnOptions(max_rules=20)


@pytest.fixture(scope="module")
def small(today):
    return api.learn(today, TODAY / "labels.csv", SMALL)


def test_every_rule_has_its_sentence_and_is_read_back(small):
    text = model_text(small)
    sentences = [line.partition("% ")[2] for line in text.split("\n") if line.startswith("weight(")]
    assert len(sentences) == len(small.weights)
    assert all(re.fullmatch(r"[A-Z][^_]+ ha(s|ve) [^_]+", sentence) for sentence in sentences)
    assert parse_model(text, "m").weights == small.weights


def test_a_sentence_has_the_word_and_not_its_stem(index):
    text = model_text(api.learn(index, LABELS, SMALL))
    words = re.findall(r', (\w+), [-\d.]+\)\. +% [^"\n]+"(\w+)" in', text)
    pages = " ".join(path.read_text() for path in LABELS.parent.rglob("*.html"))
    assert any(stem != word.lower() for stem, word in words)
    assert all(re.search(rf"\b{word}\b", pages) for _, word in words)


def test_a_measure_is_one_rule_with_a_direction(small):
    measures = Counter()
    for rule in small.weights.to_pylist():
        if isinstance(source := VIEWS[rule["view"]].source, LogBins):
            assert isinstance(source, Directions)
            measures[rule["owner"], rule["place"], source.measure_of(rule["term"]).name] += 1
    assert set(measures.values()) == {1}


def test_a_class_says_nothing_twice(small):
    rules = small.weights.to_pylist()
    said = [(r["owner"], small.sentences[r["place"], r["view"], r["term"]]) for r in rules]
    assert len(said) == len(set(said))


def test_an_obscure_rule_must_earn_its_place(index, monkeypatch):
    def plainness():
        rules = api.learn(index, LABELS, SMALL).weights.to_pylist()
        return np.mean([VIEWS[r["view"]].source.plainness(pa.array([r["term"]])) for r in rules])

    usual = plainness()
    monkeypatch.setattr(forward_selection, "_PLAINNESS_POWER", 0)
    assert usual > plainness() + 0.1


@pytest.mark.parametrize("classes", [(), ("staff", "volunteer"), ("staff",)])
def test_it_finds_the_classes_of_a_new_site(index, truth, classes):
    model = api.learn(index, LABELS, api.LearnOptions(max_rules=10, classes=classes))
    scores = api.score(model, index, sites=api.Sites([NEW_SITE]))
    assert api.evaluate([scores], truth, classes=classes)[0].f1 > 0.9


def test_overlapping_classes_can_both_win(index):
    people = [{**row, "label": "person"} for row in ROWS if row["label"] in ("staff", "volunteer")]
    model = api.learn(index, pa.Table.from_pylist(ROWS + people), SMALL)
    found = predicted(api.score(model, index, sites=api.Sites([NEW_SITE])))
    persons = {url for url, name in found if name == "person"}
    assert persons == {url for url, name in found if name in ("staff", "volunteer")} != set()


def test_the_file_gives_the_sums_that_were_fitted(index):
    training = Training.open(Index(index), LABELS, None, SMALL)
    task, model = Task.of(training), api.learn(index, LABELS, SMALL)
    problem = task.problem(
        design(training, task.selection, plain_views(), roots=True), training.labels.known
    )
    fit = forward_selection.forward_selected(problem, 20, exclusive=True, has_rest=False)
    fitted = Calibration.of(model).probabilities(training.web, fit.scores[task.own_rows])
    assert WeightScorer(model).chances(training.web) == pytest.approx(fitted, abs=0.01)


@pytest.mark.parametrize(("exclusive", "has_rest"), [(True, False), (True, True), (False, True)])
def test_the_loss_is_that_of_the_calibration_and_has_its_derivatives(exclusive, has_rest):
    chance = np.random.default_rng(0)
    targets = np.eye(4)[chance.integers(3 + has_rest, size=30), :3]
    logits, weight = chance.normal(size=(30, 3)), chance.random(30)
    loss = LogisticLoss(targets, weight, exclusive, has_rest)
    calibration = Calibration(np.full(3, loss.slope), np.zeros(3), exclusive, has_rest)
    chances = calibration.probabilities(None, loss.as_sums(logits))
    contest = [0, 1, 2] if exclusive else [1]
    own = (with_rest(chances[:, contest]) * with_rest(targets[:, contest])).sum(1)
    value, residual, curvature = loss.at(logits, 1)
    assert value == pytest.approx(-weight @ np.log(own))
    step = np.outer(np.arange(30) == 7, [0, 1e-3, 0])
    below, above = loss.at(logits - step, 1)[0], loss.at(logits + step, 1)[0]
    assert residual[7] == pytest.approx((below - above) / 2e-3, abs=1e-4)
    assert curvature[7] == pytest.approx((below + above - 2 * value) / 1e-6, abs=1e-4)


def test_the_selection_agrees_with_trying_every_candidate():
    chance = np.random.default_rng(0)
    x = chance.normal(size=(12, 40)) + chance.normal(size=40)
    hessian, pull = x @ x.T, x @ chance.normal(size=40)
    appeal = chance.random(10)

    def gain(rows):
        return pull[rows] @ np.linalg.solve(hessian[np.ix_(rows, rows)], pull[rows])

    rows = [0, 1, 2]
    for _ in range(4):
        others = (row for row in range(2, 12) if row not in rows)
        rows.append(max(others, key=lambda r: (gain([*rows, r]) - gain(rows)) * appeal[r - 2]))
    found = forward_selection.pivots(hessian, pull, 3, 7, np.arange(10), lambda _: appeal)
    assert found.tolist() == rows
