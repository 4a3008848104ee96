"""Every sentence is true of its page. The judge is the page's HTML, read again in a plain way."""

import re
from functools import cache
from urllib.parse import urljoin, urlsplit

import numpy as np
import pytest
from bs4 import BeautifulSoup

from helpers import TODAY, rows_of
from hypertools import api
from hypertools.choices import STARTER_MODEL
from hypertools.explain.why import reasons
from hypertools.features import symbols
from hypertools.features.measures import LogBins
from hypertools.features.places import PLACES, place
from hypertools.features.url_shape import UrlShape
from hypertools.features.views import VIEWS
from hypertools.features.words import Words
from hypertools.rules.file.prolog import atom
from hypertools.rules.file.reader import parse_model
from hypertools.score.verdicts import Judge
from hypertools.store.index import Index
from hypertools.store.web import ALL_FIELDS

URLS = [row["url"] for row in rows_of((TODAY / "labels.csv").read_text(), ",")]
SHAPES = {
    "a word in lower case": r"\b[a-z]",
    "a capitalised word": "[A-Z][a-z]",
    "a single capital": r"\b[A-Z]\b",
    "a word in capitals": "[A-Z]{2}",
    "a number of one digit": r"\b\d\b",
    "a number of two digits": r"\b\d\d\b",
    "a number of three digits": r"\b\d{3}\b",
    "a number of four digits": r"\d{4}",
}
HEADINGS = [f"h{level}" for level in range(1, 7)]


@cache
def soup(url):
    path = TODAY / "sites" / url.removeprefix("http://") / "index.html"
    return BeautifulSoup(path.read_text().replace("\n", "<body>", 1), "lxml")


@cache
def links():
    return [(url, urljoin(url, a["href"]), a) for url in URLS for a in soup(url)("a", href=True)]


def text_of(*elements):
    pictures = [picture for element in elements for picture in element("img", alt=True)]
    return " ".join([*(e.get_text(" ") for e in elements), *(p["alt"] for p in pictures)])


@cache
def field(url, name):
    page, incoming = soup(url), [a for _, target, a in links() if target == url]
    return {
        "title": lambda: text_of(page.title),
        "headings": lambda: text_of(*page(HEADINGS)),
        "top_heading": lambda: text_of(*page("h1")),
        "url": lambda: urlsplit(url).path,
        "folders": lambda: urlsplit(url).path.rstrip("/").rpartition("/")[0],
        "description": lambda: " ".join(m["content"] for m in page("meta", content=True)),
        "anchors": lambda: text_of(*incoming),
        "contexts": lambda: text_of(*(a.find_parent("body") for a in incoming)),
        "list_headings": lambda: text_of(
            *(h for a in incoming for h in a.find_all_previous(HEADINGS))
        ),
        "outgoing_anchors": lambda: text_of(*page("a")),
    }.get(name, lambda: text_of(page.title, page.body))()


@pytest.fixture(scope="module")
def web(today):
    return Index(today).load(None, ALL_FIELDS)


def sentences(today, web, view, where="page"):
    """What is said of each page by a model that has a random weight for each of a view's terms."""
    found = view.source.features(web)
    terms = found.terms(np.flatnonzero(np.diff(found.matrix.indptr))).to_pylist()
    weights = np.random.default_rng(0).normal(size=len(terms))
    rules = [
        f"weight(a, {where}, {view.name}, {atom(term)}, {weight:.3f})."
        for term, weight in zip(terms, weights)
    ]
    head = "format_version(2). setting(method, weighted). setting(labels, exclusive)."
    head += " setting(centring, 0). setting(other_classes, none). target(a). target(b)."
    head += " setting(template, left_out)."
    judge = Judge.of(parse_model("\n".join([head, *rules]), "m"), Index(today))
    verdicts = judge.verdicts(web)
    found = reasons(judge, web, verdicts, np.arange(len(web)), 9, 1).to_pylist()
    said = [(web.url[one["row"]].as_py(), one["says"]) for one in found if one["amount"]]
    assert len(said) > 5
    return said


def quotes(says):
    return re.findall('"([^"]*)"', says)


