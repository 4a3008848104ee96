"""Large and hostile input, under a cap on CPU time and a check of peak memory."""

import json
import os
import resource
import subprocess
import sys
import tarfile

import pyarrow as pa
import pytest
from isal import isal_zlib

from helpers import COMMAND, HEADER, ROOT, Corpus, gzipped, ingested, response, write_files
from hypertools.arrays.arrow import dictionary_encode
from hypertools.crawl import scratch
from hypertools.crawl.catalogue import layout
from hypertools.crawl.records import Kind

E = "http://e.example/"
TEN_GB = 10 << 30


def capped(*arguments):
    """The cap stops a runaway; it is far above what these take, and is no benchmark."""
    done = subprocess.run(
        [sys.executable, ROOT / "benchmarks" / "launch.py", *COMMAND, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (40, 40)),
        capture_output=True,
        text=True,
    )
    *messages, cost = done.stderr.splitlines()
    print("wall, CPU, MB:", cost)
    assert float(cost.split()[-1]) < 1000
    return done.returncode, messages


def beside_a_good_page(folder, content, *options):
    source = write_files(
        folder / "m", {"e.example/good.html": "<p>good", "e.example/x.html": content}
    )
    assert capped("ingest", source, "-o", folder / "corpus", *options)[0] == 0
    corpus = Corpus(folder / "corpus")
    assert corpus.pages[E + "good.html"]["text"] == "good"
    return corpus


@pytest.mark.parametrize("parser", ["turbohtml", "bs4"])
def test_a_10_mb_page(tmp_path, parser):
    corpus = beside_a_good_page(
        tmp_path,
        "<p>ten words that fill a line of the long page</p>\n" * 200_000,
        "--parser",
        parser,
    )
    assert len(corpus.pages[E + "x.html"]["text"].split()) == 2_000_000


def test_a_page_of_no_break_spaces(tmp_path):
    corpus = beside_a_good_page(tmp_path, "<p>" + ("\xa0" * 70 + "x\n") * 100_000)
    assert corpus.pages[E + "x.html"]["text"] == " ".join("x" * 100_000)


@pytest.mark.parametrize("parser", ["turbohtml", "bs4"])
def test_50_000_links_in_one_paragraph(tmp_path, parser):
    corpus = beside_a_good_page(
        tmp_path, "".join(f'<a href="{n}">n{n}</a> ' for n in range(50_000)), "--parser", parser
    )
    assert [link["anchor"] for link in corpus.links] == [f"n{n}" for n in range(50_000)]


@pytest.mark.parametrize("parser", ["turbohtml", "bs4"])
@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: b"<p>" + b"x " * (100 << 20), "limit of 32 MB"),
        (lambda: "<div>" * 100_000 + "deep" + "</div>" * 100_000, "nested deeper"),
        (lambda: "<a href=x>y</a>" * 200_001, "more links"),
        (lambda: "<area href=x>" * 200_001, "more links"),
        (lambda: b"\0" + os.urandom(100_000), "binary data"),
    ],
    ids=["200 MB", "nesting", "links", "areas", "binary"],
)
def test_refused_by_name(tmp_path, make, reason, parser):
    [row] = beside_a_good_page(tmp_path, make(), "--parser", parser).skipped
    assert row["origin"].endswith("x.html")
    assert reason in row["reason"]


def bomb(before=b"", after=b""):
    """Ten gigabytes of zeros in ten megabytes, as members that gzip reads as one stream."""
    zeros = isal_zlib.compress(bytes(64 << 20), 3, 31)
    return gzipped([before]) + zeros * (TEN_GB >> 26) + gzipped([after])


def in_a_body():
    packer = isal_zlib.compressobj(3, wbits=31)
    zeros = bytes(64 << 20)
    body = b"".join(packer.compress(zeros) for _ in range(32)) + packer.flush()
    return response(E + "x", body, headers={"Content-Encoding": "gzip"}) + response(E + "good.html")


def in_a_record():
    head = (
        response(E + "x").partition(b"Content-Length")[0] + b"Content-Length: %d\r\n\r\n" % TEN_GB
    )
    return bomb(head, b"\r\n\r\n" + response(E + "good.html"))


