"""What a model is told not to read, and a site's template, leave its scores as they are."""

import re
from dataclasses import replace
from urllib.parse import urljoin

import numpy as np
import pyarrow.compute as pc
import pytest

from helpers import ONE, TODAY, index_of, predicted
from hypertools import api
from hypertools.learn.training import Training
from hypertools.store.index import Index

LABELS = TODAY / "labels.csv"
PAGES = {
    f"http://{file.parent.relative_to(TODAY / 'sites')}/": file.read_text("utf-8")
    for file in (TODAY / "sites").rglob("*.html")
}
BANNER = (
    "<h2>Your privacy</h2><p>We and our partners store cookies on your device to measure visits"
    " and tailor offers, from £5 a month since 1 May 2024.</p><button>Accept all</button>"
)


def moves(model, before, after):
    """The most that the logarithm of any score differs between two indexes."""
    scores = (api.score(model, index, workers=ONE)["score"].to_numpy() for index in (before, after))
    return np.ptp(np.log(np.array([*scores]) + 0.01), axis=0).max()


@pytest.fixture(scope="module")
def models(today):
    """By the kind of evidence that each does without."""
    return {
        kind: api.learn(today, LABELS, api.LearnOptions(without=[kind] if kind else []))
        for kind in (None, "url", "markup")
    }


def with_other_addresses():
    """The pages in the same order, in no folders, and with numbers for names."""
    new = {url: urljoin(url, f"/{n:03}") for n, url in enumerate(sorted(PAGES))}
    return {
        new[url]: re.sub(r"href=(/[^>]*)", lambda m, at=url: f"href={new[urljoin(at, m[1])]}", html)
        for url, html in PAGES.items()
    }


def with_other_markup():
    """The same words, headings and links, with no metadata, classes, landmarks or pictures."""
    unseen = r"<meta (name|property)[^>]*>|<script.*?</script>|<img[^>]*>| (class|id|role)=[\w-]+"
    boxes = r"(?<=[</])(header|nav|main|footer|article|section)(?=>)"
    return {url: re.sub(boxes, "div", re.sub(unseen, "", html)) for url, html in PAGES.items()}


@pytest.mark.parametrize(
    ("kind", "change"), [("url", with_other_addresses), ("markup", with_other_markup)]
)
def test_without_a_kind_of_evidence(today, models, tmp_path, kind, change):
    changed = index_of(tmp_path, change())
    small = api.learn(today, LABELS, api.LearnOptions(without=[kind], max_rules=300))
    assert moves(models[None], today, changed) > 0.05
    assert moves(models[kind], today, changed) < 1e-3
    assert moves(small, today, changed) < 1e-3


@pytest.mark.parametrize(
    ("option", "fields"),
    [
        ({"without": ["markup"]}, ""),
        ({}, "top_heading short_texts declared_types classes tag_pairs build"),
        ({"without": ["text", "headings"]}, "declared_types classes tag_pairs build"),
        (
            {"with_views": ["markup", "url"], "without": ["text", "headings"]},
            "folders parent_title declared_types classes tag_pairs build",
        ),
        (
            {"with_views": ["markup", "url"], "without": ["text", "headings", "title"]},
            "folders declared_types classes tag_pairs build",
        ),
    ],
)
def test_the_fields_of_markup_that_clauses_may_test(today, option, fields):
    options = api.LearnOptions("foil", **{"with_views": ["markup"], **option})
    found = Training.open(Index(today), LABELS, None, options).word_fields
    assert {*found} - {"text", "url"} == {*fields.split()}


@pytest.mark.parametrize(
    "template",
    [
        f"<div role=dialog>{BANNER}</div><header><nav><ul>{{}}</ul></nav></header>",
        f"<div>{BANNER}</div><div><ul>{{}}</ul></div>",
    ],
    ids=["landmarks", "bare boxes"],
)
def test_a_banner_and_a_menu_of_every_page_change_no_score(today, models, tmp_path, template):
    def dressed(url, html):
        site = [other for other in sorted(PAGES) if other.startswith(urljoin(url, "/"))]
        links = (f"<li><a href={other}>See {other.split('/')[-2]}</a>" for other in site)
        return html.replace("\n", template.format("".join(links)), 1)

    changed = index_of(tmp_path, {url: dressed(url, html) for url, html in PAGES.items()})
    assert moves(models["markup"], today, changed) > 0.5
    # The one thing that a menu of every page hides is which pages the old menus had.
    model = models[None]
    of_menus = pc.match_substring(model.weights["term"], "menu_entries")
    assert (
        moves(replace(model, weights=model.weights.filter(pc.invert(of_menus))), today, changed)
        < 1e-3
    )
    assert predicted(api.score(model, changed)) == predicted(api.score(model, today))
