"""WARC, ARC, WACZ, JSON Lines and Parquet."""

import gzip
import io
import json
import os
import random
import subprocess
import zipfile
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import COMMAND, Corpus, gzipped, ingested, response, warc_record
from hypertools import api
from hypertools.crawl.sources import pieces

E = "http://e.example/"
HTML = b"<html><p>Clay dries slowly"
RECORDS = [
    warc_record("warcinfo", "", b"software: test"),
    warc_record("request", E, b"GET / HTTP/1.1\r\n\r\n"),
    response(
        f"<{E}>", '<a href="old">.</a><a href="copy">.</a><a href="gone">.</a><a href="loop">.</a>'
    ),
    response(E + "old", status=301, headers={"Location": "/older"}),
    response(E + "older", status=302, headers={"Location": "https://e.example/older"}),
    response("https://e.example/older", status=308, headers={"Location": E + "new/"}),
    response(E + "new/", '<a href="leaf">.</a>', Payload_Digest="sha1:X"),
    response(E + "copy", "", kind="revisit", Payload_Digest="sha1:X"),
    response(E + "leaf"),
    response(E + "gone", status=404),
    response(E + "loop", status=302, headers={"Location": "loop2"}),
    response(E + "loop2", status=302, headers={"Location": "loop"}),
    response(E + "a.png", b"\x89PNG", headers={"Content-Type": "image/png"}),
]
GRAPH = {(E, E + "new/"), (E, E + "copy"), (E + "copy", E + "leaf")}


def read(folder, data, name="crawl", **options):
    (folder / name).write_bytes(data)
    return ingested(folder, folder / name, **options)


def wacz(records):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("archive/data.warc.gz", gzipped(records))
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pack", [b"".join, gzipped, lambda records: gzip.compress(b"".join(records)), wacz]
)
def test_every_record_is_a_page_or_a_skipped_row(tmp_path, pack):
    corpus = read(tmp_path, pack(RECORDS))
    assert corpus.graph == GRAPH
    assert len(corpus.pages) + len(corpus.skipped) == len(RECORDS)
    assert set(corpus.reasons) == {
        "HTTP status 404",
        "not HTML (image/png)",
        "redirect",
        "request record",
        "warcinfo record",
    }


def chunked(data):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (data[:9], data[9:], b""))


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (
            chunked(gzip.compress(HTML)),
            {"Transfer-Encoding": "Chunked", "Content-Encoding": "gzip"},
        ),
        (zlib.compress(HTML), {"Content-Encoding": "deflate"}),
        (zlib.compress(HTML, wbits=-15), {"Content-Encoding": "deflate"}),
        (pa.compress(HTML, "brotli", asbytes=True), {"Content-Encoding": "br"}),
        (pa.compress(HTML, "zstd", asbytes=True), {"Content-Encoding": "zstd"}),
        (HTML, {"Transfer-Encoding": "chunked", "Content-Encoding": "br", "Content-Length": "3"}),
        (HTML, {"Content-Encoding": "gzip"}),
        (HTML, {"Content-Type": ""}),
    ],
    ids=range(8),
)
def test_bodies(tmp_path, body, headers):
    assert (
        read(tmp_path, response(E, body, headers=headers)).pages[E]["text"] == "Clay dries slowly"
    )


def test_the_latest_good_capture_wins(tmp_path):
    captures = [
        response(E, "<p>second", date="2024-02-01T00:00:00Z"),
        response("https://www.e.example/index.html", "<p>first"),
        response(E, "<p>broken", status=500, date="2024-03-01T00:00:00Z"),
    ]
    assert {
        url: page["text"] for url, page in read(tmp_path, b"".join(captures)).pages.items()
    } == {E: "second"}


@pytest.mark.parametrize("pointer", [{"Refers_To": "<urn:1>"}, {"Refers_To_Target_URI": E}])
def test_a_revisit_finds_its_original_in_another_file(tmp_path, pointer):
    (tmp_path / "2.warc").write_bytes(response(E, HTML, Record_ID="<urn:1>"))
    (tmp_path / "1.warc").write_bytes(warc_record("revisit", E + "b", b"", **pointer))
    assert (
        ingested(tmp_path, tmp_path / "1.warc", tmp_path / "2.warc").pages[E + "b"]["text"]
        == "Clay dries slowly"
    )


def test_arc(tmp_path):
    version = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    page = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + HTML
    records = [
        b"filedesc://a.arc 0.0.0.0 20050101000000 text/plain %d\n%s\n" % (len(version), version),
        *(
            b"%s%d 0.0.0.0 20050101000000 text/html %d\n%s\n" % (E.encode(), n, len(page), page)
            for n in (1, 2)
        ),
    ]
    for data in (b"".join(records), gzipped(records)):
        assert set(read(tmp_path, data).pages) == {E + "1", E + "2"}


