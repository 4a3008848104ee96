"""Small crawls, indexes and command runs for the tests."""

import csv
import gzip
import io
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hypertools import api
from hypertools.features.views import VIEWS
from hypertools.rules.clauses import Bayes, Differ, Has, LinkTo, Page
from hypertools.store.index import Index

ROOT = Path(__file__).resolve().parent.parent
MUSEUMS = ROOT / "examples" / "museums"
TODAY = ROOT / "examples" / "today"
LABELS = MUSEUMS / "labels.csv"
RELATIONS = MUSEUMS / "relations.csv"
NEW_SITE = "windmill.example"
COMMAND = [sys.executable, "-m", "hypertools"]
ONE = api.Workers(1)
HEADER = "format_version(1).\nsetting(method, foil).\n"
WORDS = ("red", "green", "blue", "black", "white")
_QUERIES = {
    "class": "distinct(A-C, class(A, C, _)), format('~w\\t~w~n', [A, C])",
    "prediction": "class(A, C, _), \\+ no_text(A), format('~w\\t~w~n', [A, C])",
    "relation": "distinct(A-B-R, relation(A, B, R, _)), format('~w\\t~w\\t~w~n', [A, B, R])",
}


def needs(program):
    """In CI a missing program is a failure, so that the test cannot quietly stop running."""
    absent = not shutil.which(program) and not os.environ.get("CI")
    return pytest.mark.skipif(absent, reason=f"{program} is not installed")


