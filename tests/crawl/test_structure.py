"""What a corpus keeps of the markup: elements, blocks, regions, metadata and the template."""

import random
import warnings

import pyarrow.parquet as pq
import pytest
import turbohtml
from bs4 import BeautifulSoup, NavigableString, Tag

from helpers import ONE, crawled
from hypertools import api
from hypertools.crawl.html import markup
from hypertools.store.index import Index
from hypertools.store.regions import REGION_NAMES
from hypertools.store.web import ALL_FIELDS

ROOT = "http://t.example/"
STORY = "A story that is long enough to be most of what its page has to say, and then some more."


def with_structure(corpus):
    """Each page, with its `elements`, its `links`, and its `blocks` with their text."""
    pages = [page | {"elements": [], "blocks": [], "links": []} for page in corpus.pages.values()]
    for table in ("elements", "blocks"):
        for row in pq.read_table(corpus.folder / table).to_pylist():
            pages[row["page"]][table].append(row | {"region": REGION_NAMES[row["region"]]})
    for link in corpus.links:
        pages[link["source_page"]]["links"].append(link)
    for page in pages:
        stops = [block["start"] for block in page["blocks"][1:]]
        for block, stop in zip(page["blocks"], [*stops, None]):
            block["text"] = page["text"].encode()[block["start"] : stop].decode().strip(" ")
    return {page["url"]: page for page in pages}


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.fixture(params=["turbohtml", "bs4"])
def parser(request):
    return request.param


@pytest.fixture
def read_all(parser, tmp_path):
    return lambda pages: with_structure(crawled(tmp_path, pages, parser=parser))


@pytest.fixture
def read(read_all):
    return lambda html: read_all({ROOT: html})[ROOT]


def test_elements_and_blocks(read):
    page = read(
        "<body class=home><div class='card wide' id=one><h2>Café <b>menu</b></h2>"
        "<p>See <a href=a>this</a> <span>and</span> <span class=price>that</span><br>too</p>"
        "after<img src=i></div><pre><span class=k>if</span> <a href=b>x</a></pre>"
        "<svg><path d=1></path></svg><script>1</script>"
    )
    names = "tag", "classes", "descendants", "first_block", "stop_block"
    assert columns(page["elements"], *names) == [
        ("html", "", 9, 0, 4),
        ("body", "home", 8, 0, 4),
        ("div", "card wide #one", 5, 0, 3),
        ("h2", "", 0, 0, 1),
        ("p", "", 2, 1, 2),
        ("a", "", 0, 2, 2),
        ("span", "price", 0, 2, 2),
        ("img", "", 0, 3, 3),
        ("pre", "", 0, 3, 4),
        ("svg", "", 0, 4, 4),
    ]
    assert columns(page["blocks"], "text", "element", "link_bytes") == [
        ("Café menu", 3, 0),
        ("See this and that too", 4, 4),
        ("after", 2, 0),
        ("if x", 8, 1),
    ]


@pytest.mark.parametrize("between", ["", " ", "<!-- -->", "<b></b>"])
def test_an_inline_element_does_not_hold_the_block_that_it_starts(read, between):
    link = read(f"<div><p>one</p>{between}<a href=a>two</a> three</div>")["elements"][-1]
    assert link["first_block"] == link["stop_block"]


@pytest.mark.parametrize(
    ("html", "region"),
    [
        ("<p>words</p>", "main"),
        ("<header>words</header>", "header"),
        ("<article><header>words</header></article>", "main"),
        ("<div role=Navigation>words</div>", "menu"),
        ("<ul class=top-menu><li>words</ul>", "menu"),
        ("<div class=menus>words</div>", "main"),
        ("<div id=sidebar><p>words</p></div>", "aside"),
        ("<footer><nav>words</nav></footer>", "footer"),
        ("<div class=cookieBanner>words</div>", "dialog"),
        ("<div class=header><h1>words</h1></div>", "main"),
        ("<form><label>words</label></form>", "extra"),
        ("<div class=comments>words</div>", "extra"),
    ],
)
def test_regions(read, html, region):
    page = read(f"{html}<p>{STORY}</p>")
    assert columns(page["blocks"], "text", "region") == [("words", region), (STORY, "main")]
    assert page["main_text"] == (f"words\n{STORY}" if region == "main" else STORY)
    assert page["text"] == f"words {STORY}"


def test_markup_is_not_believed_against_most_of_the_text(read):
    assert read(f"<div class=has-sidebar>{STORY}</div><p>end")["main_text"] == f"{STORY}\nend"
    assert read(f"<header>{STORY}</header><p>end")["main_text"] == f"{STORY}\nend"
    assert read(f"<header>{STORY}</header><h1>end")["main_text"] == "end"
    assert read(f"<main>start</main><p>{STORY}")["main_text"] == f"start\n{STORY}"
    blocks = read(f"<main>{STORY}</main><p>end")["blocks"]
    assert columns(blocks, "region") == [("main",), ("outside",)]