def noisy_pages(count):
    chance = random.Random(0)
    return [response(f"{E}{n}", f"<p>{chance.randbytes(800).hex()} end") for n in range(count)]


@pytest.mark.parametrize(
    "pack", [b"".join, gzipped, lambda records: gzip.compress(b"".join(records))]
)
def test_a_file_cut_anywhere_gives_only_whole_pages_and_says_so(tmp_path, pack, caplog):
    data = pack(noisy_pages(6))
    for length in range(len(data) // 2 + 120, len(data) * 2 // 3 - 40, 23):
        caplog.clear()
        corpus = read(tmp_path, data[:length])
        assert [page["text"][-3:] for page in corpus.pages.values()] == ["end"] * 3
        assert "cut short" in caplog.text


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("place", [1, 40, 300])
def test_one_damaged_record_loses_only_itself(tmp_path, pack, place):
    records = [pack(record) for record in noisy_pages(60)]
    records[30] = records[30][:place] + b"\xff" * 9 + records[30][place + 9 :]
    corpus = read(tmp_path, b"".join(records))
    assert set(corpus.pages) >= {f"{E}{n}" for n in range(60) if n != 30}
    assert len(corpus.pages) + len(corpus.skipped) == 60


@pytest.mark.parametrize("pack", [b"".join, gzipped])
def test_cutting_a_file_into_ranges_changes_nothing(tmp_path, monkeypatch, pack):
    whole = read(tmp_path, data := pack(noisy_pages(80)))
    monkeypatch.setattr(pieces, "batch_bytes", lambda _: 9000)
    assert len([*pieces.divide(0, pieces.find_sources([tmp_path / "crawl"], "")[0], cut=True)]) > 5
    assert read(tmp_path, data).pages == whole.pages


def test_an_archive_inside_a_record_is_not_taken_for_records(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "batch_bytes", lambda _: 9000)
    inner = response(
        E + "x.warc", b"".join(noisy_pages(40)), headers={"Content-Type": "application/warc"}
    )
    corpus = read(tmp_path, response(E + "a") + inner + response(E + "b"))
    assert (set(corpus.pages), len(corpus.skipped)) == ({E + "a", E + "b"}, 1)


ROWS = [
    {
        "URL": E,
        "status": 200,
        "html": '<meta charset=latin1><a href="old">é</a>',
        "redirect_urls": None,
    },
    {"URL": E + "new", "status": 200, "html": "<p>x", "redirect_urls": [E + "old"]},
    {"URL": E + "gone", "status": 404, "html": "<p>x", "redirect_urls": None},
    {"URL": "not a URL", "status": 200, "html": "<p>x", "redirect_urls": None},
    {"URL": E + "none", "status": 200, "html": None, "redirect_urls": None},
]


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), sink := pa.BufferOutputStream())
    return sink.getvalue().to_pybytes()


def as_json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


@pytest.mark.parametrize(
    "pack", [as_parquet, as_json_lines, lambda rows: gzip.compress(as_json_lines(rows))]
)
def test_tables_of_pages(tmp_path, pack):
    corpus = read(tmp_path, pack(ROWS))
    assert (corpus.graph, corpus.pages[E]["text"], len(corpus.skipped)) == (
        {(E, E + "new")},
        "é",
        3,
    )


@pytest.mark.parametrize("pack", [as_parquet, as_json_lines])
def test_columns_can_be_named(tmp_path, pack):
    data = pack([{"where": E, "what": "<p>x"}])
    with pytest.raises(
        api.DataError, match="no url column among what, where; name it with --url-column"
    ):
        read(tmp_path, data)
    assert set(read(tmp_path, data, url_column="where", html_column="what").pages) == {E}


def test_bad_lines_do_not_end_the_run(tmp_path, caplog):
    corpus = read(
        tmp_path, as_json_lines(ROWS[:1]) + b"{oops\n\n" + as_json_lines(ROWS[1:2]) + b'{"url": "h'
    )
    assert (len(corpus.pages), corpus.reasons) == (
        2,
        ["not a JSON object", "the file is cut short"],
    )


@pytest.mark.parametrize("data", [gzipped(RECORDS), wacz(RECORDS), as_parquet(ROWS)], ids=range(3))
def test_standard_input(tmp_path, data):
    subprocess.run([*COMMAND, "ingest", "-", "-o", tmp_path / "piped"], input=data, check=True)
    assert Corpus(tmp_path / "piped").pages == read(tmp_path, data).pages


def test_a_source_without_a_page_says_what_it_holds(tmp_path):
    with pytest.raises(api.DataError, match=r"gives no page.*1 warcinfo record; 1 request record"):
        read(tmp_path, b"".join(RECORDS[:2]))
    assert os.listdir(tmp_path) == ["crawl"]
