"""The array code of `ingest` against slow twins, on seeded tag soup and odd links."""

import random
import re

import numpy as np
import pytest
import turbohtml

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.spans import cut
from hypertools.crawl.html import content, markup, read_turbohtml
from hypertools.urls.identity import canonical, page_url, page_urls
from hypertools.urls.resolution import join_links

TEXTS = ["a", "é", "語", " ", "\n ", "\f", "&amp;", "&lt;", ">", '"', "&nbsp;", "&#13;", "&amp;gt;"]
TAGS = [
    *("a", "a", "a", "b", "span", "acronym", "acronyms", "a-b", "a<b", "p", "div", "li", "table"),
    *("td", "h1", "h2", "br", "img", "img", "area", "iframe", "svg", "xmp", "textarea", "noscript"),
    *("script", "template", "title", "select"),
]
NAMES = ["href", "href", "alt", "src", "title", "data-href", '"', "<a", "x'y"]
VALUES = ["x", "y#z", "#top", "", " href=", "q=", "a&amp;b", "<>", '"', "&nbsp;é", "&#13;", "&"]
START, END, EDGE = "\ue000", "\ue001", "\ue002"


def soup(chance):
    def start_tag():
        pairs = (f" {chance.choice(NAMES)}='{chance.choice(VALUES)}'" for _ in range(3))
        return f"<{chance.choice(TAGS)}{''.join([*pairs][: chance.randrange(4)])}>"

    kinds = [
        *[lambda: chance.choice(TEXTS)] * 5,
        *[start_tag] * 4,
        *[lambda: f"</{chance.choice(TAGS)}>"] * 2,
        lambda: chance.choice(["<!-- <a> -->", "<?php <b ?>"]),
    ]
    return "".join(chance.choice(kinds)() for _ in range(chance.randrange(16)))


def walk(node, links):
    """The node's text, with marks at the edges of blocks and around each link."""
    if isinstance(node, turbohtml.Text):
        return node.data
    if not isinstance(node, turbohtml.Element) or node.tag in markup.HIDDEN:
        return ""
    address, name = markup.TEXTLESS_LINKS.get(node.tag, ("href", ""))
    is_link = not node.attr(address, "#").startswith("#")
    if name:
        links += [(node.attr(address), node.attr(name) or "")] * is_link
        return EDGE + f"{START} {END}" * is_link + EDGE
    if node.tag == "a" and is_link:
        image = node.select_one("img[alt]:not(template img)")
        links.append((node.attr("href"), image.attr("alt") if image else ""))
    inside = "".join(walk(child, links) for child in node.children)
    if node.tag == "a" and is_link:
        return START + inside + END
    around = "" if node.tag in markup.INLINE else " " if node.tag in markup.SPACES else EDGE
    return around + inside + around


def plain(marked):
    return " ".join(marked.replace(START, "").replace(END, "").replace(EDGE, " ").split())


def slowly(html):
    found = []
    marked = walk(turbohtml.parse(html).root, found)
    links = []
    for (href, name), span in zip(found, re.finditer(f"{START}([^{START}{END}]*)", marked)):
        stop = max(marked.index(EDGE, span.start()), span.end())
        context = marked[marked.rindex(EDGE, 0, span.start()) : stop]
        # A link inside a link ends the outer one. An `area` may also lend it its name.
        name = name if marked[span.end()] == END and EDGE not in span[1] else None
        links.append((href.partition("#")[0], plain(span[1]), name, plain(context)))
    return plain(marked), links


@pytest.mark.parametrize("seed", range(4))
def test_reading_in_bulk_agrees_with_a_walk_over_the_tree(seed):
    chance, compared = random.Random(seed), 0
    for _ in range(60):
        pages = [soup(chance) for _ in range(chance.choice([1, 40]))]
        table = content.content_table([*map(read_turbohtml.read, pages)]).to_batches()[0]
        page = to_numpy(table["links"].value_parent_indices())
        contexts = iter(content.contexts(table["text"], page, table["links"].values).to_pylist())
        table.validate(full=True)
        for html, row in zip(pages, table.to_pylist()):
            text, links = slowly(html)
            assert row["text"] == text, html
            for link, (href, anchor, name, context) in zip(row["links"], links, strict=True):
                assert (link["href"], next(contexts)) == (href, context), html
                if anchor or name is not None:
                    assert link["anchor"] == (anchor or plain(name)), html
                compared += 1
    assert compared > 50


def test_cutting_overlapping_spans():
    chance = np.random.default_rng(0)
    data = chance.integers(ord("a"), ord("z"), 50, np.uint8)
    for count in (0, 1, 200):
        starts, stops = np.sort(chance.integers(0, 51, (2, count)), 0)
        found = cut(data, starts, stops)
        found.validate(full=True)
        assert found.to_pylist() == [data[a:b].tobytes().decode() for a, b in zip(starts, stops)]


def odd_links(chance):
    pieces = [*"//aB.?:@é0\\- ", "..", "%2e", "%7E", "%", "index.html", "xn--", ":8080", ":80"]
    starts = [
        *("", "", "/", "//", "http://", "http:", "https://a.example/", "http://a.example"),
        *("mailto:", "http://1.2/", "ftp://", "ftp://f.example", "http://index.html", "http://0x"),
        *("../", "../../../", "a/", "/a.a/", "http://B_.example/", "http://0x/", "http://a.1/"),
    ]
    return [
        chance.choice(starts) + "".join(chance.choices(pieces, k=chance.randrange(5)))
        for _ in range(40_000)
    ]


def test_joining_links_in_bulk_agrees_with_the_url_parser():
    chance = random.Random(1)
    bases = [
        *("http://a.example/", "https://u@a.example:8/x/y?q=/z"),
        *("ftp://f.example/d/e", "file://h/d/e"),
        *("http://a.example/d;jsessionid=1/index.html/é e/f;x?utm_a=1", "http://B.example/x/../y"),
    ]
    hrefs = odd_links(chance)
    page = np.array([chance.randrange(len(bases)) for _ in hrefs])
    code, urls = join_links(bases, page, strings(hrefs))
    found = zip(hrefs, page, urls.take(code).to_pylist())
    assert [(h, url) for h, p, url in found if url != (page_url(h, bases[p]) or "")] == []


def test_canonical_forms_do_not_depend_on_their_neighbours():
    urls = [url for url in page_urls(odd_links(random.Random(2))[:1500]) if "://" in url]
    assert canonical(strings(["", *urls])[1:]) == [canonical([url])[0] for url in urls]
    assert canonical(["https://www.a.example/%7Ex/?", "ftp://a.example/", ""]) == [
        b"a.example/~x",
        b"ftp://a.example",
        b"",
    ]
