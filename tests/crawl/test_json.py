"""What crawlers write as JSON: its shapes, its fields, and its faults."""

import gzip
import io
import json
import shutil
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import ingested, response, write_files
from hypertools import api
from hypertools.crawl import limits
from hypertools.crawl.records import Kind
from hypertools.crawl.sources import json_document, json_mending, json_rows, pieces
from hypertools.crawl.sources.columns import Columns

E = "http://e.example/"
HOME, NEW = '<a href="old">é</a>', '<a href="..">up</a>'
ROWS = [{"url": E, "html": HOME}, {"url": E + "old", "html": "<p>x"}]


def read(folder, data, **options):
    return ingested(folder, write_files(folder, {"crawl": data}) / "crawl", **options)


def lines(rows, **options):
    return "".join(f"{json.dumps(row, **options)}\n" for row in rows)


@pytest.fixture(params=["held", "streamed"])
def any_size(request, monkeypatch):
    """Small documents take the paths of large ones too."""
    if request.param == "streamed":
        monkeypatch.setattr(json_document, "_HELD", 0)
        monkeypatch.setattr(json_mending, "_BLOCK", 7)
        monkeypatch.setattr(json_rows, "_PROBE_BYTES", 40)


SHAPES = {
    "array": ROWS,
    "arrays": [[row] for row in ROWS],
    "in an object": {"status": "completed", "url": E, "tags": [{"a": 1}], "data": ROWS, "n": 2},
    "under a page's word": {"url": E, "content": ROWS},
    "deeper": {"data": {"total": 2, "items": ROWS}},
    "several answers": [{"success": True, "data": [row]} for row in ROWS],
    "by name": {row["url"]: row for row in ROWS},
}


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize("shape", SHAPES)
def test_rows_are_found_in_any_document(tmp_path, any_size, shape, indent):
    corpus = read(tmp_path, json.dumps(SHAPES[shape], indent=indent))
    assert (corpus.graph, corpus.reasons) == ({(E, E + "old")}, [])


