"""No class is lost for being rare, on one site, in another language, or one of many."""

import numpy as np
import pytest

from helpers import letters, topical
from hypertools import api
from hypertools.learn.weighted import learner, pruning

NEWS, SHOP = "reporter said today announced", "price buy cart delivery"
RARE = {"recipe": "flour oven bake butter", "job": "salary apply vacancy career"}


def common(hosts, pages):
    return [(h, c, words, pages) for h in hosts for c, words in (("news", NEWS), ("shop", SHOP))]


def accuracy(folder, cells, noise=30, **options):
    """Of the pages of the site `test`, the share that is predicted their class."""
    index, labels = topical(folder, cells, noise)
    truth = {row["url"]: row["label"] for row in labels.pop("test").to_pylist()}
    model = api.learn(index, [*labels.values()], api.LearnOptions(**options))
    rows = api.score(model, index, best=True).to_pylist()
    wanted = [r for r in rows if truth.get(r["url"]) in model.targets]
    return np.mean([r["predicted"] and r["class"] == truth[r["url"]] for r in wanted])


def test_classes_that_one_site_has(tmp_path):
    own = [(host, name, words, 30) for host in ("c", "test") for name, words in RARE.items()]
    assert accuracy(tmp_path, common("abc", 30) + own) > 0.95


def test_one_site_in_another_language(tmp_path):
    german = {"news": "nachricht heute meldung bericht", "shop": "preis kaufen korb lieferung"}
    own = [(host, name, words, 30) for host in ("c", "test") for name, words in german.items()]
    assert accuracy(tmp_path, common("ab", 30) + own) > 0.95


def test_five_examples_in_a_large_crawl(tmp_path):
    spread = (("a", 2), ("b", 2), ("c", 1), ("test", 20))
    own = [(host, name, words, n) for name, words in RARE.items() for host, n in spread]
    assert accuracy(tmp_path, common("abc", 500) + common(["test"], 5) + own) > 0.9


def many(classes, pages):
    words = [
        " ".join(f"k{letters(c)}{end}" for end in ("at", "ot", "ut", "it")) for c in range(classes)
    ]
    return [(h, f"c{c}", words[c], pages) for h in ("a", "b", "test") for c in range(classes)]


@pytest.mark.parametrize("options", [{}, {"max_rules": 10}], ids=["default", "small"])
def test_many_classes_on_many_pages_are_screened(tmp_path, monkeypatch, options):
    monkeypatch.setattr(learner, "_MOST_WORK", 0)
    monkeypatch.setattr(pruning, "_ENTRIES_AT_ONCE", 50_000)
    assert accuracy(tmp_path, many(40, 5), **options) > 0.9


def test_many_classes_with_few_pages_each(tmp_path):
    assert accuracy(tmp_path, many(60, 2) + common("ab", 700)) > 0.9


@pytest.mark.parametrize("classes", [(), ("c1", "c2", "c3")], ids=["all classes", "some classes"])
def test_naive_bayes_with_many_classes(tmp_path, classes):
    assert accuracy(tmp_path, many(100, 6), method="bayes", classes=classes) > 0.9