def in_a_tar():
    big, good = tarfile.TarInfo("e.example/x.html"), tarfile.TarInfo("e.example/good.html")
    big.size, good.size = TEN_GB, 7
    return bomb(big.tobuf(), good.tobuf() + b"<p>good".ljust(2048, b"\0"))


@pytest.mark.parametrize("make", [in_a_body, in_a_record, in_a_tar])
def test_a_gzip_bomb(tmp_path, make):
    (tmp_path / "crawl").write_bytes(make())
    assert capped("ingest", tmp_path / "crawl", "-o", tmp_path / "corpus")[0] == 0
    corpus = Corpus(tmp_path / "corpus")
    assert (list(corpus.pages), len(corpus.skipped)) == ([E + "good.html"], 1)


CLAUSE = "class(A, x, 0.5) :- page(A)"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: f"{CLAUSE}.\n" * 1_000_000, "limit of 4 MB"),
        (lambda: f"{CLAUSE}.\n" * 20_000, "more clauses than the limit"),
        (lambda: CLAUSE + ", has(A, text, w)" * 100_000 + ".", "more literals than the limit"),
        (lambda: "x(" * 100_000, "nested"),
        (lambda: "% nothing\n" * 1_000_000 + f"{CLAUSE}.", None),
        (
            lambda: (
                f"{CLAUSE}, bayes([A], [p], 0).\n"
                + "".join(f"weight(p, page, text, w{n}, 0.5).\n" for n in range(1_000_000))
            ),
            None,
        ),
        (lambda: CLAUSE + "".join(f", link_to(A, B{n})" for n in range(12)) + ".", None),
    ],
    ids=range(7),
)
def test_huge_rules_files(tmp_path, index, make, message):
    (tmp_path / "m.rules").write_text(HEADER + make())
    status, messages = capped("score", tmp_path / "m.rules", index)
    assert (status, len(messages)) == ((1, 1) if message else (0, 0))
    assert not message or (message in messages[0] and "line " in messages[0])


def test_over_2_gb_of_strings_are_encoded():
    chunk = pa.array(["a" * (1 << 20), "b" * (1 << 20)] * 8)
    codes, values = dictionary_encode(pa.chunked_array([chunk] * 130))
    assert (codes.tolist(), values) == ([0, 1] * 8 * 130, chunk[:2])


def test_the_catalogue_holds_over_2_gb_of_origins(tmp_path, monkeypatch):
    """Many aliases with long origins stand in for ten million pages. They share their memory."""
    read = scratch.files.read_scratch
    write_files(tmp_path, {"c.jsonl": json.dumps({"url": E, "html": "<p>x"})})
    origin = pa.array(["x" * (16 << 20)])

    def with_aliases(path):
        table = read(path)
        if not path.endswith(".entries"):
            return table
        alias = table.set_column(0, "origin", origin)
        kind = pa.array([Kind.ALIAS], pa.int32())
        alias = alias.set_column(alias.column_names.index("kind"), "kind", kind)
        return pa.concat_tables([table, *[alias] * 130])

    monkeypatch.setattr(scratch.files, "read_scratch", with_aliases)
    assert [*ingested(tmp_path, tmp_path / "c.jsonl").pages] == [E]


def test_long_tables_of_the_catalogue_are_written_in_pieces(tmp_path, monkeypatch):
    names = [f"{c}/uni/http:^^e.example^{n}.html" for c in ("course", "staff") for n in range(20)]
    crawl = write_files(tmp_path / "crawl", dict.fromkeys(names, "<p>x"))
    whole = ingested(tmp_path / "whole", crawl)
    monkeypatch.setattr(layout, "_BYTES_AT_ONCE", 200)
    for _ in range(2):
        pieces = ingested(tmp_path / "pieces", crawl)
    assert len(os.listdir(pieces.folder / "skipped")) > 2
    assert sorted(map(str, pieces.skipped)) == sorted(map(str, whole.skipped))
    assert len({(corpus.folder / "labels.csv").read_text() for corpus in (whole, pieces)}) == 1


def test_a_column_that_still_overflows_is_one_line(cli, monkeypatch, index):
    def overflow(_path):
        pa.concat_arrays([pa.array(["x" * (16 << 20)])] * 130)

    monkeypatch.setattr("hypertools.info.info", overflow)
    assert "over 2 GB" in cli("info", index, status=1).err
