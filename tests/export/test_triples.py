"""N-Triples that a strict parser takes."""

import random

import pyarrow as pa
import pyoxigraph
import pytest

from hypertools import api
from hypertools.export import ntriples


def triples(folder, urls, **options):
    table = pa.table({"url": urls, "class": ["[50%]"] * len(urls), "score": [1.0] * len(urls)})
    api.export_ntriples([table], folder / "t.nt", **options)
    return [*pyoxigraph.parse(path=folder / "t.nt")]


@pytest.mark.parametrize(
    ("url", "iri"),
    [
        ("a.example/q?a[]=1", "a.example/q?a%5B%5D=1"),
        ("a.example/100%.html?%4", "a.example/100%25.html?%254"),
        ("a.example/caf%C3%A9", "a.example/caf%C3%A9"),
        ("u@[::1]:81/[a]", "u@[::1]:81/%5Ba%5D"),
        ("a.example//[1]", "a.example//%5B1%5D"),
    ],
)
def test_only_what_must_be_is_escaped(tmp_path, url, iri):
    assert triples(tmp_path, [f"http://{url}"])[0].subject.value == f"http://{iri}"


def test_any_characters_make_a_valid_iri_once(tmp_path, monkeypatch):
    monkeypatch.setattr(ntriples, "_TRIPLES_AT_ONCE", 70)
    chance, signs = random.Random(0), [*map(chr, range(1, 128)), "é", "\ufffe", "%4", "//"]
    urls = [f"http://a.example/{n}/{''.join(chance.choices(signs, k=9))}" for n in range(2000)]
    found = triples(tmp_path, urls * 2)
    assert len({*found}) == len(found) > 1900


@pytest.mark.parametrize("namespace", ["http://t.example/[1]%/", "urn:a#b#", "http://[::1]/é#"])
def test_odd_namespaces(tmp_path, namespace):
    assert triples(tmp_path, ["a.example"], namespace=namespace)


def test_what_makes_no_iri_is_refused(tmp_path):
    with pytest.raises(api.DataError, match="'no url' is not a URL"):
        triples(tmp_path, ["no url"])
    with pytest.raises(api.UsageError, match="not the start of an IRI"):
        triples(tmp_path, ["a.example"], namespace="http://t.example:")
