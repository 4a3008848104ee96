"""The region of each element and block, from the page's own markup."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints
from hypertools.arrays.trees import range_sums
from hypertools.crawl.html.elements import Blocks, Elements
from hypertools.store.regions import Region


class _Landmark(NamedTuple):
    region: Region
    tags: tuple[str, ...]
    roles: tuple[str, ...]
    words: str  # in `class` or `id`


_LANDMARKS = (
    _Landmark(Region.HEADER, ("header",), ("banner",), "header|masthead"),
    _Landmark(
        Region.MENU,
        ("nav",),
        ("navigation", "menu", "menubar", "search"),
        "nav|navbar|navigation|menu|megamenu|dropdown|breadcrumbs?|pagination",
    ),
    _Landmark(
        Region.ASIDE,
        ("aside",),
        ("complementary",),
        "sidebar|related|recommended|recommendations|share|sharing|social|newsletter|subscribe|signup|promo|filters?",
    ),
    _Landmark(Region.FOOTER, ("footer",), ("contentinfo",), "footer"),
    _Landmark(
        Region.DIALOG,
        ("dialog",),
        ("dialog", "alertdialog"),
        "cookies?|consent|gdpr|modal|popup|overlay",
    ),
)
_EXTRA_TAGS = ("form", "select", "label", "button", "figcaption")
_EXTRA_WORDS = "comments|reviews|carousel|author"
# Markup lies. An element is not believed to be a side matter if it has more than this share of
# its page's text outside links: by its tag or role, by a word of its class, or as an extra.
_MOST_BY_TAG, _MOST_BY_WORD, _MOST_EXTRA = 0.8, 0.5, 0.4
# The `main` element is believed if it has this share of the text that is left.
_LEAST_IN_MAIN = 0.3
# An element of this many blocks is a list of links if this share of its text is in links.
_LIST_BLOCKS, _LIST_LINK_SHARE = 3, 0.7


def regions_of(elements: Elements, blocks: Blocks, pages: int) -> tuple[Ints, Ints]:
    """The region of each element, and of each block."""
    trees, size = elements.trees, blocks.stop - blocks.start
    plain = size - blocks.link_bytes
    # Words in camel case come apart, as in `cookieBanner`.
    names = pc.utf8_lower(
        pc.replace_substring_regex(elements.class_names, "([a-z])([A-Z])", r"\1 \2")
    )

    def has_word(words: str) -> Bools:
        found = to_numpy(pc.match_substring_regex(names, f"(^|[^a-z])({words})($|[^a-z])"))
        return found[elements.classes] & ~elements.is_inline & ~holds_heading & ~holds_main

    def has_role(*roles: str) -> Bools:
        return to_numpy(pc.is_in(elements.role, strings(roles)))

    def in_elements(values: Array) -> Ints:
        return range_sums(values, elements.first_block, elements.stop_block)

    def in_pages(values: Array) -> Array:
        return np.bincount(blocks.page, values, pages)

    def of_blocks(of_elements: Array) -> Array:
        return np.append(of_elements, np.zeros(1, of_elements.dtype))[blocks.element]

    share = in_elements(plain) / np.maximum(in_pages(plain), 1)[elements.page]
    is_main = elements.has_tag("main") | has_role("main")
    holds_main = trees.holding(is_main) | elements.has_tag("html", "body")
    holds_heading = trees.holding(elements.has_tag("h1"))
    in_article = trees.within(is_main | elements.has_tag("article"))
    # A banner can well have more text than a short page, whose heading then stands elsewhere.
    is_beside_heading = (
        ~holds_heading & (np.bincount(elements.page, holds_heading, pages) > 0)[elements.page]
    )
    own = np.zeros(len(trees) + 1, np.int8)
    for region, tags, roles, words in _LANDMARKS:
        is_declared = (elements.has_tag(*tags) | has_role(*roles)) & ~holds_main
        found = is_declared & ((share < _MOST_BY_TAG) | is_beside_heading) | has_word(words) & (
            share < _MOST_BY_WORD
        )
        own[:-1][found & ~in_article if region == Region.HEADER else found] = region
    region_of = own[trees.outermost(own[:-1] > 0)]

    def mark(region: Region, marked: Bools) -> None:
        region_of[marked & (region_of == Region.MAIN)] = region

    kept, in_main = plain * (of_blocks(region_of) == Region.MAIN), trees.within(is_main)
    trusts_main = in_pages(kept * of_blocks(in_main)) > _LEAST_IN_MAIN * in_pages(kept)
    mark(Region.OUTSIDE, trusts_main[elements.page] & ~in_main & ~holds_main & ~holds_heading)
    is_extra = elements.has_tag(*_EXTRA_TAGS) | has_word(_EXTRA_WORDS)
    mark(Region.EXTRA, trees.within(is_extra & (share < _MOST_EXTRA)))
    is_kept = of_blocks(region_of) == Region.MAIN
    is_list = in_elements(blocks.link_bytes * is_kept) > _LIST_LINK_SHARE * in_elements(
        size * is_kept
    )
    in_list = trees.within(is_list & (in_elements(is_kept) >= _LIST_BLOCKS))
    # On a page that is mostly lists, they are its main text.
    is_mostly_text = 2 * in_pages(size * is_kept * of_blocks(in_list)) < in_pages(size * is_kept)
    mark(Region.LINKS, in_list & is_mostly_text[elements.page])
    return region_of, of_blocks(region_of)
