"""What is served at an address, and yet is not its page."""

import gzip
import json
import random
import zipfile

import pyarrow as pa
import pytest

from helpers import crawled, ingested, response, warc_record, write_files

E = "http://e.example/"
LATER = "2024-06-01T00:00:00Z"
WHOLE = "<p>alpha beta gamma"
SHELL = (
    '<title>App</title><a href="/">Home</a><noscript>Enable JavaScript</noscript><script></script>'
)


def read(tmp_path, *records):
    (tmp_path / "c.warc").write_bytes(b"".join(records))
    return ingested(tmp_path, tmp_path / "c.warc")


def texts(corpus):
    return {url: page["text"] for url, page in corpus.pages.items()}


def later(body="<p>other", **more):
    return response(E, body, date=LATER, **more)


def request(method, **fields):
    return warc_record("request", E, f"{method} / HTTP/1.1\r\n\r\n".encode(), **fields)


CHALLENGES = {
    "cloudflare's header": later(headers={"cf-mitigated": "challenge"}),
    "amazon's header": later(status=202, headers={"x-amzn-waf-action": "challenge"}),
    "a title": later("<title>Just a moment...</title>Enable JavaScript and cookies to continue"),
    "a script": later("<p>Un instant<script>window._cf_chl_opt = {}</script>"),
}
FLAWED = {
    "status 202": later(status=202),
    "words of a challenge": later("<p>Please confirm that you are not a robot."),
    "no text": later("<script src=/check.js></script>"),
    "not found": later("<h1>Page not found</h1>"),
    "marked as truncated": later(Truncated="length"),
    "shorter than stated": later(headers={"Content-Length": 900}),
    "no last chunk": later("8\r\n<p>other\r\n", headers={"Transfer-Encoding": "chunked"}),
    "cut gzip": later(gzip.compress(b"<p>other")[:-6], headers={"Content-Encoding": "gzip"}),
    "a range": later(status=206, headers={"Content-Range": "bytes 0-7/90"}),
    "post names answer": later(Record_ID="<a>") + request("POST", Concurrent_To="<a>"),
    "answer names post": request("POST", Record_ID="<q>") + later(Concurrent_To="<q>"),
    "post of that date": request("POST", date=LATER) + later(),
}


@pytest.mark.parametrize("name", [*CHALLENGES, *FLAWED])
def test_a_flawed_capture_never_replaces_a_whole_one(tmp_path, name):
    flawed = (CHALLENGES | FLAWED)[name]
    assert texts(read(tmp_path, response(E, WHOLE), flawed)) == {E: "alpha beta gamma"}
    assert (E in read(tmp_path, response(E + "a"), flawed).pages) == (name in FLAWED)


@pytest.mark.parametrize(
    "capture",
    [
        later(status=206, headers={"Content-Range": "bytes 0-7/8"}),
        later(Record_ID="<a>") + request("GET", Concurrent_To="<a>"),
        later("<p>other<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>"),
        later("<p>other</html>", headers={"Content-Length": 900}),
    ],
)
def test_a_whole_capture_does(tmp_path, capture):
    assert texts(read(tmp_path, response(E, WHOLE), capture)) == {E: "other"}


@pytest.mark.parametrize(("codec", "words"), [("br", 2_000), ("br", 60_000), ("zstd", 60_000)])
def test_a_truncated_body_gives_its_intact_start(tmp_path, codec, words):
    chance = random.Random(0)
    text = " ".join(f"w{chance.randrange(10**6)}" for _ in range(words))
    packed = pa.compress(f"<p>{text}".encode(), codec.replace("br", "brotli"), asbytes=True)
    cut = response(E, packed[: len(packed) * 9 // 10], headers={"Content-Encoding": codec})
    found = texts(read(tmp_path, cut))[E]
    assert text.startswith(found)
    assert len(found) > 0.7 * len(text)


@pytest.mark.parametrize(
    ("body", "count", "error_page", "kept"),
    [
        ("<title>Shop</title><h1>Page not found</h1>", 3, False, 0),
        ("<title>404 | Shop</title><p>Nothing is at /p/{}.", 3, False, 0),
        ("<p>Seite nicht gefunden", 1, True, 0),
        ("<p>Sivua ei löydy", 3, True, 0),
        ("<h1>Page not found</h1>", 1, False, 1),
        ("<h1>Coming soon</h1>", 9, False, 9),
        ("<h1>Module {} not found</h1>", 9, False, 9),
    ],
)
def test_one_not_found_body_at_many_addresses(tmp_path, body, count, error_page, kept):
    pages = {f"{E}p/{n}": body.format(n) for n in range(count)}
    others = {E: '<a href="/p/0">.</a>', "http://f.example/a": body.format(0)}
    others |= {E + "404.html": body} if error_page else {}
    corpus = crawled(tmp_path, pages | others)
    assert set(corpus.pages) == {*others, *[*pages][:kept]}
    assert len(corpus.graph) == bool(kept)


def test_a_site_keeps_one_error_page(tmp_path):
    files = dict.fromkeys(("404.html", "404/index.html"), "<h1>Not found</h1>")
    assert [*ingested(tmp_path, write_files(tmp_path / "e.example", files)).pages] == [
        E + "404.html"
    ]


def rendered(url, text, kind="text", **fields):
    return warc_record("resource", f"urn:{kind}:{url}", text.encode(), **fields)


def test_a_shell_takes_the_rendered_text(tmp_path):
    corpus = read(
        tmp_path,
        response(E, WHOLE),
        rendered(E, "Accept our cookies. alpha beta gamma"),
        response(E + "app", SHELL),
        rendered(E + "app", "Loading"),
        rendered(E + "app", "Lamp\n<new>", "textFinal", date=LATER),
        rendered(E + "app#/cart", "Your cart"),
        rendered(E + "lost", "No capture"),
    )
    assert texts(corpus) == {
        E: "alpha beta gamma",
        E + "app": "Lamp <new>",
        E + "app#/cart": "Your cart",
    }
    assert corpus.pages[E + "app"]["title"] == "App"
    assert [(link["anchor"], link["target"]) for link in corpus.links] == [("Home", E)] * 2


def test_a_page_list_gives_text_and_title(tmp_path):
    rows = [{"format": "json-pages-1.0"}, {"url": E, "title": "Lamp", "text": "A brass lamp"}]
    with zipfile.ZipFile(tmp_path / "c.wacz", "w") as archive:
        archive.writestr("archive/a.warc", response(E, SHELL))
        archive.writestr("pages/pages.jsonl", "\n".join(map(json.dumps, rows)))
    [page] = ingested(tmp_path, tmp_path / "c.wacz").pages.values()
    assert (page["title"], page["text"]) == ("Lamp", "A brass lamp")


def test_a_file_that_starts_like_html_is_a_page_under_any_name(tmp_path):
    pages = dict.fromkeys(("Node.js", "README.md", "Logo.svg"), "<!DOCTYPE html><p>x")
    others = {
        "app.js": "<!--\nalert(1)\n//-->",
        "NOTES.md": '<div align="center">\n\n# Notes',
        "a.svg": "<svg></svg>",
        "a.html.orig": "<html>",
    }
    corpus = ingested(tmp_path, write_files(tmp_path / "e.example", pages | others))
    assert set(corpus.pages) == {E + name for name in pages}


def test_404_among_numbered_pages_is_no_error_page(tmp_path):
    pages = {f"http://t.example/item/{n}": "<p>Ask us for the price" for n in range(395, 410)}
    assert crawled(tmp_path, pages).pages.keys() == pages.keys()
