"""Which URLs are the same page."""

import random
import re
from urllib.parse import quote

import pytest

from hypertools.arrays.arrow import strings
from hypertools.urls import wildcards
from hypertools.urls.addresses import match_patterns
from hypertools.urls.identity import page_keys, page_url, typed_url

SEGMENTS = ["a", "B", "~ann", "café", "x y", "c++", "a.html", "genindex.html", "1;2", "q@r"]


def key(text):
    return page_keys([typed_url(text)])[0]


def random_page(chance):
    query = chance.choice(["", "", "p=1", "p=2", "q=a/b&r=é"])
    return (
        chance.choice(["a.example", "b.example", "a.example:81"]),
        tuple(chance.choices(SEGMENTS, k=chance.randrange(3))),
        query,
    )


def spelled(page, chance):
    host, segments, query = page
    escape = chance.choice(
        [str, quote, lambda text: "".join(f"%{byte:02x}" for byte in text.encode())]
    )
    path = "".join(
        f"/{chance.choice(['', './', 'z/../'])}{escape(segment)}" for segment in segments
    )
    return (
        chance.choice(["http://", "https://", "HTTP://", ""])
        + chance.choice(["", "www."])
        + chance.choice([host, host.upper()])
        + path
        + chance.choice(["", "/", "/index.html"])
        + (
            f"?{chance.choice([query, quote(query, safe='=&')])}"
            if query
            else chance.choice(["", "?"])
        )
        + chance.choice(["", "#part"])
    )


def test_spellings_share_a_key_exactly_when_they_are_one_page():
    chance, page_of = random.Random(0), {}
    for _ in range(5000):
        page = random_page(chance)
        one, other = spelled(page, chance), spelled(page, chance)
        first, second = page_keys([typed_url(one), typed_url(other)])
        assert first == second, (one, other)
        assert page_of.setdefault(first, page) == page


def test_normalising_twice_changes_nothing():
    chance = random.Random(1)
    for _ in range(2000):
        url = typed_url(spelled(random_page(chance), chance))
        assert page_url(url) == url
        assert "#" not in url


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a%2Fb", "/a/b"),
        ("/a%3Fb", "/a?b"),
        ("/?a=1%26b", "/?a=1&b"),
        ("/?a+b", "/?a%2Bb"),
        ("/A", "/a"),
        ("/a.html", "/a"),
        ("/%2541", "/%41"),
    ],
)
def test_different_pages(one, other):
    assert key(f"e.example{one}") != key(f"e.example{other}")


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        ("/a?utm_source=x&UTM_Medium=y", "/a"),
        ("/a?id=1&gclid=x&b=2&amp;fbclid=3#top", "/a?id=1&b=2"),
        ("/index.html?srsltid=AfmB", "/"),
        ("/index.html;jsessionid=1A2B.node1?id=1", "/?id=1"),
        ("/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/a.aspx"),
        ("/a?PHPSESSID=x&sessionid=abc123&sid=" + "0f" * 16, "/a"),
        ("/a?sid=12&session_id=345&session=keynote&s=lamp&ref=main&utm=1&my_gclid=2", None),
        ("/a;b=1/(c)?&x", None),
    ],
)
def test_tracking_and_sessions_are_dropped(given, plain):
    assert page_url(given, "http://e.example/") == "http://e.example" + (plain or given)


@pytest.mark.parametrize("pattern", ["*caf%E9*", "a.example/caf%e9/*", "*?a\\b c*"])
def test_patterns_with_odd_escapes_or_a_backslash(pattern):
    urls = strings(["http://a.example/caf%E8/1", "http://a.example/caf%E9/1?a\\b+c"])
    assert match_patterns(urls, [pattern])[0].tolist() == [1]


@pytest.mark.parametrize("seed", range(20))
def test_many_patterns_agree_with_a_plain_twin(monkeypatch, seed):
    monkeypatch.setattr(wildcards, "_WORTH_A_SEARCH", 0)
    monkeypatch.setattr(wildcards, "_BYTES_AT_ONCE", 200)
    chance = random.Random(seed)
    texts = ["".join(chance.choices("aab/é\\\0", k=chance.randrange(30))) for _ in range(seed * 5)]
    patterns = [
        "".join(chance.choices([letter, "*", ""], [12, 2, 0.2])[0] for letter in text)
        for text in texts
    ]
    patterns += ["*", "**", "", "a*", "*a", "*nowhere to be found*"]
    for pattern, rows in zip(patterns, wildcards.matching(strings(texts), patterns), strict=True):
        twin = re.compile(".*".join(map(re.escape, pattern.split("*"))))
        assert sorted(rows) == [n for n, text in enumerate(texts) if twin.fullmatch(text)]


@pytest.mark.parametrize("pattern", ["*/d/p{}.*", "s.example/*/p{}.html", "*p{}.html", "*d*p{}.*"])
def test_a_pattern_is_tried_on_few_pages(monkeypatch, pattern):
    tried, like = [], wildcards._like
    monkeypatch.setattr(wildcards, "_like", lambda t, p: tried.append(len(t)) or like(t, p))
    urls = strings([f"http://s.example/d/p{n}.html" for n in range(5000)])
    found = match_patterns(urls, [pattern.format(n) for n in range(500)])
    assert [pages.tolist() for pages in found] == [[n] for n in range(500)]
    assert sum(tried) < 10 * 500