def shell(script, folder, stdin=None, **variables):
    """Run a script with this environment's programs first on the path."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        stdin=stdin,
        env={**os.environ, "PATH": path, "MAKEFLAGS": "", **variables},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def contents(folder):
    return {
        str(p.relative_to(folder)): p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()
    }


def rows_of(text, separator="\t"):
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))


class Corpus:
    """A corpus as any Parquet reader sees it."""

    def __init__(self, folder):
        self.folder = folder
        self.pages = {row["url"]: row for row in pq.read_table(folder / "pages").to_pylist()}
        self.links = pq.read_table(folder / "links").to_pylist()
        self.skipped = pq.read_table(folder / "skipped").to_pylist()
        self.reasons = sorted(row["reason"] for row in self.skipped)
        pairs = {(link["source"], link["target"]) for link in self.links}
        self.graph = {(a, b) for a, b in pairs if a != b and b in self.pages}


def ingested(folder, *sources, **options):
    summary = api.ingest(sources, folder / "corpus", api.IngestOptions(**options), ONE)
    corpus = Corpus(folder / "corpus")
    assert (summary.pages, sum(summary.skipped.values())) == (
        len(corpus.pages),
        len(corpus.skipped),
    )
    return corpus


def crawled(folder, pages, **options):
    """The corpus of `{url: html}`."""
    pq.write_table(pa.table({"url": [*pages], "html": [*pages.values()]}), folder / "rows.parquet")
    return ingested(folder, folder / "rows.parquet", **options)


def warc_record(kind, url, block, date="2024-01-01T00:00:00Z", **fields):
    lines = [f"WARC-{name.replace('_', '-')}: {value}" for name, value in fields.items()]
    head = [
        "WARC/1.1",
        f"WARC-Type: {kind}",
        f"WARC-Target-URI: {url}",
        f"WARC-Date: {date}",
        *lines,
    ]
    return (
        "\r\n".join([*head, f"Content-Length: {len(block)}", "", ""]).encode() + block + b"\r\n\r\n"
    )


def response(url, body=b"<p>page", status=200, headers=(), kind="response", **fields):
    headers = {"Content-Type": "text/html", **dict(headers)}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    body = body.encode() if isinstance(body, str) else body
    return warc_record(kind, url, f"HTTP/1.1 {status} X\r\n{head}\r\n".encode() + body, **fields)


def gzipped(records):
    return b"".join(gzip.compress(record, mtime=0) for record in records)


def index_of(folder, pages, **options):
    """An index of `{url: html}`."""
    folder.mkdir(exist_ok=True)
    pq.write_table(pa.table({"url": [*pages], "html": [*pages.values()]}), folder / "pages.parquet")
    api.ingest([folder / "pages.parquet"], folder / "corpus", workers=ONE)
    api.preprocess(folder / "corpus", folder / "index", workers=ONE, **options)
    return folder / "index"


def site(words, links=(), host="t.example"):
    """`{url: html}` for pages named by the keys of `words`, with links such as "ab" from a to b."""
    return {
        f"http://{host}/{name}": f"<p>{text}</p>"
        + "".join(f'<a href="/{b}"></a>' for a, b in links if a == name)
        for name, text in words.items()
    }


def labels_of(host="t.example", **pages_by_class):
    rows = [
        (f"http://{host}/{page}", name) for name, pages in pages_by_class.items() for page in pages
    ]
    return pa.table(dict(zip(("url", "label"), zip(*rows))))


def random_web(folder, seed, size=9):
    """Two small sites with random words, links and anchors, and the same as plain sets."""
    chance = random.Random(seed)
    density = chance.choice([0.1, 0.25, 0.5])
    urls = [f"http://{host}.example/{n}" for host in "ab" for n in range(size)]
    words = [{word for word in WORDS if chance.random() < 0.5} for _ in urls]
    links = [
        (a, b, chance.choice(WORDS))
        for a in range(len(urls))
        for b in range(len(urls))
        for _ in range(2)
        if a != b and chance.random() < density / 2
    ]
    pages = {
        url: f"<p>{' '.join(sorted(words[n]))}"
        + "".join(f'<p><a href="{urls[b]}"><img alt="{w}"></a>' for a, b, w in links if a == n)
        for n, url in enumerate(urls)
    }
    inside = [link for link in links if link[0] // size == link[1] // size]
    return Index(index_of(folder, pages)).load(), words, inside


def predicted(table):
    return {(row["url"], row["class"]) for row in table.to_pylist() if row["predicted"]}


def fired(table):
    """The pages and classes for which a clause holds, whether or not it is sure enough."""
    return {(row["url"], row["class"]) for row in table.to_pylist() if row["rule"]}


def prolog(rules, index, folder, kind="class", **export):
    api.export_prolog(index, folder / "facts.pl", **export)
    goal = "set_stream(user_output, encoding(utf8)),"
    goal += f"load_files(['{folder}/facts.pl', '{rules}']), ({_QUERIES[kind]}, fail ; true)"
    done = subprocess.run(
        ["swipl", "-q", "-g", goal, "-t", "halt"], capture_output=True, encoding="utf-8", check=True
    )
    assert done.stderr == ""
    return {tuple(line.split("\t")) for line in done.stdout.splitlines()}


def terms(web, view, page):
    found = VIEWS[view].source.features(web)
    row = found.matrix.toarray()[page]
    return dict(zip(found.terms(np.flatnonzero(row)).to_pylist(), row[row != 0]))


def topical(folder, cells, noise=30):
    """An index whose classes have their own words, and the labels of each site.

    A cell is a site, a class, its words, and a number of pages.
    """
    chance, pages, labels = random.Random(1), {}, {}
    for host, name, own, count in cells:
        for _ in range(count):
            words = [f"w{letters(int(5000 ** chance.random()))}x" for _ in range(noise)]
            words += chance.sample(own.split(), min(4, len(own.split())))
            url = f"http://{host}.example/{chance.randrange(10**8, 10**9)}"
            pages[url] = "<p>" + " ".join(chance.sample(words, len(words)))
            labels.setdefault(host, []).append({"url": url, "label": name})
    return index_of(folder, pages), {h: pa.Table.from_pylist(rows) for h, rows in labels.items()}


def letters(number):
    return "".join("bcdfghjklm"[int(digit)] for digit in str(number))


def random_body(chance, extras=True):
    body, pages = [Page("A")], ["A"]
    for step in range(chance.randint(1, 6)):
        one, kind, negated = chance.choice(pages), chance.random(), chance.random() < 0.3
        others = [page for page in pages if page != one]
        if kind < 0.4 and len(pages) < 4:
            pages.append("ABCD"[len(pages)])
            link = f"L{step}" if extras and chance.random() < 0.3 else None
            body.append(LinkTo(*chance.sample([one, pages[-1]], 2), link))
            body += [Has(link, "anchor", chance.choice(WORDS), negated)] * bool(link)
        elif kind < 0.6 and others:
            body.append(LinkTo(one, chance.choice(others), negated=negated))
        elif kind < 0.65:
            body.append(LinkTo(*chance.sample([one, "_"], 2), negated=True))
        elif kind < 0.8 and others and extras:
            some = (one, *chance.sample(others, chance.randint(1, len(others))))
            body.append(
                chance.choice([Differ(*some[:2]), Bayes(some, ("p",) * len(some), 0.5, negated)])
            )
        else:
            body.append(Has(one, "text", chance.choice(WORDS), negated))
    return tuple(body)
