"""The default method."""

import random
import re
from collections import Counter
from itertools import pairwise
from math import log, sqrt

import numpy as np
import pyarrow as pa
import pytest

from helpers import (
    LABELS,
    MUSEUMS,
    NEW_SITE,
    index_of,
    labels_of,
    predicted,
    random_web,
    rows_of,
    site,
)
from hypertools import api
from hypertools.features import matrix as matrix_module
from hypertools.features import word_counts
from hypertools.features.places import place
from hypertools.features.views import VIEWS
from hypertools.learn.training import Training
from hypertools.learn.weighted import ridge
from hypertools.learn.weighted.class_columns import ClassColumns
from hypertools.learn.weighted.design import design
from hypertools.learn.weighted.term_selection import TermSelection
from hypertools.rules.calibration import Calibration
from hypertools.rules.file.writer import model_text
from hypertools.store.index import Index

ROWS = rows_of(LABELS.read_text(), ",")
NEW = api.Sites([NEW_SITE])


def quality(index, truth, rows, **options):
    model = api.learn(index, pa.Table.from_pylist(rows), api.LearnOptions(**options))
    return api.evaluate([api.score(model, index, sites=NEW)], truth)[0]


@pytest.mark.parametrize("at_once", [40, 1 << 22])
@pytest.mark.parametrize("view", ["text", "opening_pairs", "title_shapes", "text_shape_pairs"])
def test_features_agree_with_a_plain_twin(index, monkeypatch, view, at_once):
    monkeypatch.setattr(word_counts, "_WORDS_AT_ONCE", at_once)
    monkeypatch.setattr(word_counts, "_FEW_PAIRS", at_once)
    monkeypatch.setattr(matrix_module, "_ENTRIES_AT_ONCE", at_once)
    web, kind = Index(index).load(), VIEWS[view].source
    words = web.vocabulary
    names = (
        words.shapes.take(words.shape) if kind.shapes else words.stems.take(words.stem)
    ).to_pylist()
    counts = []
    for page in range(len(web)):
        own = [names[word] for word in web.words[kind.text].row(page)[: kind.head]]
        counts.append(
            Counter([*own * kind.singles, *[f"{a} {b}" for a, b in pairwise(own)] * kind.pairs])
        )
    found = kind.features(web)
    terms = found.terms(np.arange(len(found.keys))).to_pylist()
    for page, row in enumerate(found.matrix.toarray()):
        peers = [c for c, s in zip(counts, web.site) if s == web.site[page]]
        values = {
            t: (1 + log(n)) * (1 + log((1 + len(peers)) / (1 + sum(t in c for c in peers))))
            for t, n in counts[page].items()
        }
        length = sqrt(sum(value**2 for value in values.values()))
        assert {terms[c]: row[c] for c in np.flatnonzero(row)} == pytest.approx(
            {t: v / length for t, v in values.items()}, rel=1e-5
        )


@pytest.mark.parametrize("seed", range(3))
def test_pages_beside_a_page_agree_with_the_dense_matrix(tmp_path, seed):
    web = random_web(tmp_path, seed)[0]
    links, identity = web.graph.matrix.toarray(), np.eye(len(web))
    dense = (
        links.T
        @ (links / np.maximum(links.sum(1), 1)[:, None])
        / np.sqrt(np.maximum(links.sum(0), 1))
    )
    np.fill_diagonal(dense, 0)
    dense /= np.maximum(dense.sum(1, keepdims=True), 1e-9)
    beside = place(web, "beside_pages")
    for found in (
        beside.gather(identity),
        beside.spread(identity).T,
        beside.shares(np.arange(len(web)), len(web)).toarray(),
    ):
        assert found == pytest.approx(dense, abs=1e-5)