def words_of(text):
    return re.findall(r"[^\W_]+", text.lower())


def has_words(text, phrase):
    return f" {' '.join(words_of(phrase))} " in f" {' '.join(words_of(text))} "


def check_words(source, url, says):
    text = field(url, source.text)
    assert quotes(says) or re.search("a (word|number|single|capitalised)", says)
    assert all(has_words(text, phrase) for phrase in quotes(says)), says
    for name, pattern in SHAPES.items():
        assert name not in says or re.search(pattern, text), says


def check_measures(source, web, url, says):
    page = web.url.to_pylist().index(url)
    true = [
        m.with_amount(round(value) or -int(value > 0) if m.unit is not None else value > m.typical)
        for m in source.measures
        for value in [float(m.values(web)[page])]
    ]
    assert says in {f"It has {a}{b}" for a in true for b in ("", *(f" and {b}" for b in true))}


def check_markup(source, url, says):
    page = soup(url)
    if source.kind in ("tag_pairs", "text_tags"):
        tags = page.find_all()
        true = {symbols.text_tag_in_words(tag.name) for tag in tags if tag.get_text().strip()}
        true |= {symbols.tag_pair_in_words(f"{tag.parent.name}>{tag.name}") for tag in tags}
        assert {*says.removeprefix("It has ").split(" and ")} <= true
    elif source.kind == "short_texts":
        lines = re.sub(r"\d+", "0", text_of(page.body))
        assert all(has_words(lines, line.replace("#", "0")) for line in quotes(says)), says
    elif source.kind == "classes":
        names = [[*tag.get("class", []), tag.get("id", "")] for tag in page.find_all()]
        assert all(has_words(str(names), name) for name in quotes(says)), says
    else:
        declared = str([*page("meta"), *page("script"), *page(itemprop=True), *page(itemtype=True)])
        spelled = "".join(words_of(declared))
        assert all("".join(words_of(name)) in spelled for name in quotes(says)), says


def check_address(url, says):
    path = urlsplit(url).path[1:]
    for part in says.removeprefix("It has ").split(" and "):
        if depth := re.search(r"(\d+) folders? deep", part):
            assert int(depth[1]) == path.count("/")
        elif "top level" in part:
            assert "/" not in path
        elif "home page" in part:
            assert not path
        elif not quotes(part):
            assert part.endswith("ends in a slash") and url.endswith("/")
        else:
            form = quotes(part)[0].replace("word", "[a-z]+").replace("123", "[0-9]+")
            assert re.search(f"{'^' * ('of the form' in part)}{form}/?$", path), part


@pytest.mark.parametrize("view", list(VIEWS.values()), ids=lambda view: view.name)
def test_every_view(today, web, view):
    source = view.source
    for url, says in sentences(today, web, view):
        assert "_" not in says
        if isinstance(source, Words):
            check_words(source, url, says)
        elif isinstance(source, LogBins):
            check_measures(source, web, url, says)
        elif isinstance(source, UrlShape):
            check_address(url, says)
        else:
            check_markup(source, url, says)


@pytest.mark.parametrize("name", sorted(PLACES.keys() - {"unlinked_page"}))
def test_every_place(today, web, name):
    urls = web.url.to_pylist()
    for url, says in sentences(today, web, VIEWS["title"], name):
        there = place(web, name).shares(np.array([urls.index(url)]), len(web)).indices
        titles = [field(urls[page], "title") for page in there]
        assert quotes(says), says
        assert all(any(has_words(title, q) for title in titles) for q in quotes(says)), says


def test_a_few_lines_account_for_the_decision(cli, today):
    for one in api.explain(STARTER_MODEL, today, URLS, top=0):
        assert sum(ground.share for ground in one.decision.grounds if ground.share > 0) >= 0.8
    printed = cli("explain", STARTER_MODEL, today, *URLS).out
    assert max(len(page.splitlines()) for page in printed.split("\n\n")) <= 15
    assert "(line " not in printed
    assert "(line " in cli("explain", STARTER_MODEL, today, URLS[0], "--top", "2").out
