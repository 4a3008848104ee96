"""Answers on the site being scored, and how far the scores can be trusted."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from helpers import LABELS, NEW_SITE, ONE, TODAY, labels_of, rows_of, topical
from hypertools import api
from hypertools.answers.beliefs import belief_of, site_slices
from hypertools.answers.correction import Correction, noise
from hypertools.answers.likeness import PageTraits
from hypertools.choices import EVIDENCE, STARTER_MODEL
from hypertools.learn.training import Training
from hypertools.learn.weighted.few_labels import spread_over_groups
from hypertools.store.index import Index
from hypertools.store.web import ALL_FIELDS

SHOP, CLINIC = "http://fernhill.example", "http://larkfield.example"
TRUTH = {row["url"]: row["label"] for row in rows_of((TODAY / "labels.csv").read_text(), ",")}


def answers(**by_class):
    return pa.table({"url": [*by_class.values()], "label": [*by_class]})


def first(folder):
    return next(url for url in sorted(TRUTH) if url.startswith(folder) and url != folder)


def best(model, index, labels=None, **options):
    table = api.score(model, index, best=True, labels=labels, workers=ONE, **options)
    return {row["url"]: row for row in table.to_pylist()}


def classes_under(rows, folder):
    return {row["class"] for url, row in rows.items() if url.startswith(folder) and url != folder}


@pytest.fixture(scope="module")
def starter():
    return api.load_model(STARTER_MODEL)


@pytest.mark.parametrize("name", ["event", "Workshop"])
def test_one_answer_moves_its_group_and_nothing_on_another_site(starter, today, name):
    page = first(f"{CLINIC}/events/")
    before, after = best(starter, today), best(starter, today, answers(**{name: page}))
    assert classes_under(after, f"{CLINIC}/events/") == {name}
    assert [url for url, row in after.items() if row["score"] == 1] == [page]
    assert [url for url, row in after.items() if row["label_seen"]] == [page]
    assert classes_under(after, f"{CLINIC}/news/") == {"article"}
    shop = [url for url in before if url.startswith(SHOP)]
    assert [after[url]["score"] for url in shop] == [before[url]["score"] for url in shop]


def test_explain_names_the_answer_and_hubs_keeps_it(starter, today):
    page = first(f"{CLINIC}/services/")
    labels = answers(treatment=page)
    other = max(url for url in TRUTH if url.startswith(f"{CLINIC}/services/"))
    own, follower = api.explain(starter, today, [page, other], labels=labels)
    assert own.decision.grounds[0].says == "You labelled it"
    assert follower.decision.grounds[0].says.endswith(f"that you labelled: {page}")
    refined = api.hubs(api.score(starter, today, labels=labels), today).to_pylist()
    assert {
        row["class"] for row in refined if row["predicted"] and row["url"] in (page, other)
    } == {"treatment"}


def test_a_pattern_overrules_the_model_and_a_url_the_pattern(starter, today):
    page = first(f"{SHOP}/products/")
    rows = best(starter, today, answers(forum=f"{SHOP}/products/*", product=page))
    assert rows.pop(page)["class"] == "product"
    assert classes_under(rows, f"{SHOP}/products/") == {"forum"}


def test_two_answers_in_one_group_are_told_apart_by_words(tmp_path):
    cats, dogs = "purr nap whisker milk", "bark dig bone leash"
    cells = [(host, "pet", f"{cats} {dogs}", 30) for host in "ab"]
    cells += [(host, "fish", "swim gill fin tank", 30) for host in "ab"]
    cells += [("c", "cat", cats, 20), ("c", "dog", dogs, 20)]
    index, labels = topical(tmp_path, cells, noise=3)
    model = api.learn(index, [labels["a"], labels["b"]])
    rows = best(model, index, labels["c"].take([0, 1, 20, 21]), sites=api.Sites(["c.example"]))
    assert all(rows[row["url"]]["class"] == row["label"] for row in labels["c"].to_pylist())


def test_labels_of_no_page_are_an_error_and_an_empty_file_is_not(starter, today):
    with pytest.raises(api.DataError, match="no label matches a page"):
        best(starter, today, labels_of(article=["x"]))
    assert best(starter, today, answers(article="x").slice(0, 0)) == best(starter, today)


def test_the_correction_is_that_of_the_whole_matrix(today):
    web = Index(today).load(None, ALL_FIELDS)
    pages, chance = site_slices(web)[1], np.random.default_rng(0)
    score = chance.dirichlet(np.ones(3), len(web))
    belief = belief_of(PageTraits(web, EVIDENCE), pages, score, 3)
    every = np.arange(len(belief.likeness))
    whole = belief.likeness.covariance(every, every)
    assert np.linalg.eigvalsh(whole).min() > -1e-4
    assert whole.diagonal() == pytest.approx(belief.likeness.variance, abs=1e-4)

    asked, positive = np.array([2, 11, 30]), np.zeros((len(every), 3), bool)
    positive[asked, [0, 1, 2]] = True
    errors = positive[asked] - score[pages][asked]
    among = whole[np.ix_(asked, asked)] + np.diag(noise(belief.likeness.doubt[asked]))
    slow = score[pages] + whole[:, asked] @ np.linalg.solve(among, errors)
    assert (Correction(belief, positive).apply(every)[0].argmax(1) == slow.argmax(1)).all()


def test_questions_stand_for_the_large_groups_and_mend_the_sites(starter, today):
    asked = api.suggest(today, model=starter, per_site=7)
    sites = asked["site"].to_pylist()
    assert sites.count("fernhill.example") == sites.count("larkfield.example") == 7
    pages = dict(zip(asked["url"].to_pylist(), asked["pages"].to_pylist()))
    assert sum(n for url, n in pages.items() if "/products/" in url) == 19
    labels = pa.table({"url": [*pages], "label": [TRUTH[url] for url in pages]})
    rows = best(starter, today, labels)
    assert np.mean([row["class"] == TRUTH[url] for url, row in rows.items()]) > 0.95
    again = api.suggest(today, labels, model=starter, per_site=7)["url"].to_pylist()
    assert not pages.keys() & {*again}


def test_a_sites_questions_do_not_depend_on_the_batch(starter, today):
    both = api.suggest(today, model=starter, per_site=4).to_pylist()
    alone = api.suggest(today, model=starter, per_site=4, sites=api.Sites(["larkfield.example"]))
    assert alone.to_pylist() == [row for row in both if row["site"] == "larkfield.example"]


def test_with_no_model_a_few_answers_teach_a_site(today):
    shop = api.Sites(["fernhill.example"])
    urls = api.suggest(today, count=7, sites=shop)["url"].to_pylist()
    assert "/products/" in urls[0]
    labels = pa.table({"url": urls, "label": [TRUTH[url] for url in urls]})
    rows = best(api.learn(today, labels), today, labels, sites=shop)
    assert np.mean([row["class"] == TRUTH[url] for url, row in rows.items()]) > 0.94


def test_learn_prints_and_keeps_what_it_held_out(cli, index, tmp_path):
    said = cli("learn", index, "--labels", LABELS, "-o", tmp_path / "m.rules").err
    assert all(word in said for word in ("accuracy", "precision", "recall", "volunteer"))
    assert api.load_model(tmp_path / "m.rules").score_for_precision


def test_a_higher_precision_predicts_fewer_pages(starter, today):
    low, high = (
        {url for url, row in best(starter, today, precision=p).items() if row["predicted"]}
        for p in (0.6, 0.99)
    )
    assert high < low
    with pytest.raises(api.UsageError, match="between 0 and 1"):
        best(starter, today, precision=95)


def test_an_unfamiliar_site_gets_a_warning_and_modest_scores(demo, today, caplog):
    model = demo / "weighted.rules"
    assert max(row["score"] for row in best(model, today).values()) < 0.9
    assert "fernhill.example: is an unfamiliar site" in caplog.text
    rows = best(model, demo / "index", sites=api.Sites([NEW_SITE]))
    assert max(row["score"] for row in rows.values()) > 0.9
    assert NEW_SITE not in caplog.text


def test_one_label_does_not_stand_for_a_whole_hand_made_site(index, today):
    rows = rows_of(LABELS.read_text(), ",")
    for source, labels, implied in (
        (index, pa.Table.from_pylist([rows[5], rows[-1]]), 0),
        (today, answers(product=first(f"{SHOP}/products/")), 18),
    ):
        training = Training.open(Index(source), labels, None, api.LearnOptions())
        assert spread_over_groups(training).implied.sum() == implied


def test_a_threshold_and_a_new_class_leave_a_page_one_class(starter, today):
    model = replace(starter, numbers=starter.numbers | {("threshold", "service"): 1e-9})
    rows = api.score(model, today, labels=answers(cure=first(f"{CLINIC}/services/"))).to_pylist()
    predicted = [row["url"] for row in rows if row["predicted"]]
    assert len(predicted) == len({*predicted}) == len(TRUTH)
