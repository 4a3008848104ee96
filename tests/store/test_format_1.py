"""Files of format 1, which have no markup, beside those of today."""

import pytest

from helpers import ROOT
from hypertools import api
from hypertools.features.places import PLACES
from hypertools.features.views import VIEWS

OLD = ROOT / "tests" / "stored" / "1"
[SITE] = {*api.read_scores(OLD / "weighted.parquet")["site"].to_pylist()}
NEEDING_MARKUP = {
    "view": "setting(method, weighted).\ntarget(a).\nweight(a, page, classes, price, 1).",
    "place": "setting(method, weighted).\ntarget(a).\nweight(a, group, text, staff, 1).",
    "template": "setting(method, weighted).\nsetting(template, left_out).\ntarget(a).",
    "clause": "setting(method, foil).\nclass(A, a, 1) :- page(A), has(A, build, many_prices).",
    "predicate": "setting(method, pilfs).\nclass(A, a, 1) :- page(A), bayes([A], [p], 0).\n"
    "weight(p, page, classes, price, 1).",
}


@pytest.mark.parametrize("rules", NEEDING_MARKUP.values(), ids=NEEDING_MARKUP)
def test_a_model_that_needs_markup_says_to_ingest_again(rules, index, cli, tmp_path):
    (model := tmp_path / "m.rules").write_text(f"format_version(2).\n{rules}\n")
    cli("score", model, index)
    for command in (["score"], ["explain", f"http://{SITE}/"]):
        [line] = cli(command[0], model, OLD / "index", *command[1:], status=1).err.splitlines()
        assert "m.rules" in line and "ingest and preprocess the crawl again" in line


def test_an_index_made_anew_from_an_old_corpus_has_no_markup_either(demo, tmp_path):
    api.preprocess(OLD / "corpus", tmp_path / "index")
    with pytest.raises(api.DataError, match="ingest and preprocess the crawl again"):
        api.score(demo / "weighted.rules", tmp_path / "index")


@pytest.mark.parametrize("method", ["weighted", "foil", "pilfs", "hybrid", "bayes", "knn"])
def test_an_old_model_gives_the_same_scores_on_an_index_with_markup(method, index):
    stored = api.read_scores(OLD / f"{method}.parquet")
    found = api.read_scores(api.score(OLD / f"{method}.rules", index, sites=api.Sites([SITE])))
    assert found["score"].to_numpy() == pytest.approx(stored["score"].to_numpy(), abs=1e-5)
    same = ["url", "class", "predicted"]
    assert found.select(same).to_pydict() == stored.select(same).to_pydict()


def test_learn_uses_what_an_old_index_has(truth, index):
    labels = truth.filter([SITE in url for url in truth["url"].to_pylist()])
    model = api.learn(OLD / "index", labels)
    for registry, column in ((VIEWS, "view"), (PLACES, "place")):
        used = model.weights[column].unique().to_pylist()
        assert used and not any("markup" in registry[name].evidence for name in used)
    for scored in (OLD / "index", index):
        assert api.evaluate([api.score(model, scored)], truth, classes=["exhibition"])[0].map > 0.9
    with pytest.raises(api.DataError, match="ingest and preprocess the crawl again"):
        api.learn(OLD / "index", labels, api.LearnOptions("foil", with_views=["markup"]))


def test_an_old_index_is_exported_without_markup(tmp_path):
    api.export_prolog(OLD / "index", tmp_path / "facts.pl")
    facts = (tmp_path / "facts.pl").read_text()
    assert ", text, staff)." in facts and ", build, " not in facts
