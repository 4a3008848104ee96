"""From stored bytes to text: zstd, and encodings that no page names."""

import pytest

from helpers import ingested, response, write_files
from hypertools import api
from hypertools.crawl.sources.decompression import CORRUPT, CUT_SHORT, zstd

RECORDS = [response(f"http://e.example/{n}", f"<p>page {n} " * 40) for n in range(200)]


def skippable(kind, content):
    return bytes([kind, 0x2A, 0x4D, 0x18]) + len(content).to_bytes(4, "little") + content


def warc_zst(form):
    if form == "whole":
        return zstd.compress(b"".join(RECORDS))
    if form == "by record":
        return b"".join(skippable(0x50, b"size") + zstd.compress(record) for record in RECORDS)
    dictionary = zstd.train_dict(RECORDS, 2000)
    content = dictionary.dict_content
    head = skippable(0x5D, zstd.compress(content) if form == "packed dictionary" else content)
    frames = [zstd.compress(record, zstd_dict=dictionary) for record in RECORDS]
    return b"".join([head, *frames, skippable(0x5E, b"a table for seeking")])


def read(folder, data):
    return ingested(folder, write_files(folder / "crawl", {"a.warc.zst": data}))


@pytest.mark.parametrize("form", ["whole", "by record", "dictionary", "packed dictionary"])
def test_warc_zst(tmp_path, form):
    corpus = read(tmp_path, warc_zst(form))
    assert (len(corpus.pages), corpus.reasons) == (len(RECORDS), [])


def test_damaged_zstd_gives_its_intact_records(tmp_path):
    data = warc_zst("dictionary")
    corpus = read(tmp_path, data[:-40])
    assert (len(corpus.pages), corpus.reasons) == (len(RECORDS) - 1, [CUT_SHORT])
    frames = [zstd.compress(record) for record in RECORDS]
    frames[100] = frames[100][:4] + b"\xff" * 30
    corpus = read(tmp_path, b"".join(frames))
    assert (len(corpus.pages), corpus.reasons) == (len(RECORDS) - 1, [CORRUPT])
    with pytest.raises(api.DataError, match="zstd dictionary is cut short"):
        read(tmp_path, data[:30])


@pytest.mark.parametrize(
    ("host", "text", "encoding"), [("a.jp", "研究室", "euc_jp"), ("a.lt", "Pradžia ąčę", "cp1257")]
)
def test_the_domain_guides_the_guess_of_an_encoding(tmp_path, host, text, encoding):
    body = b"<p>" + text.encode(encoding)
    files = {"a.warc": response(f"http://{host}/", body), "plain/index.html": body}
    write_files(tmp_path, files | {f"old.crawl/{host}_8080/v1.beta/index.html": body})
    for source, options in [("a.warc", {}), ("old.crawl", {}), ("plain", {"base_url": host})]:
        corpus = ingested(tmp_path, tmp_path / source, **options)
        assert [page["text"] for page in corpus.pages.values()] == [text]
