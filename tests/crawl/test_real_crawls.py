"""Ingest on real crawls. These need HYPERTOOLS_DATA."""

import json
import re
import tarfile

import numpy as np
import pytest

from helpers import Corpus, ingested, rows_of, write_files
from hypertools import api
from hypertools.urls.addresses import Addresses
from hypertools.urls.identity import canonical, page_keys


@pytest.mark.parametrize("parser", ["turbohtml", "bs4"])
def test_the_cases_beside_the_data(data, tmp_path, parser):
    cases = sorted((data.parent / "cases").glob("*/expect.json"))
    if not cases:
        pytest.skip("there is no cases folder beside HYPERTOOLS_DATA")
    for case in cases:
        expected = json.loads(case.read_text())
        corpus = ingested(tmp_path, *case.parent.glob("crawl*"), parser=parser)
        assert sorted(corpus.pages) == sorted(expected["pages"]), case
        assert corpus.graph == {tuple(link) for link in expected["links"]}, case
        for key, wanted in (("text_has", True), ("text_lacks", False)):
            for url, phrases in expected[key].items():
                assert all((phrase in corpus.pages[url]["text"]) == wanted for phrase in phrases), (
                    case
                )


def test_webkb_has_the_pages_and_links_that_the_thesis_counts(webkb):
    corpus = Corpus(webkb.corpus)
    assert 4150 <= len(corpus.pages) <= 4162
    assert 10_200 <= len(corpus.graph) <= 10_700
    assert not any(re.search("<!WA|^Server: ", page["text"]) for page in corpus.pages.values())


def test_tracking_on_every_link_of_webkb_changes_no_link(data, webkb, tmp_path):
    link = re.compile(rb"""(href\s*=\s*")([^"#<>]*[^"#<>\s])(?=\s*["#])""", re.IGNORECASE)

    def tagged(found):
        return found[0] + (b"&" if b"?" in found[2] else b"?") + b"utm_source=x&gclid=1"

    with tarfile.open(data / "webkb-data.gtar.gz") as archive:
        files = {
            member.name: link.sub(tagged, archive.extractfile(member).read())
            for member in archive
            if member.isfile() and "/misc/" not in member.name
        }
    corpus = ingested(tmp_path, write_files(tmp_path / "tagged", files))
    assert corpus.graph == Corpus(webkb.corpus).graph


@pytest.mark.parametrize("name", ["blogs", "labs"])
def test_sites_of_today_lose_their_stubs_and_keep_their_labelled_pages(data, tmp_path, name):
    corpus = ingested(tmp_path, data / f"{name}.tar.xz")
    with tarfile.open(data / f"{name}.tar.xz") as archive:
        labels = rows_of(archive.extractfile(f"{name}/labels.csv").read().decode(), ",")
    kept = np.isin(Addresses([row["url"] for row in labels]).keys, page_keys([*corpus.pages]))
    assert kept.mean() >= 0.99
    short = (page for page in corpus.pages.values() if len(page["text"]) < 100)
    assert not [page["url"] for page in short if re.search("(?i)redirect|^http", page["title"])]


def test_five_saved_forms_of_one_site_agree(data, tmp_path):
    with tarfile.open(data / "crawls.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")

    def read(*names, renamed=None):
        corpus = ingested(tmp_path, *(tmp_path / "crawls" / name for name in names))
        forms = zip(corpus.pages, canonical([*corpus.pages]))
        path = {url: "/" + form.decode().partition("/")[2] for url, form in forms}
        path = {url: (renamed or {}).get(name, name) for url, name in path.items()}
        return set(path.values()), {(path[a], path[b]) for a, b in corpus.graph}

    def without(*missing):
        return pages - {*missing}, {link for link in links if not {*link} & {*missing}}

    pages, links = read("warc/first.warc.gz")
    assert len(pages) == 73
    assert read("warc/revisit.warc.gz", "warc/first.warc.gz") == (pages, links)
    # wget -E adds a suffix, and saves a redirect's target under the address that it asked for.
    renamed = {f"{page}.html": page for page in pages} | {
        "/q/old.html": "/q/new.html",
        "/q/temp.html": "/q/about",
    }
    assert read("wget-k", renamed=renamed) == (pages, links)
    # HTTrack ignored a <base> tag, so it never fetched this page.
    assert read("httrack") == without("/q/dir/leaf.html")
    # Scrapy never fetched the search page.
    scrapy_pages, scrapy_links = read("scrapy/items.jsonl")
    assert (scrapy_pages, scrapy_links) == without("/docs/search.html")


@pytest.mark.parametrize(("name", "least"), [("webkb", 0.96), ("docs7", 0.995)])
def test_the_two_parsers_agree(request, data, tmp_path, name, least):
    """They differ only where broken markup is mended in two ways, which is common in 1997."""
    fast = Corpus(request.getfixturevalue(name).corpus)
    source = data / ("docs7.tar.xz" if name == "docs7" else "webkb-data.gtar.gz")
    sites = api.Sites(sorted({page["site"] for page in fast.pages.values()}))
    api.ingest([source], tmp_path / "corpus", api.IngestOptions(parser="bs4", sites=sites))
    plain = Corpus(tmp_path / "corpus")
    assert fast.pages.keys() == plain.pages.keys()
    for column in ("title", "text"):
        same = sum(page[column] == plain.pages[url][column] for url, page in fast.pages.items())
        assert same >= least * len(fast.pages), column
    assert len(fast.graph & plain.graph) >= 0.995 * len(fast.graph | plain.graph)