def test_a_list_of_links_is_main_text_only_where_there_is_little_else(read):
    items = "<ul>" + "".join(f"<li><a href={n}>item {n}</a>" for n in range(3)) + "</ul>"
    page = read(f"<p>{STORY}</p>{items}")
    assert (page["main_text"], columns(page["links"], "region")) == (STORY, [("links",)] * 3)
    assert read(f"<p>All</p>{items}")["main_text"] == "All\nitem 0\nitem 1\nitem 2"


def test_main_text_has_a_long_passage_once(read):
    assert read(f"<p>{STORY}<p>Yes<p>{STORY}<p>Yes")["main_text"] == f"{STORY}\nYes\nYes"


@pytest.mark.parametrize(
    ("html", "language"),
    [
        ("<html lang=' pt_BR'>", "pt-br"),
        ("<html xml:lang=de>", "de"),
        ("<meta http-equiv=Content-Language content='fr, en'>", "fr"),
        ("<html lang=nl><meta http-equiv=content-language content=fr>", "nl"),
        ("<p lang=en>", ""),
    ],
)
def test_language(read, html, language):
    assert read(f"{html}<p>text")["language"] == language


def test_metadata(read):
    page = read(
        "<meta name=Description content=' A lamp '><meta property=og:type content=product>"
        "<meta property=og:type content=product><meta charset=utf-8>"
        '<script type=application/ld+json>{"@type": ["Product", "Thing"], broken</script>'
        '<script>x = {"@type": "Code"}</script>'
        "<div itemtype=https://schema.org/Offer><b itemprop=price>1</b><i itemprop=price>2</i>"
        "<pre><span itemprop=sku>3</span></pre><template><i itemprop=unseen></i></template></div>"
    )
    assert columns(page["metadata"], "name", "value") == [
        ("description", "A lamp"),
        ("og:type", "product"),
        ("@type", "Product"),
        ("@type", "Thing"),
        ("itemtype", "https://schema.org/Offer"),
        ("itemprop", "price"),
        ("itemprop", "sku"),
    ]


def test_the_regions_lists_and_blocks_of_links(read):
    page = read(
        "<nav><a href=a><img alt=Home></a><ul><li><a href=b>b</a><li><a href=c>c</a></ul></nav>"
        f"<p>{STORY} <a href=d>d</a></p><p><a href=e>e</a></p><p><a href=f><img></a></p>"
        "<ul><li><a href=g>g</a></ul><pre>x <a href=h>h</a></pre>"
    )
    assert columns(page["links"], "anchor", "region", "list", "block") == [
        ("Home", "menu", 0, 0),
        ("b", "menu", 1, 0),
        ("c", "menu", 1, 1),
        ("d", "main", 2, 2),
        ("e", "main", 2, 3),
        ("", "main", 2, None),
        ("g", "main", 3, 4),
        ("h", "main", 4, 5),
    ]


def shop(pages, host="t.example"):
    """Every page has the menu and the slogan, and every other one the offer."""
    return {
        f"http://{host}/{n:03}": "<nav><a href=/000>Home</a></nav><p>Slogan</p><article>"
        f"<h1>Lamp {n}</h1><p>{STORY} {n}</p>{'<p>Offer</p>' * (n % 2)}<p>Buy</p></article>"
        for n in range(pages)
    }


def test_the_template_is_what_a_site_repeats_outside_its_content(read_all):
    pages = read_all(shop(10) | shop(2, "small.example"))
    page = pages[f"{ROOT}001"]
    assert columns(page["blocks"], "text", "region", "template") == [
        ("Home", "menu", True),
        ("Slogan", "shared", True),
        ("Lamp 1", "main", False),
        (f"{STORY} 1", "main", False),
        ("Offer", "shared", False),
        ("Buy", "shared", False),
    ]
    assert page["main_text"] == f"Lamp 1\n{STORY} 1"
    assert columns(page["links"], "region", "template") == [("menu", True)]
    assert not any(block["template"] for block in pages["http://small.example/001"]["blocks"])


def test_a_page_with_nothing_of_its_own_keeps_what_it_shares(read_all):
    page = read_all({f"{ROOT}{n}": f"<nav>Home</nav><p>{STORY}" for n in range(5)})[f"{ROOT}0"]
    assert (page["main_text"], columns(page["blocks"], "template")) == (STORY, [(True,), (False,)])


def test_the_same_text_in_another_place_is_not_shared(read_all):
    page = read_all(shop(10) | {ROOT: "<h1>Slogan</h1><p>About"})[ROOT]
    assert page["main_text"] == "Slogan\nAbout"


def symbols_and_paths(index):
    found = Index(index).load(fields=ALL_FIELDS).markup
    symbols = {
        (kind, page, own.terms[term].as_py()): amount
        for kind, own in found.symbols.items()
        for (page, term), amount in own.amounts.todok().items()
    }
    return symbols, found.paths.to_arrow().to_pylist()


