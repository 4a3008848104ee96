"""Words, stems and the index."""

import random

import pytest
import snowballstemmer

from helpers import index_of, site
from hypertools import api
from hypertools.arrays.arrow import strings
from hypertools.features.stem_counts import content_counts
from hypertools.store.index import Index
from hypertools.text.tokens import WORD, normalise, tokenise
from hypertools.text.words import describe_words


def words(*texts):
    tokens, written = tokenise(strings(texts))
    return [written.take(tokens.row(n)).to_pylist() for n in range(len(texts))]


def content(index):
    web = Index(index).load()
    return set(web.vocabulary.stems.take(content_counts(web, "text").indices).to_pylist())


def test_words_in_any_script():
    assert words(
        "Ann's CS415, v. 3.11!", "", "naïve cafe\u0301 co\xadop ﬁne", "हिन्दी भाषा", "東京タ x"
    ) == [
        ["Ann", "s", "CS415", "v", "3.11"],
        [],
        ["naïve", "café", "coop", "fine"],
        ["हिन्दी", "भाषा"],
        ["東", "京", "タ", "x"],
    ]


def test_the_fast_tokeniser_agrees_with_one_regular_expression():
    chance = random.Random(0)
    texts = ["".join(chance.choices("ab1. ,é-_Я東²", k=chance.randrange(20))) for _ in range(3000)]
    assert words(*texts) == [WORD.findall(normalise(text)) for text in texts]


def test_stems_shapes_and_stop_words():
    table = describe_words(
        strings(["Running", "the", "CS415", "1997", "3.11", "Éa"]), "english", ["the"]
    )
    assert [tuple(row.values())[1:] for row in table.to_pylist()] == [
        ("run", "Aa", False),
        ("the", "a", True),
        ("cs415", "AA000", False),
        ("0000", "0000", True),
        ("0.00", "0.00", True),
        ("éa", "Aa", False),
    ]


@pytest.mark.parametrize("language", snowballstemmer.algorithms())
def test_each_language_gets_its_own_stemmer(language):
    words = ["Houses", "домами", "Häusern", "maisons", "taloissa", "evlerden", "casas", "huizen"]
    stems = describe_words(strings(words), language, [])["stem"].to_pylist()
    assert stems == snowballstemmer.stemmer(language).stemWords([word.lower() for word in words])


def test_language_and_stop_words(tmp_path):
    pages = site({"a": "Die Häuser und die Katzen"})
    assert content(index_of(tmp_path, pages, language="German")) == {"haus", "katz"}
    (tmp_path / "stop").write_text("KATZEN # cats\r\nund\n", "utf-16")
    assert content(index_of(tmp_path, pages, language="german", stop_words=tmp_path / "stop")) == {
        "die",
        "haus",
    }


def test_a_model_refuses_an_index_that_was_stemmed_differently(demo, tmp_path):
    with pytest.raises(api.DataError, match=r"language english.*german"):
        api.score(demo / "weighted.rules", index_of(tmp_path, site({"a": "x"}), language="german"))


def test_links_between_sites_are_left_out_and_counted(tmp_path, caplog):
    pages = {
        "http://a.example/": '<a href="//b.example/">.</a><a href=x>.</a>',
        "http://a.example/x": "x",
        "http://b.example/": "y",
    }
    index = index_of(tmp_path, pages)
    assert (api.info(index)["links"], api.info(index)["crossing_links"]) == (1, 1)
    assert Index(index).load().graph.end.tolist() == [1]
    assert "--site-by" in caplog.text


def test_a_site_is_the_same_however_it_is_stored_or_loaded(generated, tmp_path, monkeypatch):
    monkeypatch.setattr("hypertools.crawl.catalogue.layout._PART_BYTES", (300_000, 300_000))
    api.ingest([generated / "crawl.warc.gz"], tmp_path / "corpus")
    api.preprocess(tmp_path / "corpus", tmp_path / "index")
    assert len(Index(tmp_path / "index").manifest["parts"]) > 30
    only = api.Sites(["site3.example", "site7.example"])
    scores = [
        api.score(generated / "model.rules", folder / "index", sites=only)
        for folder in (generated, tmp_path)
    ]
    assert scores[0].equals(scores[1])
