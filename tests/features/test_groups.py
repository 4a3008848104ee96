"""Groups and parents, and the places that read them."""

import random
import re
import time
from dataclasses import replace
from math import sqrt

import numpy as np
import pyarrow as pa
import pytest

from helpers import ONE, index_of, write_files
from hypertools import api
from hypertools.features import groups as groups_module
from hypertools.features.groups import groups, parents
from hypertools.features.places import place
from hypertools.store.index import Index
from hypertools.store.web import ALL_FIELDS

HOST = "http://t.example"
POST = "<article class=post><h1>{0}</h1><time>{0}</time><div class=body><p>On {0}</div></article>"
TABLE = "<table class=prices><tr><th>{0}<tr><td><b>Of {0}</b></table>"


def web_of(folder, pages):
    return Index(index_of(folder, pages)).load(fields=ALL_FIELDS)


def grouped(web, **options):
    """The groups, as sets of URLs."""
    group, urls = groups(web, **options), np.array(web.url.to_pylist())
    return {frozenset(urls[group == first]) for first in group}


def random_site(seed, host="t.example"):
    """Pages of three templates in four folders, each with some boxes missing or added."""
    chance, pages = random.Random(f"{seed}{host}"), {}
    boxes = [a + b for a in "abcd" for b in "efghij"]
    templates = [chance.sample(boxes, 9) for _ in range(3)]
    for n in range(60):
        own = [box for box in chance.choice(templates) if chance.random() < 0.85]
        own += chance.sample(boxes, chance.randint(0, 3))
        url = f"http://{host}/{chance.choice(['', 'a/', '2023/', '2024/'])}{n}.html"
        pages[url] = "".join(f"<div class={box}>page {n}</div>" for box in own)
    return pages


def slow_groups(web, by_folder, rounds):
    paths = [{*web.markup.paths.row(page).tolist()} for page in range(len(web))]
    cells, group = {}, list(range(len(web)))
    for page, url in enumerate(web.url.to_pylist()):
        folder = re.sub("[0-9]+", "0", url.rpartition("/")[0]) if by_folder else ""
        cells.setdefault((web.site[page], folder), []).append(page)

    def cosines(a, others):
        return sum(len(paths[a] & paths[b]) / sqrt(len(paths[a]) * len(paths[b])) for b in others)

    def near(leader, others, among):
        return [
            a for a in among if a == leader or round(cosines(a, others) / len(others), 4) >= 0.7
        ]

    for left in cells.values():
        for _ in range(rounds):
            if not left:
                break
            leader = max((round(cosines(a, left), 4), -a, a) for a in left)[-1]
            members = near(leader, near(leader, [leader], left), left)
            for page in members:
                group[page] = members[0]
            left = [page for page in left if page not in members]
    return group


