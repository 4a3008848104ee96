"""SWI-Prolog, given a rules file and the exported facts, finds exactly what `score` does."""

import random
import subprocess

import pytest

from helpers import HEADER, LABELS, needs, predicted, random_body, random_web
from hypertools import api
from hypertools.rules.clauses import Bayes, Clause
from hypertools.rules.file.writer import clause_text

pytestmark = needs("swipl")
QUERIES = {
    "class": "distinct(A-C, class(A, C, _)), format('~w\\t~w~n', [A, C])",
    "relation": "distinct(A-B-R, relation(A, B, R, _)), format('~w\\t~w\\t~w~n', [A, B, R])",
}


def prolog(rules, index, folder, kind="class", **export):
    api.export_prolog(index, folder / "facts.pl", **export)
    goal = "set_stream(user_output, encoding(utf8)),"
    goal += f"load_files(['{folder}/facts.pl', '{rules}']), ({QUERIES[kind]}, fail ; true)"
    done = subprocess.run(
        ["swipl", "-q", "-g", goal, "-t", "halt"], capture_output=True, encoding="utf-8", check=True
    )
    assert done.stderr == ""
    return {tuple(line.split("\t")) for line in done.stdout.splitlines()}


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
    bodies = [
        body
        for body in (random_body(chance) for _ in range(200))
        if not any(isinstance(x, Bayes) for x in body)
    ]
    clauses = (
        clause_text(Clause(("A",), f"It's \\ é東 {n}", 1, body)) for n, body in enumerate(bodies)
    )
    (tmp_path / "m.rules").write_text(f":- encoding(utf8).\n{HEADER}" + "\n".join(clauses))
    expected = predicted(api.score(tmp_path / "m.rules", tmp_path / "index"))
    assert prolog(tmp_path / "m.rules", tmp_path / "index", tmp_path) == expected != set()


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
        prolog(classes, webkb.index, tmp_path, sites=texas)
        == predicted(api.score(classes, webkb.index, sites=texas))
        != set()
    )
    assert (
        prolog(pairs, webkb.index, tmp_path, "relation", labels=webkb.labels, sites=texas)
        == related(pairs, webkb.index, webkb.labels, texas)
        != set()
    )
