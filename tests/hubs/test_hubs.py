"""The default hub step, and how `hubs` treats its input."""

import random

import numpy as np
import pyarrow as pa
import pytest

from helpers import HEADER, LABELS, index_of, random_web, rows_of, site
from hypertools import api
from hypertools.hubs import neighbour_mean
from hypertools.hubs.recalibration import refine_probabilities
from hypertools.rules.file.reader import parse_model

T = "http://t.example/"
PAGES = "abcdefghijklmnopqrst"
LISTS = [*(f"x{page}" for page in PAGES[:10]), *(f"y{page}" for page in PAGES[10:])]


def scores(values):
    return pa.table(
        {
            "url": [T + page for page in values],
            "class": ["yes"] * len(values),
            "score": [*values.values()],
        }
    )


GUESS = (
    dict.fromkeys(PAGES[:9], 0.95)
    | {"j": 0.45}
    | dict.fromkeys(PAGES[10:19], 0.05)
    | {"t": 0.55, "x": 0.05, "y": 0.05}
)


def refined(folder, links, values=GUESS):
    table = api.hubs(scores(values), index_of(folder, site(dict.fromkeys(values, "x"), links)))
    return {row["url"][len(T) :]: row for row in table.to_pylist()}


def test_a_list_vouches_for_its_other_pages(tmp_path):
    rows = refined(tmp_path, LISTS)
    assert (rows["j"]["predicted"], rows["t"]["predicted"]) == (True, False)
    assert rows["x"]["score"] == GUESS["x"]


@pytest.mark.parametrize(
    "links",
    [[(a, b) for a in GUESS for b in "ajt"], [("x", b) for b in GUESS], ["xj"]],
    ids=["a menu", "a site map", "a page with no other link"],
)
def test_what_vouches_for_nothing(tmp_path, links):
    assert {page: row["score"] for page, row in refined(tmp_path, links).items()} == GUESS


def test_margins_of_any_scale_give_the_same_ranking(tmp_path):
    plain = refined(tmp_path, LISTS, {page: 4 * score - 2 for page, score in GUESS.items()})
    scaled = refined(tmp_path, LISTS, {page: 400 * score - 200 for page, score in GUESS.items()})
    for page, row in plain.items():
        assert scaled[page]["score"] == pytest.approx(100 * row["score"], abs=1e-3)
        assert scaled[page]["predicted"] == row["predicted"]


@pytest.mark.parametrize("seed", range(4))
def test_a_site_stays_as_sure_and_keeps_each_class(tmp_path, seed):
    web = random_web(tmp_path, seed, size=40)[0]
    score = np.random.default_rng(seed).dirichlet([0.6, 0.2, 0.05], len(web))
    found = refine_probabilities(web, score, np.ones(len(web), bool), 0.45)
    assert np.abs(found - score).max() > 0.01
    assert found.sum(1) == pytest.approx(1)
    assert web.site_sums(found) == pytest.approx(web.site_sums(score), rel=0.02)
    assert web.site_sums(found**2).sum(1) == pytest.approx(web.site_sums(score**2).sum(1), rel=0.01)


@pytest.mark.parametrize("algorithm", ["auto", "2"])
@pytest.mark.parametrize("model", ["weighted", "foil"])
def test_a_second_run_changes_nothing(demo, index, tmp_path, algorithm, model):
    options = api.HubOptions(algorithm)
    api.hubs_to_file(api.score(demo / f"{model}.rules", index), index, tmp_path / "1.csv", options)
    api.hubs_to_file(tmp_path / "1.csv", index, tmp_path / "2.csv", options)
    assert (tmp_path / "1.csv").read_text() == (tmp_path / "2.csv").read_text()


