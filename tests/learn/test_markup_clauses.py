"""The clause learners with `--with markup`."""

import pyarrow as pa
import pytest

from helpers import ONE, fired, index_of, needs, predicted, prolog
from hypertools import api
from hypertools.features.fields import MARKUP_CLAUSE_FIELDS

# For each field, how a page of each class differs. In all else the classes are alike.
# `#` becomes the page's number, or the text would count as the site's and not as the page's.
DIFFERENCES = {
    "top_heading": {
        "body": ("<h1>Cakes #</h1><h2>Tales #</h2>", "<h2>Cakes #</h2><h1>Tales #</h1>")
    },
    "short_texts": {"body": ("<p>Don't buy<p>now", "<p>Don't<p>buy now")},
    "declared_types": {"head": tuple(f"<meta property=og:type content={t}>" for t in "xy")},
    "classes": {"body": ("<div class=productPrice>#</div>", "<div class=postDate>#</div>")},
    "tag_pairs": {"body": ("<section><p>#</section>", "<figure><p>#</figure>")},
    "build": {"body": ("<p>#" + "<img src=a>" * 9, "<p>#<img src=a>")},
    "folders": {"folder": ("boxes", "lids"), "name": ("lids", "boxes")},
    "parent_title": {"parent": ("Cakes", "Tales")},
}
SAYS = {
    "top_heading": "in its main heading",
    "short_texts": "a line of its own",
    "declared_types": "a note for search engines",
    "classes": "that its HTML calls",
    "tag_pairs": "inside",
    "build": "pictures",
    "folders": "in its web address",
    "parent_title": "in its parent page's title",
}
NEW = api.Sites(["d.example"])


@pytest.fixture(scope="module", params=MARKUP_CLAUSE_FIELDS)
def task(request, tmp_path_factory):
    """A field, an index of four sites, the labels of three, and the fourth's classes."""
    pages, truth = {}, {}
    for host in "abcd":
        for side, kind in enumerate(("one", "two")):
            own = {part: both[side] for part, both in DIFFERENCES[request.param].items()}
            folder = f"http://{host}.example/{own.get('folder', side)}/"
            pages[folder] = f"<title>{own.get('parent', '')}</title><p>Section"
            for n in range(10):
                truth[url := f"{folder}{own.get('name', '')}-{n}"] = kind
                html = f"{own.get('head', '')}<main>{own.get('body', '')}<p>No. #"
                pages[url] = html.replace("#", f"{side}{n}")
    labels = [{"url": url, "label": kind} for url, kind in truth.items() if "//d." not in url]
    index = index_of(tmp_path_factory.mktemp("task"), pages)
    return request.param, index, pa.Table.from_pylist(labels), truth


@pytest.fixture(scope="module", params=["foil", "pilfs", "hybrid"])
def rules(request, task, tmp_path_factory):
    _, index, labels, _ = task
    model = api.learn(index, labels, api.LearnOptions(request.param, with_views=["markup", "url"]))
    api.write_model(model, path := tmp_path_factory.mktemp("rules") / "m.rules")
    assert api.score(path, index, workers=ONE).equals(api.score(model, index, workers=ONE))
    return path


def test_the_field_is_learned_written_read_and_explained(task, rules, caplog):
    field, index, _, truth = task
    new = {(url, kind) for url, kind in truth.items() if "//d." in url}
    assert {x for x in predicted(api.score(rules, index, sites=NEW)) if x[0] in truth} == new
    assert f", {field}, " in rules.read_text()
    assert caplog.text == ""
    for explanation in api.explain(rules, index, [min(new)[0], max(new)[0]]):
        best = explanation.accounts[0]
        assert best.target == truth[explanation.pages[0].url]
        assert "bayes(" in best.reasons[0].rule or SAYS[field] in best.reasons[0].says


@needs("swipl")
def test_prolog_agrees(task, rules, tmp_path):
    index = task[1]
    assert prolog(rules, index, tmp_path, sites=NEW) == fired(api.score(rules, index, sites=NEW))


def test_without_markup_the_classes_are_alike(task):
    _, index, labels, _ = task
    model = api.learn(index, labels, api.LearnOptions("foil", with_views=["url"]))
    assert all(clause.confidence <= 0.5 for clause in model.clauses)
