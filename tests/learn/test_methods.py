"""The contract that every method of classes keeps."""

import json
import math

import pyarrow as pa
import pytest

from helpers import LABELS, MUSEUMS, NEW_SITE, ONE, index_of, labels_of, rows_of, site
from hypertools import api
from hypertools.rules.file.writer import model_text

METHODS = {
    "weighted": {},
    "foil": {},
    "foil, m-estimates": {"heuristic": "m-estimate", "with_views": ["title", "anchors"]},
    "pilfs": {},
    "pilfs, no words": {"word_literals": False},
    "pilfs, thesis": {"thesis_form": True, "epsilon": 0.2},
    "hybrid": {},
    "hybrid, simple": {"thesis_form": True},
    "bayes": {},
    "bayes, merged": {"representation": 2},
    "knn": {},
    "knn, neighbours": {"representation": 3, "weighting": "an", "features": 50},
}


@pytest.fixture(scope="module", params=METHODS)
def options(request):
    return api.LearnOptions(request.param.partition(",")[0], **METHODS[request.param])


@pytest.fixture(scope="module")
def model(options, index):
    return api.learn(index, LABELS, options)


@pytest.fixture(scope="module")
def scores(model, index):
    return api.score(model, index)


def test_a_row_for_each_page_and_class(scores, truth):
    assert scores.column_names == [
        "url",
        "site",
        "class",
        "score",
        "predicted",
        "rule",
        "label_seen",
    ]
    assert (
        len(scores)
        == len({*zip(scores["url"].to_pylist(), scores["class"].to_pylist())})
        == 4 * len(truth)
    )
    assert all(0 <= score <= 1 for score in scores["score"].to_pylist())


def test_it_learns_something_of_a_new_site(model, index, truth):
    new = api.score(model, index, sites=api.Sites([NEW_SITE]))
    assert api.evaluate([new], truth, classes=["exhibition"])[0].map > 0.6


def test_the_file_gives_the_same_scores_and_its_lines_are_rules(model, scores, index, tmp_path):
    api.write_model(model, tmp_path / "m.rules")
    assert api.score(tmp_path / "m.rules", index).equals(scores)
    lines = (tmp_path / "m.rules").read_text().splitlines()
    named = {lines[line - 1].partition("(")[0] for line in scores["rule"].drop_null().to_pylist()}
    assert named and named <= {"class", "weight"}


def test_a_site_scores_the_same_alone_and_in_a_batch(model, scores, tmp_path):
    api.ingest([MUSEUMS / "sites" / NEW_SITE], tmp_path / "corpus")
    api.preprocess(tmp_path / "corpus", tmp_path / "index")
    assert api.score(model, tmp_path / "index").to_pylist() == [
        row for row in scores.to_pylist() if row["site"] == NEW_SITE
    ]


def test_a_fold_never_sees_its_own_site(options, index, tmp_path):
    scores = api.crossval(index, LABELS, options, models=tmp_path, workers=ONE)
    assert scores["fold"].equals(scores["site"])
    api.ingest(
        [MUSEUMS / "sites"],
        tmp_path / "corpus",
        api.IngestOptions(sites=api.Sites(exclude=["quarry.example"])),
    )
    api.preprocess(tmp_path / "corpus", tmp_path / "index")
    assert (tmp_path / "quarry.example.rules").read_text() == model_text(
        api.learn(tmp_path / "index", LABELS, options)
    )


def test_explanations_account_for_the_scores(model, scores, index):
    rows = {
        (row["url"], row["class"]): row for row in scores.to_pylist() if row["site"] == NEW_SITE
    }
    for explanation in api.explain(model, index, sorted({url for url, _ in rows})[::3], top=8):
        for account in explanation.accounts:
            row = rows[explanation.pages[0].url, account.target]
            assert (account.score, account.predicted) == (row["score"], row["predicted"])
            amounts = [reason.amount for reason in account.reasons]
            if account.total is None:
                assert max(amounts, default=0) == account.score
            else:
                assert math.isclose(
                    sum(amounts) + account.rest + account.bias, account.total, abs_tol=1e-4
                )
            if row["rule"]:
                amount_of = {reason.line: reason.amount for reason in account.reasons}
                assert amount_of[row["rule"]] == pytest.approx(max(amounts), rel=1e-4)


def test_it_works_with_hubs_and_on_the_command_line(model, scores, index, cli, tmp_path):
    api.write_model(model, tmp_path / "m.rules")
    assert len(api.hubs(scores, index)) == len(scores)
    best = rows_of(cli("score", tmp_path / "m.rules", index, "--best").out)
    assert len(best) == len(scores) // 4
    explained = json.loads(
        cli("explain", tmp_path / "m.rules", index, best[1]["url"], "--json").out
    )
    assert len(explained["explanations"][0]["accounts"]) == 4
    assert best[1]["url"] in cli("explain", tmp_path / "m.rules", index, best[1]["url"]).out


def test_bare_sites_can_be_scored(model, tmp_path):
    table = api.score(
        model,
        index_of(
            tmp_path,
            {
                "http://one.example/": "<p>",
                "http://two.example/a": "tickets",
                "http://two.example/b": ".",
            },
        ),
    )
    assert len(table) == 12
    assert all(0 <= score <= 1 for score in table["score"].to_pylist())


@pytest.mark.parametrize("words", [("cats purr", "dogs bark"), ("", "")])
def test_two_labels_and_no_links_are_enough_to_run(options, tmp_path, words):
    index = index_of(tmp_path, site(dict(zip("abcd", words * 2))))
    model = api.learn(index, labels_of(cat="a", dog="b"), options)
    api.write_model(model, tmp_path / "m.rules")
    assert all(
        0 <= score <= 1 for score in api.score(tmp_path / "m.rules", index)["score"].to_pylist()
    )


def test_chosen_classes_and_positives_only(options, index):
    rows = [row for row in rows_of(LABELS.read_text(), ",") if row["label"] == "exhibition"]
    with pytest.raises(api.DataError, match="--unlabelled negative"):
        api.learn(index, pa.Table.from_pylist(rows), options)
    listed = api.learn(
        index,
        pa.Table.from_pylist(rows),
        api.LearnOptions(**{**vars(options), "unlabelled": "negative"}),
    )
    chosen = api.learn(
        index, LABELS, api.LearnOptions(**{**vars(options), "classes": ["Exhibition"]})
    )
    assert model_text(listed) == model_text(chosen)