def test_best_classes_alone_are_refused(demo, index):
    with pytest.raises(api.DataError, match="without --best"):
        api.hubs(api.score(demo / "weighted.rules", index, best=True), index)


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_a_plain_twin_and_keeps_probabilities(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(neighbour_mean, "_CELLS_AT_ONCE", 20)
    web, _, links = random_web(tmp_path, seed)
    score = np.random.default_rng(seed).dirichlet([0.3] * 3, len(web))
    found = neighbour_mean.neighbour_mean(web, score, np.ones(len(web), bool), 0.45)[0]
    assert found.min() >= 0
    assert found.sum(1) == pytest.approx(1)
    pairs = {link[:2] for link in links}
    sources, targets = (
        [{pair[n] for pair in pairs if pair[1 - n] == page} for page in range(18)] for n in (0, 1)
    )
    voice = [(1 - len(own) / 8) / max(len(own), 1) ** 0.5 for own in sources]
    for page in range(18):
        own_site = score[web.site == web.site[page]]
        mean, variance = own_site.mean(0), own_site.var(0).sum()
        offers = [(0.02, score[page])]
        for hub in sources[page]:
            others = [(voice[other], score[other] - mean) for other in targets[hub] - {page}]
            count = sum(weight for weight, _ in others)
            offer = sum((weight * value for weight, value in others), np.zeros(3)) / (count + 3)
            spread = (sum(weight * value @ value for weight, value in others) + 3 * variance) / (
                count + 3
            ) - offer @ offer
            weight = (
                count
                / (count + 3)
                * (1 - len(targets[hub]) / 8)
                * voice[page]
                / (spread / variance + 0.02)
            )
            offers.append((weight, mean + offer))
        blended = sum(weight * value for weight, value in offers) / sum(
            weight for weight, _ in offers
        )
        assert found[page] == pytest.approx(0.55 * score[page] + 0.45 * blended)


@pytest.mark.parametrize("algorithm", ["auto", "2"])
def test_order_spelling_and_other_sites_do_not_matter(demo, index, algorithm, caplog):
    options, rows = api.HubOptions(algorithm), api.read_scores(demo / "scores.csv").to_pylist()
    whole = {
        (row["url"], row["class"]): row["score"]
        for row in api.hubs(demo / "scores.csv", index, options).to_pylist()
    }
    some = [
        {
            "URL": r["url"].replace("http://", "www.") + "#x",
            "class": r["class"],
            "score": r["score"],
        }
        for r in rows
        if "meadow" in r["url"]
    ]
    random.Random(0).shuffle(some)
    *found, stray = api.hubs(
        pa.Table.from_pylist([*some, {"URL": "x.example", "class": "staff", "score": 0.3}]),
        index,
        options,
    ).to_pylist()
    assert [row["score"] for row in found] == [
        whole[f"http://{row['URL'][4:-2]}", row["class"]] for row in some
    ]
    assert (stray["url"], stray["score"]) == ("x.example", 0.3)
    assert "1 rows name no page" in caplog.text


def test_a_site_in_several_folds_is_refined_once_for_each(index):
    table = api.crossval(index, LABELS, api.LearnOptions("bayes"), leave_out=2)
    fold = np.array(table["fold"]) == "meadow.example+railway.example"
    assert api.hubs(table, index).filter(fold).equals(api.hubs(table.filter(fold), index))
    assert len(api.evaluate([table], LABELS)[0].cells["staff"]) == 12


def test_a_page_scored_twice_is_an_error(demo, index):
    table = api.read_scores(demo / "scores.csv")
    with pytest.raises(api.DataError, match="twice"):
        api.hubs(pa.concat_tables([table, table[:1]]), index)


def test_top_hubs_have_titles(demo, index, cli):
    rows = rows_of(
        cli("hubs", demo / "scores.csv", index, "--top", "1", "--site", "meadow.example").out
    )
    assert {row["class"]: row["title"].partition(" |")[0] for row in rows} == {
        "staff": "Staff",
        "volunteer": "Volunteers",
        "exhibition": "What's on",
        "other": "Welcome",
    }


def test_a_pattern_with_three_hubs_on_a_dense_site(tmp_path):
    names = [f"p{n}" for n in range(150)]
    index = index_of(
        tmp_path, site(dict.fromkeys(names, "x"), [(a, b) for a in names for b in names])
    )
    model = parse_model(
        HEADER + "pattern(A, yes, [G, H, I], 1) :- link_to(G, A), link_to(A, H), link_to(A, I).",
        "m",
    )
    found = api.hubs(scores(dict.fromkeys(names, 0.5)), index, api.HubOptions("3", model=model))
    assert max(found["score"].to_pylist()) == 0.6
