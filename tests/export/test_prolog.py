"""SWI-Prolog, given a rules file and the exported facts, finds exactly what `score` does."""

import random
import subprocess

import pytest

from helpers import (
    HEADER,
    LABELS,
    TODAY,
    WORDS,
    fired,
    index_of,
    needs,
    predicted,
    prolog,
    random_body,
    random_web,
)
from hypertools import api
from hypertools.rules.clauses import Clause
from hypertools.rules.file.writer import clause_text

pytestmark = needs("swipl")


def test_learned_classes(demo, index, tmp_path):
    assert (
        prolog(demo / "foil.rules", index, tmp_path)
        == predicted(api.score(demo / "foil.rules", index))
        != set()
    )


@pytest.mark.parametrize("seed", range(3))
def test_random_clauses_with_odd_class_names(tmp_path, seed):
    random_web(tmp_path, seed, size=6)
    chance = random.Random(seed)
    bodies = [random_body(chance) for _ in range(200)]
    weights = (f"weight(p, page, text, {w}, {chance.uniform(-1, 1):.2f})." for w in WORDS[1:])
    clauses = (
        clause_text(Clause(("A",), f"It's \\ é東 {n}", 1, body)) for n, body in enumerate(bodies)
    )
    (tmp_path / "m.rules").write_text(
        f":- encoding(utf8).\n{HEADER}" + "\n".join([*clauses, *weights])
    )
    expected = predicted(api.score(tmp_path / "m.rules", tmp_path / "index"))
    assert prolog(tmp_path / "m.rules", tmp_path / "index", tmp_path) == expected != set()


@pytest.mark.parametrize("method", ["foil", "pilfs", "hybrid"])
def test_learned_classes_of_todays_sites(today, tmp_path, method):
    options = api.LearnOptions(method, with_views=["markup", "url"])
    api.write_model(api.learn(today, TODAY / "labels.csv", options), rules := tmp_path / "m.rules")
    assert prolog(rules, today, tmp_path) == fired(api.score(rules, today)) != set()


def test_bayes_counts_repeats_and_a_page_without_text_is_marked(tmp_path):
    pages = {
        "once": "<p>red",
        "twice": "<p>red red",
        "none": "<p>blue",
        "blank": "<title>A</title>",
    }
    index = index_of(tmp_path, {f"http://t.example/{name}": html for name, html in pages.items()})
    (rules := tmp_path / "m.rules").write_text(
        f"{HEADER}class(A, high, 1) :- page(A), bayes([A], [p], 1.5).\n"
        "class(A, known, 1) :- page(A), bayes([A], [p], -1).\n"
        "class(A, low, 1) :- page(A), \\+ bayes([A], [p], 0.5).\nweight(p, page, text, red, 1).\n"
    )
    scores = api.score(rules, index)
    assert prolog(rules, index, tmp_path) == fired(scores) != predicted(scores)
    assert prolog(rules, index, tmp_path, "prediction") == predicted(scores)
    assert len(predicted(scores)) == 4


def related(rules, index, classes, sites=None):
    table = api.score(rules, index, classes=classes, sites=sites or api.Sites())
    return {(row["source"], row["target"], row["relation"]) for row in table.to_pylist()}


def test_learned_relations(demo, index, tmp_path):
    for classes in (LABELS, demo / "scores.csv"):
        assert (
            prolog(demo / "pairs.rules", index, tmp_path, "relation", labels=classes)
            == related(demo / "pairs.rules", index, classes)
            != set()
        )


def test_a_weighted_model_is_valid_prolog(demo):
    goal = f"['{demo}/weighted.rules'], aggregate_all(count, weight(_,_,_,_,_), N), print(N)"
    done = subprocess.run(
        ["swipl", "-q", "-g", goal, "-t", "halt"], capture_output=True, text=True, check=True
    )
    assert (done.stderr, int(done.stdout)) == (
        "",
        len(api.load_model(demo / "weighted.rules").weights),
    )


def test_webkb(webkb, data, tmp_path):
    texas, others = api.Sites(["texas"]), api.Sites(exclude=["texas"])
    classes, pairs = tmp_path / "classes.rules", tmp_path / "pairs.rules"
    api.write_model(
        api.learn(webkb.index, webkb.labels, api.LearnOptions("foil", webkb.classes), sites=others),
        classes,
    )
    api.write_model(
        api.learn(webkb.index, webkb.labels, relations=data / "webkb-relations.csv", sites=others),
        pairs,
    )
    assert (
        prolog(classes, webkb.index, tmp_path, "prediction", sites=texas)
        == predicted(api.score(classes, webkb.index, sites=texas))
        != set()
    )
    assert (
        prolog(pairs, webkb.index, tmp_path, "relation", labels=webkb.labels, sites=texas)
        == related(pairs, webkb.index, webkb.labels, texas)
        != set()
    )