ITEM_LINES = ",\n".join(map(json.dumps, ROWS))
TEXTS = {
    "objects in a row": lines(ROWS, indent=2).encode(),
    "an item to a line": f"[\n{ITEM_LINES}\n]".encode(),
    "the same in an object": f'{{"data": [\n{ITEM_LINES}\n]}}'.encode(),
    "appended runs": "".join(json.dumps([row]) for row in ROWS).encode(),
    "answers by line": lines({"data": [row]} for row in ROWS).encode(),
    "mark": json.dumps(ROWS, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": json.dumps(ROWS, indent=2, ensure_ascii=False).encode("utf-16"),
    "UTF-16 lines": lines(ROWS, ensure_ascii=False).encode("utf-16"),
    "gzip": gzip.compress(json.dumps(ROWS).encode()),
    "zstd": pa.compress(json.dumps(ROWS).encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("form", TEXTS)
def test_each_saved_form(tmp_path, any_size, form):
    corpus = read(tmp_path, TEXTS[form])
    assert (corpus.graph, corpus.pages[E]["text"], corpus.reasons) == ({(E, E + "old")}, "é", [])


def crawl4ai(asked, final, status, html):
    moved = asked != final
    return {
        "url": asked,
        "html": html,
        "cleaned_html": "<p>less",
        "success": True,
        "links": {"internal": [{"href": E}]},
        "response_headers": {"content-type": "text/plain" if moved else "text/html"},
        "status_code": 301 if moved else status,
        "redirected_url": final,
        "redirected_status_code": status,
    }


CRAWLERS = {
    "crawl4ai": crawl4ai,
    "Firecrawl": lambda asked, final, status, html: {
        "html": "<p>less",
        "rawHtml": html,
        "metadata": {"sourceURL": asked, "url": final, "statusCode": status, "og:url": E},
    },
    "Firecrawl's Python": lambda asked, final, status, html: {
        "html": None,
        "raw_html": html,
        "metadata": {"source_url": asked, "url": final, "status_code": status},
    },
    "Apify's content crawler": lambda asked, final, status, html: {
        "url": asked,
        "crawl": {"loadedUrl": final, "referrerUrl": E, "httpStatusCode": status},
        "html": html,
    },
    "Apify's scrapers": lambda asked, final, status, html: {
        "html": html,
        "#debug": {"url": asked, "loadedUrl": final, "statusCode": status},
    },
    "Crawlee": lambda asked, final, status, html: {
        "author": {"url": E},
        "url": asked,
        "loadedUrl": final,
        "statusCode": f"{status} X",
        "body": html,
    },
    "Scrapy's loaders": lambda asked, final, status, html: {
        "url": [final],
        "status": status,
        "html": [html],
        "redirect_urls": [asked],
    },
    "pandas": lambda asked, final, status, html: {
        "URL": asked,
        "Final URL": final,
        "response.status": float(status),
        "response.body": html,
        "content_type": "article",
    },
}
VISITS = [(E, E, 200, HOME), (E + "old", E + "new/", 200, NEW), (E + "x", E + "y", 404, "<p>no")]


@pytest.mark.parametrize("form", ["lines", "document", "parquet"])
@pytest.mark.parametrize("crawler", CRAWLERS)
def test_each_crawlers_fields(tmp_path, crawler, form):
    rows = [CRAWLERS[crawler](*visit) for visit in VISITS]
    pq.write_table(pa.Table.from_pylist(rows), parquet := io.BytesIO())
    forms = {"lines": lines(rows), "document": json.dumps(rows), "parquet": parquet.getvalue()}
    corpus = read(tmp_path, forms[form])
    assert corpus.graph == {(E, E + "new/"), (E + "new/", E)}
    assert corpus.reasons == ["HTTP status 404"]


def test_katana(tmp_path):
    def row(path, status, body="", **headers):
        answer = {"status_code": status, "headers": headers} | ({"body": body} if body else {})
        return {"request": {"endpoint": E + path, "body": "a=1"}, "response": answer}

    rows = [row("", 200, HOME, content_type="text/html"), row("old", 302, Location="new/")]
    rows += [row("new/", 200, NEW), row("a.js", 200, "<p>", **{"Content-Type": "text/javascript"})]
    corpus = read(tmp_path, lines([*rows, row("gone", 404)]))
    assert corpus.graph == {(E, E + "new/"), (E + "new/", E)}
    assert corpus.reasons == ["HTTP status 404", "not HTML (text/javascript)", "redirect"]


def test_rows_that_are_no_pages_are_counted(tmp_path, any_size):
    rows = [
        ROWS[0] | {"comments": [{"url": E + "c", "body": "<p>c"}] * 2},
        {"url": E + "a", "html": "<p>Blocked", "success": False},
        {"url": E + "b", "html": None, "content": "# Markdown"},
        {"url": E + "d", "markdown": "# Markdown"},
    ]
    corpus = read(tmp_path, json.dumps({"data": rows}, indent=1))
    assert [*corpus.pages] == [E]
    assert corpus.reasons == [
        "no html column among markdown, url; name it with --html-column",
        "the crawler marks it as failed",
        "the row has no URL or no HTML",
    ]


def test_a_rows_reviews_are_not_taken_for_its_pages(tmp_path):
    with pytest.raises(api.DataError, match="no html column among reviews, url"):
        read(tmp_path, lines([{"url": E, "reviews": [{"url": E + "r", "body": "Good."}]}]))


def test_nested_fields_can_be_named(tmp_path):
    row = {"url": E + "seed", "a": {"b": {"where": E}, "what": "<p>x"}}
    corpus = read(tmp_path, json.dumps([row, row]), url_column="a.b.where", html_column="a.what")
    assert [*corpus.pages] == [E]


def test_values_that_strict_json_forbids(tmp_path, any_size):
    text = 'a: NaN, "Infinity" \\udc00 🙂\\'
    rows = [{"n": float("nan"), "title": "\udc00x\ud83d", "url": E, "html": text}]
    rows += [{"n": [float("-inf"), 10**30], "url": E + "b", "html": "🙂" * 50 + "\\" * 50}]
    corpus = read(tmp_path, json.dumps(rows, indent=1))
    assert [page["text"] for page in corpus.pages.values()] == [text, rows[1]["html"]]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("start", ["", '{"data": '])
def test_a_broken_document_gives_its_intact_rows(tmp_path, any_size, caplog, start, pack):
    text = (start + json.dumps([*ROWS, {"url": E + "c", "html": "<p>c", "n": 1}])[:-4]).encode()
    corpus = read(tmp_path, pack(text) if pack is bytes else pack(text)[:-8])
    assert (len(corpus.pages), corpus.reasons) == (2, ["the file is cut short"])
    corpus = read(tmp_path, pack(text + b"oops}]"))
    assert len(corpus.pages) == 2
    assert "the rest is not valid JSON (invalid char in json text)" in caplog.text


def test_a_bad_line_costs_only_itself(tmp_path, caplog):
    latin = lines(ROWS[:1], ensure_ascii=False).encode("latin-1")
    corpus = read(tmp_path, b"{oops\n" + lines(ROWS).encode() + latin)
    assert corpus.reasons == ["not UTF-8, as JSON has to be", "not a JSON object"]
    assert "line 1: not a JSON object" in caplog.text


def test_a_page_over_the_limit_does_not_end_a_document(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 1000)
    monkeypatch.setattr(limits, "ROW_BYTES", 3000)
    monkeypatch.setattr(json_mending, "_BLOCK", 100)
    rows = [{"url": E + "a", "html": 'é🙂"' * 9000}, *ROWS]
    for ascii_only in (True, False):
        corpus = read(tmp_path, json.dumps(rows, ensure_ascii=ascii_only))
        assert (len(corpus.pages), corpus.reasons) == (2, [limits.TOO_LARGE])


@pytest.mark.parametrize("wrap", [list, lambda rows: {"data": {"items": rows}}])
def test_a_large_document_is_streamed(wrap):
    data = json.dumps(wrap([{"url": E, "html": "<p>a b c" * 10_000}] * 1500)).encode()
    tracemalloc.start()
    try:
        found = json_rows.read_json(io.BytesIO(data), "crawl", Columns())
        assert sum(record.kind == Kind.PAGE for record in found) == 1500
        assert tracemalloc.get_traced_memory()[1] < len(data) / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_one_file_to_a_page(tmp_path, packing):
    rows = [*ROWS, {"url": E + "x", "html": "<p>no", "status": 404}]
    files = {f"datasets/default/{n:09}.json": json.dumps(r, indent=2) for n, r in enumerate(rows)}
    files["datasets/default/__metadata__.json"] = '{\n "item_count": 3\n}'
    files["request_queues/default/a.json"] = json.dumps({"url": E, "method": "GET"})
    files["datasets/default/000000003.json"] = json.dumps(ROWS[0], indent=2)[:-9]
    files["large.json"] = json.dumps([{"url": E + "large", "html": "<p>a" * 300_000}])
    folder = write_files(tmp_path / "storage", files)
    corpus = ingested(tmp_path, shutil.make_archive(folder, packing, folder) if packing else folder)
    assert [*corpus.pages] == [E, E + "large", E + "old"]
    assert corpus.reasons == ["HTTP status 404", *[json_rows.NO_PAGES] * 2, "the file is cut short"]


def test_a_folder_of_other_json_names_the_cure(tmp_path):
    folder = write_files(tmp_path / "out", {"1.json": json.dumps({"at": E, "markup": "<p>x"})})
    with pytest.raises(api.DataError, match="--url-column and --html-column"):
        ingested(tmp_path, folder)
    assert [*ingested(tmp_path, folder, url_column="at", html_column="markup").pages] == [E]


def test_a_sites_own_json_is_not_a_crawl(tmp_path, caplog):
    files = {
        "e.example/index.html": "<p>home",
        "e.example/a.json": json.dumps([{"url": E, "html": "<p>a part"}]),
        "e.example/search.json": json.dumps([{"url": E + "a", "content": "words"}]),
        "e.example/settings.json": "{ // not JSON\n}",
        "e.example/about.json": "<!doctype html><p>about",
        "items.json": json.dumps([{"url": E + "whole", "html": "<html><p>whole"}]),
    }
    corpus = ingested(tmp_path, write_files(tmp_path / "mirror", files))
    assert [page["text"] for page in corpus.pages.values()] == ["home", "about", "whole"]
    assert (corpus.reasons, caplog.text) == (["not HTML"] * 3, "")


def test_a_waczs_own_files_ask_for_no_column(tmp_path):
    listing = lines([{"format": "json-pages-1.0", "id": "pages"}, {"url": E, "title": "T"}])
    files = {"archive/a.warc": response(E), "datapackage.json": '{"resources": [{"path": "a"}]}'}
    files |= {"pages/pages.jsonl": listing, "pages/extraPages.jsonl": listing}
    folder = write_files(tmp_path / "wacz", files)
    corpus = ingested(tmp_path, shutil.make_archive(folder, "zip", folder))
    assert corpus.reasons == [json_rows.NO_PAGES, *[json_rows.PAGE_LIST] * 2]


@pytest.mark.parametrize("ending", ["\n", "", "\n\n", '\n{"url": "cut'])
@pytest.mark.parametrize("size", [1, 90, 200])
def test_lines_that_are_read_in_ranges_are_those_of_the_whole(tmp_path, monkeypatch, size, ending):
    rows = [json.dumps({"url": f"{E}{n}", "html": f"<p>{'x' * 7 * n}"}) for n in range(20)]
    rows[5:5] = ["", "not JSON", "\r"]
    data = "\n".join(rows) + ending
    source = pieces.find_sources([write_files(tmp_path, {"crawl": data}) / "crawl"], "/out")[0]
    whole = [*json_rows.read_json(io.BytesIO(data.encode()), source.name, Columns())]
    monkeypatch.setattr(pieces, "_SMALLEST_BATCH", size)
    monkeypatch.setattr(pieces, "_READ_AT_ONCE", 50)
    parts = [*pieces.divide(0, source, cut=True)]
    assert len(parts) > 3
    assert [record for part in parts for record in part.read(Columns())] == whole