def test_the_template_does_not_depend_on_how_a_site_is_cut_into_parts(tmp_path, monkeypatch):
    # Whether the notice is shared hangs on exactly which pages are sampled.
    chance = random.Random(0)
    pages = {
        url: html + "".join(f"<p>Notice {n}</p>" for n in range(20) if chance.random() < 0.3)
        for url, html in (shop(450) | shop(20, "u.example")).items()
    }
    found, parts = [], []
    for size in (1 << 30, 20_000):
        monkeypatch.setattr("hypertools.crawl.catalogue.layout._PART_BYTES", (size, size))
        (folder := tmp_path / str(size)).mkdir()
        structure = with_structure(crawled(folder, pages))
        api.preprocess(folder / "corpus", folder / "index", workers=ONE)
        found.append((structure, symbols_and_paths(folder / "index")))
        parts.append(len(Index(folder / "index").manifest["parts"]))
    assert parts[0] == 1 < 10 < parts[1]
    assert found[0] == found[1]


TAGS = [
    *("div", "div", "p", "ul", "li", "h1", "a", "a", "span", "span", "b", "time", "code", "pre"),
    *("br", "img", "svg", "select", "table", "td", "script", "template", "iframe", "x-y", "link"),
]
ATTRIBUTES = ["", "", " class=a", " class='b c'", " class=''", " id=i", " class=a id=j", " href=h"]
TEXTS = ["a", "bc ", " é", "語", " ", "\n", "&nbsp;", "<!-- -->"]


def soup(chance):
    kinds = [
        *[lambda: chance.choice(TEXTS)] * 4,
        *[lambda: f"<{chance.choice(TAGS)}{chance.choice(ATTRIBUTES)}>"] * 4,
        *[lambda: f"</{chance.choice(TAGS)}>"] * 3,
    ]
    return "<body>" + "".join(chance.choice(kinds)() for _ in range(chance.randrange(40)))


def plain_tree(node):
    """A text, or a tag with its attributes and children, or None."""
    if isinstance(node, turbohtml.Element):
        return node.tag, {name: node.attr(name) for name in node.attrs}, [*map(plain_tree, node)]
    if isinstance(node, Tag):
        return node.name, node.attrs, [*map(plain_tree, node.contents)]
    if isinstance(node, turbohtml.Text):
        return node.data
    return str(node) if type(node) is NavigableString else None


def parsed(html, parser):
    if parser == "turbohtml":
        return plain_tree(turbohtml.parse(html).root)
    with warnings.catch_warnings(action="ignore"):
        options = {"multi_valued_attributes": None, "string_containers": {}}
        return plain_tree(BeautifulSoup(html, "lxml", **options).html)


def slowly(root):
    """The elements as (tag, classes, descendants, blocks), and the blocks as (text, element)."""
    elements, stretches = [], []  # a stretch lies between two edges, and may have no text

    def walk(node, holder, is_buried):
        if isinstance(node, str):
            stretches[-1][0] += node
        if not isinstance(node, tuple) or node[0] in markup.HIDDEN:
            return
        tag, given, children = node
        is_block = tag not in (*markup.INLINE, *markup.SPACES)
        is_styling = tag in markup.INLINE and tag not in ("a", "time", "code")
        is_styling &= not (tag == "span" and "class" in given)
        is_kept = not (is_buried or is_styling or tag in ("head", "br", "meta", "link"))
        number, first = len(elements), len(stretches)
        elements.extend([None] * is_kept)
        inner = number if is_kept and is_block else holder
        stretches.extend([["", inner]] * is_block)
        stretches[-1][0] += " " * (tag in markup.SPACES)
        for child in [] if tag in markup.TEXTLESS_LINKS else children:
            walk(child, inner, is_buried or tag in ("head", "svg", "pre", "code", "select"))
        if is_kept:
            classes = given.get("class", "") + (f" #{given['id']}" if "id" in given else "")
            elements[number] = tag, classes.strip(), len(elements) - number - 1, stretches[first:]
        stretches.extend([["", holder]] * is_block)

    def blocks(some):
        return [(" ".join(text.split()), holder) for text, holder in some if text.split()]

    walk(root, -1, False)
    return [(*element[:3], blocks(element[3])) for element in elements], blocks(stretches)


def test_elements_and_blocks_agree_with_a_walk_over_the_tree(read_all, parser):
    chance = random.Random(0)
    written = {f"{ROOT}{n}": soup(chance) for n in range(1_500)}
    pages = read_all(written)
    assert len(pages) == len(written)
    for url, page in pages.items():
        elements, blocks = slowly(parsed(written[url], parser))
        assert columns(page["blocks"], "text", "element") == blocks, written[url]
        names = "tag", "classes", "descendants", "first_block", "stop_block"
        found = [(*row[:3], blocks[row[3] : row[4]]) for row in columns(page["elements"], *names)]
        # Whether an inline element holds the block in which it ends is left open.
        for own, wanted in zip(found, elements, strict=True):
            compared = 3 if own[0] in markup.INLINE else 4
            assert own[:compared] == wanted[:compared], written[url]