@pytest.mark.parametrize("seed", range(4))
def test_groups_agree_with_a_slow_twin(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(groups_module, "_ROUNDS", rounds := (2, 24)[seed % 2])
    web = web_of(tmp_path, random_site(seed) | random_site(seed, "u.example"))
    for by_folder in (True, False):
        found = groups(web, by_folder=by_folder).tolist()
        assert found == slow_groups(web, by_folder, rounds)
        assert 4 < len({*found}) < 100


def test_a_group_is_one_template_in_one_kind_of_folder(tmp_path):
    posts = ["/blog/2023/a/", "/blog/2024/b/", "/blog/2024/c.html"]
    notes, tables = ["/notes/d", "/notes/e"], ["/notes/f", "/notes/g"]
    pages = {HOST + path: POST.format(path) for path in posts + notes}
    web = web_of(tmp_path, pages | {HOST + path: TABLE.format(path) for path in tables})

    def paths(**options):
        return {frozenset(u.removeprefix(HOST) for u in own) for own in grouped(web, **options)}

    assert paths() == {*map(frozenset, (posts, notes, tables))}
    assert paths(by_folder=False) == {*map(frozenset, (posts + notes, tables))}


def test_numbers_in_classes_and_the_classes_of_the_body_do_not_part_a_group(tmp_path):
    pages = {
        f"{HOST}/{name}": f"<body class={name}><div class='post-{n} {name}'><p>{name}</div>"
        for n, name in enumerate(["ant", "bee", "cat"])
    }
    assert grouped(web_of(tmp_path, pages)) == {frozenset(pages)}


def test_groups_depend_neither_on_other_sites_nor_on_the_order_of_the_crawl(tmp_path):
    own = random_site(0)
    alone = grouped(web_of(tmp_path / "alone", own))
    twin = {url.replace("t.example", "a.example"): html for url, html in own.items()}
    batch = [*(own | twin | random_site(1, "z.example")).items()]
    random.Random(0).shuffle(batch)
    together = grouped(web_of(tmp_path / "batch", dict(batch)))
    assert {group for group in together if group & {*own}} == alone


@pytest.mark.parametrize("alike", [True, False], ids=["one template", "no two alike"])
def test_the_time_is_linear_in_the_pages(tmp_path, alike):
    small = web_of(tmp_path, {f"{HOST}/a": POST})

    def seconds(pages):
        own = 0 if alike else 12 * np.arange(pages)[:, None]
        hashes = np.hstack(
            [np.zeros((pages, 1), int), np.ones((pages, 1), int) * own + range(1, 13)]
        )
        paths = type(small.markup.paths)(13 * np.arange(pages + 1), hashes.ravel().astype("u4"))
        web = replace(
            small,
            url=pa.array([f"{HOST}/{n}" for n in range(pages)]),
            site=np.zeros(pages, int),
            markup=replace(small.markup, paths=paths),
        )
        start = time.thread_time()
        assert len({*groups(web).tolist()}) == (1 if alike else pages)
        return time.thread_time() - start

    # Sixteen times the pages. Comparing all pairs would take 256 times as long.
    assert seconds(32_000) < 80 * seconds(2_000)


def parent_urls(web):
    urls = web.url.to_pylist()
    return {url: urls[parent] if parent >= 0 else None for url, parent in zip(urls, parents(web))}


PARENTS = {
    "/": None,
    "/?page=2": "/",
    "/about.html": "/",
    "/about/team.html": "/about.html",
    "/blog/": "/",
    "/blog/2024/05/post/": "/blog/",
    "/blog/index.php?p=3": "/blog/",
    "/blogs/post": "/",
    "/list.html": "/",
    "/list.html?page=2": "/list.html",
    "/shop": "/",
    "/shop/?next=/blog/a.html": "/shop",
    "/shop/tea/": "/shop",
    "/shop/tea/green": "/shop/tea/",
}


def test_a_parent_is_the_nearest_page_up_the_path(tmp_path):
    web = web_of(tmp_path, {HOST + path: f"<p>{path}" for path in PARENTS})
    assert parent_urls(web) == {HOST + path: up and HOST + up for path, up in PARENTS.items()}


def test_a_parent_may_differ_in_scheme_and_www_but_not_in_host(tmp_path):
    top, below, other = "https://www.t.example/", "http://t.example/a", "http://u.example/a"
    web = web_of(tmp_path, {url: f"<p>{url}" for url in (top, below, other)})
    assert parent_urls(web) == {top: None, below: top, other: None}


def test_a_parent_does_not_depend_on_another_site_of_the_same_host(tmp_path):
    files = {"one/t.example/a.html": "first", "two/t.example/a/index.html": "second"}
    write_files(tmp_path, files | {"two/t.example/a/b.html": "third"})
    sources = [tmp_path / "one", tmp_path / "two"]
    api.ingest(sources, tmp_path / "corpus", api.IngestOptions(site_by="source"), ONE)
    api.preprocess(tmp_path / "corpus", tmp_path / "index", workers=ONE)
    assert parents(Index(tmp_path / "index").load()).tolist() == [-1, -1, 1]


@pytest.mark.parametrize(
    ("name", "reads"),
    [
        ("parent_page", ["", "0", "1", "1", "0"]),
        ("child_pages", ["14", "23", "", "", ""]),
        ("group", ["0", "1", "23", "23", "4"]),
        ("lookalikes", ["01", "01", "234", "234", "234"]),
    ],
)
def test_a_place_reads_the_mean_of_its_pages(tmp_path, name, reads):
    """`reads` has, for each page, the numbers of the pages that it reads."""
    kinds = {"/": TABLE, "/a/": TABLE, "/a/x": POST, "/a/y": POST, "/z": POST}
    web = web_of(tmp_path, {HOST + path: html.format(path) for path, html in kinds.items()})
    dense = [[(str(n) in own) / max(len(own), 1) for n in range(5)] for own in reads]
    where, pages, identity = place(web, name), np.arange(5), np.eye(5)
    sparse = place(web, "page").shares(pages, 5)
    for found in (
        where.gather(identity),
        where.spread(identity).T,
        where.shares(pages, 5).toarray(),
        where.read(pages, sparse).toarray(),
        where.reader(sparse)[0](pages).toarray(),
    ):
        assert found == pytest.approx(np.array(dense))
