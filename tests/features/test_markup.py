"""What is read from the markup of pages that are small enough to count by hand."""

import numpy as np
import pytest

from helpers import HEADER, index_of, terms
from hypertools import api
from hypertools.features.layout_measures import LAYOUT, SHARES
from hypertools.features.site_measures import HIERARCHY
from hypertools.features.views import VIEWS
from hypertools.rules.file.prolog import atom
from hypertools.rules.wording import weight_in_words
from hypertools.store.index import Index
from hypertools.store.web import ALL_FIELDS

PASSAGE = " ".join(["word"] * 20)
# Every page has these, and nothing in them may be counted.
AROUND = (
    "<header class=top><nav><ul><li><a href=/>Home</a><li><a href=/x>Sale $5</a></nav></header>"
    "<main>{}</main><footer><p>1 May 2024<form><button>Join</button></form><img src=a></footer>"
)
CARD = "<li class=productCard><img src=a><h3><a href=/{0}>Item {0}</a></h3><p>${0}.50"
PAGES = {
    "cards": f"<h1>Our range</h1><ul>{''.join(map(CARD.format, (1, 22, 3)))}"
    "<li class=productCard><a href=/4>More</a><li class=productCard>Soon</ul>",
    "essay": f"<article id=post-12><h1>On words</h1><time>3 March 2021</time><p>{PASSAGE}"
    f"<blockquote>{PASSAGE} and more</blockquote><p>Short one</article>",
    "manual": "<dl><dt>cat<dd>Joins <code>files</code><dt>ls<dd>Lists</dl><pre>ls</pre>"
    "<table><tr><td>one<tr><td>two<tr><td>three</table><form><button>Add to Cart</button></form>",
    "shapes": "<p>A drawing<svg><clipPath/><foreignObject><p>in it</p></foreignObject></svg>",
}
HEADS = {
    "essay": "<meta property=og:type content=Article><meta name=twitter:card content=summary>"
    '<script type=application/ld+json>{"@graph": [{"@type": "BlogPosting"}]}</script>',
    "manual": "<body itemscope itemtype='https://schema.org/TechArticle'><i itemprop=author></i>",
}
SYMBOLS = ("tag_pairs", "text_tags", "classes", "declared_types", "short_texts")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Each page is a site of its own, so that only its landmarks tell what is content."""
    pages = {
        f"http://{name}.example/a": HEADS.get(name, "") + AROUND.format(html)
        for name, html in PAGES.items()
    }
    return index_of(tmp_path_factory.mktemp("markup"), pages)


@pytest.fixture(scope="module")
def web(made):
    return Index(made).load(fields=ALL_FIELDS)


def measured(web, measures, page):
    """Those that are not 0."""
    return {m.name: value for m in measures if (value := m.values(web)[page])}


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            "cards",
            "words 13 blocks 9 words_in_the_longest_passage 2 linked_headings 3 like_items 5"
            " like_items_with_links 4 like_items_with_pictures 3 paragraphs 3 list_items 5"
            " images 3 links 4 headings 4 prices 3",
        ),
        (
            "essay",
            "words 49 blocks 5 passages 2 words_in_the_longest_passage 22"
            " paragraphs 2 times 1 articles 1 quotations 1 headings 1 dates 1",
        ),
        (
            "manual",
            "words 12 blocks 9 words_in_the_longest_passage 3 like_items 3 code_blocks 1"
            " code_words 1 table_rows 3 forms 1 buttons 1 definitions 2",
        ),
    ],
)
def test_the_layout_of_the_content(web, page, expected):
    words, found = expected.split(), measured(web, LAYOUT, [*PAGES].index(page))
    # Any element alone is a row of one.
    found = {name: n for name, n in found.items() if n > 1 or not name.startswith("like_items")}
    assert found == dict(zip(words[::2], map(int, words[1::2])))


def test_the_shares_of_the_text(tmp_path):
    """Of bytes: a passage of 599, a link of 200 and a caption of 201."""
    html = f"<p>{' '.join(['abcde'] * 100)}<div><a href=/b>{'b' * 200}</a></div>"
    html += f"<figure><figcaption>{'c' * 201}</figcaption></figure>"
    web = Index(index_of(tmp_path, {"http://t.example/": html})).load(fields=ALL_FIELDS)
    shares = {"links": 20, "passages": 60, "one_place": 60, "main_text": 80}
    assert measured(web, SHARES, 0) == pytest.approx(
        {f"share_in_{name}": share for name, share in shares.items()}, abs=0.5
    )


@pytest.mark.parametrize(
    ("name", "yes", "no"),
    [
        ("prices", ["€ 12", "9,99 €", "From £1,200", "20 USD"], ["12 apples", "US dollars"]),
        (
            "dates",
            ["2024-05-01", "1.5.2024", "Sept. 3", "3 mars 2021", "2021年3月", "2 days ago"],
            ["Version 3.11", "May we help", "Room 2024"],
        ),
    ],
)
def test_prices_and_dates_as_they_are_written(tmp_path, name, yes, no):
    pages = {f"http://s{n}.example/": f"<p>{text}" for n, text in enumerate(yes + no)}
    web = Index(index_of(tmp_path, pages)).load(fields=ALL_FIELDS)
    [measure] = [m for m in LAYOUT if m.name == name]
    assert measure.values(web).tolist() == [1] * len(yes) + [0] * len(no)


def test_a_place_in_the_hierarchy(tmp_path):
    menu = "<nav><a href=/a/>Section</a></nav>"
    pages = {f"http://t.example/a/{name}": f"{menu}<p>On {name}" for name in ("", "x", "y", "z")}
    web = Index(index_of(tmp_path, pages)).load(fields=ALL_FIELDS)
    assert measured(web, HIERARCHY, 0) == {"child_pages": 3, "menu_entries": 1}
    assert measured(web, HIERARCHY, 1) == {"pages_like_it": 2}


@pytest.mark.parametrize(
    ("view", "page", "expected"),
    [
        (
            "tag_pairs",
            "cards",
            "html>body body>main main>h1 main>ul ul>li li>img li>h3 h3>a li>p li>a",
        ),
        ("text_tags", "essay", "h1 article p blockquote"),
        ("classes", "cards", "product card"),
        ("classes", "essay", "post"),
        ("declared_types", "essay", "og:type:article twitter:card:summary type:blogposting"),
        ("declared_types", "manual", "type:techarticle itemprop:author"),
        ("declared_types", "cards", ""),
        ("short_texts", "cards", "our_range item_0 0 more soon"),
        ("short_texts", "essay", "on_words 0_march_0 short_one"),
    ],
)
def test_symbols(web, view, page, expected):
    assert {*terms(web, view, [*PAGES].index(page))} == {*expected.split()}


def test_reading_symbols_leaves_them_as_they_were(web):
    assert [terms(web, view, 0) for view in SYMBOLS] == [terms(web, view, 0) for view in SYMBOLS]


def test_every_symbol_of_a_page_can_stand_in_a_rules_file(web, made, tmp_path, caplog):
    lines = [HEADER.replace("foil", "weighted"), "target(a)."]
    for view in SYMBOLS:
        own = {term for page in range(len(web)) for term in terms(web, view, page)}
        lines += [f"weight(a, page, {view}, {atom(term)}, 0.1)." for term in sorted(own)]
    (tmp_path / "m.rules").write_text("\n".join(lines))
    explained = api.explain(tmp_path / "m.rules", made, web.url.to_pylist(), top=99)
    assert caplog.text == ""
    assert len({r.line for e in explained for r in e.accounts[0].reasons}) == len(lines) - 2


@pytest.mark.parametrize(
    ("place", "view", "term", "says"),
    [
        ("page", "tag_pairs", "ul>li", "It has a list item inside a list"),
        ("page", "tag_pairs", "article>h2", "It has a level-2 heading inside an article"),
        ("page", "text_tags", "aside", 'It has text in an "aside" element'),
        ("page", "short_texts", "page_0_of_0", 'It has "page # of #" on a line of its own'),
        ("page", "classes", "price", 'It has a part that its HTML calls "price"'),
        (
            "page",
            "declared_types",
            "og:type:article",
            'It has a note for search engines about an "article"',
        ),
        ("page", "build", "few_prices", "It has no lines with a price"),
        ("page", "build", "many_share_in_links", "It has much of its text in links"),
        ("page", "position", "many_menu_entries", "It has a place in the site's menus"),
        ("group", "layout", "images_near_1", "Similar pages in its section have about 1 picture"),
        ("parent_page", "title", "team", 'Its parent page has "team" in its title'),
    ],
)
def test_a_rule_in_words(place, view, term, says):
    assert weight_in_words(place, view, term) == says


def test_directions_grow_from_the_typical_value_to_1(tmp_path):
    counts = (0, 1, 2, 3, 6, 13, 40)
    pages = {f"http://s{n:02}.example/": "<p>text" + "<img src=a>" * n for n in counts}
    web = Index(index_of(tmp_path, pages)).load(fields=ALL_FIELDS)
    found = [terms(web, "build", page) for page in range(len(web))]
    # 2.5 pictures are typical, and "many" is full after two doublings of 1 + 2.5.
    many = [0, 0, 0, np.log2(4 / 3.5) / 2, 0.5, 1, 1]
    few = [1, np.log2(3.5 / 2) / np.log2(3.5), np.log2(3.5 / 3) / np.log2(3.5), 0, 0, 0, 0]
    assert [own.get("many_images", 0) for own in found] == pytest.approx(many)
    assert [own.get("few_images", 0) for own in found] == pytest.approx(few)


def test_the_directions_of_a_share_are_linear(web):
    [share] = [m for m in SHARES if m.name == "share_in_links"]
    value = share.values(web)[0]
    assert 25 < value < 100
    assert terms(web, "build", 0)["many_share_in_links"] == pytest.approx((value - 25) / 75)
    assert terms(web, "build", 1)["few_share_in_links"] == 1


def test_every_stored_measure_is_one_that_the_index_has(web):
    stored = web.markup.symbols["layout"].terms.to_pylist()
    assert {m.name for m in VIEWS["build"].source.measures} == {*stored}