def test_the_solvers_agree_with_dense_ridge_regression(index, monkeypatch):
    monkeypatch.setattr(ridge, "_TOLERANCE", 1e-5)
    options = api.LearnOptions(without=["text", "headings", "url", "anchors", "markup"])
    training = Training.open(Index(index), LABELS, None, options)
    blocks = design(training, TermSelection(training, across_sites=True), VIEWS.values())
    matrix = blocks.scores(np.eye(blocks.offsets[-1], dtype=np.float32)).astype(float)
    chance, halves = np.random.default_rng(0), np.repeat(np.eye(2), len(matrix) // 2, axis=0)
    sample_weight = chance.choice([0, 0.5, 2], len(matrix))
    cell = chance.integers(5, size=len(matrix)) + 5 * halves.argmax(1)
    targets, variance = np.vstack([training.labels.positive] * 2).astype(float), chance.random(10)
    problem = ridge.Problem(blocks, targets, sample_weight, cell, variance)

    def dense(columns):
        """The biases are free, and each cell has an effect of its own."""
        x = np.hstack([matrix[:, columns], np.eye(10)[cell], halves])
        width = x.shape[1] - 12
        penalties = np.diag([*[0.7] * width, *(1 / variance), 0, 0])
        weighted = x.T * sample_weight
        return np.linalg.solve(weighted @ x + penalties, weighted @ targets)[:width]

    weights = ridge.RidgePath(problem).weights(0.7)
    assert weights == pytest.approx(dense(slice(None)), abs=1e-3)
    chosen = np.column_stack([chance.permutation(len(weights))[:40] for _ in targets.T])
    narrow = problem.with_design(ClassColumns.of(blocks, chosen))
    fewer = np.column_stack([chance.permutation(40)[:9] for _ in targets.T])
    for own in (narrow, narrow.with_design(narrow.design.take(fewer))):
        refitted = ridge.refit(own, np.zeros(own.design.chosen.shape), 0.7, 60)
        for target, columns in enumerate(own.design.chosen.T):
            assert refitted[:, target] == pytest.approx(dense(columns)[:, target], abs=1e-3)
    rows = chance.permutation(len(matrix))[:50]
    assert blocks.columns(chosen[:, 0], rows) == pytest.approx(
        matrix[np.ix_(rows, chosen[:, 0])].T, abs=1e-6
    )


def test_exclusive_classes_share_one_probability_and_one_wins(demo):
    table = api.read_scores(demo / "scores.csv")
    score, decided = (np.array(table[name]).reshape(-1, 4) for name in ("score", "predicted"))
    assert score.sum(1) == pytest.approx(1, abs=1e-4)
    assert (decided == (score == score.max(1, keepdims=True))).all()


def test_overlapping_classes_can_both_win(index):
    people = [{**row, "label": "person"} for row in ROWS if row["label"] in ("staff", "volunteer")]
    found = predicted(
        api.score(api.learn(index, pa.Table.from_pylist(ROWS + people)), index, sites=NEW)
    )
    assert (
        {url for url, name in found if name == "person"}
        == {url for url, name in found if name in ("staff", "volunteer")}
        != set()
    )


def test_shuffled_labels_give_chance_results(index, truth):
    results = []
    for seed in range(8):
        labels = random.Random(seed).sample([row["label"] for row in ROWS], len(ROWS))
        results.append(
            quality(index, truth, [{**row, "label": label} for row, label in zip(ROWS, labels)]).map
        )
    # On 30 pages in four classes, a random ranking has a mAP near one third.
    assert np.mean(results) < 0.45 < 0.99 < quality(index, truth, ROWS).map


@pytest.mark.parametrize(
    "rows",
    [
        [row for row in ROWS if "harbour" in row["url"]],
        ROWS[::5],
        [
            {**row, "label": "other" if row["label"] == "staff" else "staff"}
            if n % 10 == 0
            else row
            for n, row in enumerate(ROWS)
        ],
        [row for row in ROWS if "harbour" not in row["url"] or row["label"] == "staff"],
        [row for row in ROWS if "harbour" in row["url"] or row["label"] != "exhibition"],
    ],
    ids=["one site", "few labels", "wrong labels", "a site of one class", "a class on one site"],
)
def test_it_copes(index, truth, rows):
    assert quality(index, truth, rows).f1 > 0.85


@pytest.mark.parametrize("most", [5, 400])
def test_a_limit_on_rules_is_kept(index, truth, most):
    model = api.learn(index, LABELS, api.LearnOptions(max_rules=most))
    assert Counter(model.weights["owner"].to_pylist()) == dict.fromkeys(model.targets, most)
    assert quality(index, truth, ROWS, max_rules=most).f1 > 0.85


def test_no_word_of_a_single_site_is_learned(demo):
    terms = set(api.load_model(demo / "weighted.rules").weights["term"].to_pylist())
    assert "museum" in terms
    assert not terms & {"harbour", "meadow", "quarri", "railway"}


@pytest.mark.parametrize("view", ["url", "links"])
def test_without_a_view_nothing_is_read_from_it(index, tmp_path, view):
    model = api.learn(index, LABELS, api.LearnOptions(without=[view]))
    words = {"a": "I joined the museum", "b": "Our staff", "c": "Tickets"}
    one = site(words, ["ba"])
    other = (
        site(words, ["bc"])
        if view == "links"
        else {
            url.replace("/a", "/a/staff/1.html"): html.replace('"/a"', '"/a/staff/1.html"')
            for url, html in one.items()
        }
    )
    indexes = index_of(tmp_path / "1", one), index_of(tmp_path / "2", other)
    assert api.score(model, indexes[0])["score"].equals(api.score(model, indexes[1])["score"])
    everything = api.learn(index, LABELS)
    assert not api.score(everything, indexes[0])["score"].equals(
        api.score(everything, indexes[1])["score"]
    )


def test_editing_a_weight_changes_score_and_explain_alike(demo, index, truth, tmp_path):
    url = next(
        row["url"]
        for row in truth.to_pylist()
        if row["label"] == "exhibition" and NEW_SITE in row["url"]
    )
    text = (demo / "weighted.rules").read_text()
    (tmp_path / "m.rules").write_text(text + "weight(staff, linked_pages, title, credit, 9).\n")
    before, after = (
        next(a for a in api.explain(path, index, [url])[0].accounts if a.target == "staff")
        for path in (demo / "weighted.rules", tmp_path / "m.rules")
    )
    [row] = (
        r
        for r in api.score(tmp_path / "m.rules", index).to_pylist()
        if (r["url"], r["class"]) == (url, "staff")
    )
    assert (before.predicted, after.predicted, row["predicted"], row["score"]) == (
        False,
        True,
        True,
        after.score,
    )
    reason = after.reasons[0]
    assert reason.line == row["rule"] == text.count("\n") + 1
    assert reason.amount == pytest.approx(after.total - before.total, abs=0.01)
    assert reason.says == 'Pages that it links to have "Credits" in their title'
    assert reason.pages[0].title.startswith("Credits")


def test_a_sites_own_mix_of_classes_settles_its_doubtful_pages(tmp_path):
    web = Index(index_of(tmp_path, site(dict.fromkeys(map(str, range(100)), "x")))).load()
    calibration = Calibration(
        np.full(2, 8.0), np.zeros(2), True, False, np.full(2, 0.5), mix_trust=0.6
    )

    def chance_of_the_last(first_class_pages):
        sums = np.where(np.arange(100)[:, None] < first_class_pages, [0.7, 0.3], [0.3, 0.7])
        sums[-1] = 0.5
        return calibration.probabilities(web, sums)[-1, 0]

    assert chance_of_the_last(10) < 0.47 < chance_of_the_last(50) < 0.53 < chance_of_the_last(90)


def test_a_partial_crawl_is_judged_by_the_pages_themselves(demo, truth, tmp_path):
    shows = [
        r["url"] for r in truth.to_pylist() if NEW_SITE in r["url"] and r["label"] == "exhibition"
    ]
    saved = {url: (MUSEUMS / "sites" / url.removeprefix("http://")).read_text() for url in shows}
    index = index_of(tmp_path, saved)
    scores = api.score(demo / "weighted.rules", index, best=True).to_pylist()
    assert {(row["class"], row["predicted"]) for row in scores} == {("exhibition", True)}
    [explained] = api.explain(demo / "weighted.rules", index, shows[:1])
    for account in explained.accounts:
        assert all(
            not re.search(
                "link|anchors|size",
                reason.rule.replace("outgoing_anchors", "").replace("links_near", ""),
            )
            for reason in account.reasons
        )
        parts = account.bias + account.rest + sum(reason.amount for reason in account.reasons)
        assert parts == pytest.approx(account.total, abs=1e-4)


def test_sites_that_are_each_one_class(tmp_path):
    hosts = {"a": "cats purr", "b": "cats nap", "c": "dogs bark", "d": "dogs dig"}
    pages = {f"http://{host}.example/{n}": text for host, text in hosts.items() for n in range(6)}
    index = index_of(tmp_path, pages | {"http://new.example/": "dogs run"})
    labels = pa.concat_tables(
        [labels_of(f"{host}.example", **{text[:3]: "*"}) for host, text in hosts.items()]
    )
    assert predicted(
        api.score(api.learn(index, labels), index, sites=api.Sites(["new.example"]))
    ) == {("http://new.example/", "dog")}


@pytest.mark.parametrize("most", [None, 10])
def test_the_model_does_not_depend_on_the_jobs(index, most):
    options = api.LearnOptions(max_rules=most)
    one, three = (api.learn(index, LABELS, options, workers=api.Workers(n)) for n in (1, 3))
    assert model_text(one) == model_text(three)
