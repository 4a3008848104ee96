"""Large and hostile input, under a cap on CPU time and a check of peak memory."""

import os
import resource
import subprocess
import sys
import tarfile

import pytest
from isal import isal_zlib

from helpers import COMMAND, HEADER, ROOT, Corpus, gzipped, response, write_files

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
                f"{CLAUSE}.\n"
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
