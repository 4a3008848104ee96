"""The region of each element and block, from the page's own markup."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from hypertools.arrays.arrow import Coded, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, distinct
from hypertools.arrays.spans import identifier_words
from hypertools.arrays.trees import or_zero, range_sums
from hypertools.crawl.html.elements import Blocks, Elements
from hypertools.store.regions import Region


class _Landmark(NamedTuple):
    region: Region
    tags: tuple[str, ...]
    roles: tuple[str, ...]
    words: str  # in `class` or `id`, parted by bars


_LANDMARKS = (
    _Landmark(Region.HEADER, ("header",), ("banner",), "header|masthead"),
    _Landmark(
        Region.MENU,
        ("nav",),
        ("navigation", "menu", "menubar", "search"),
        "nav|navbar|navigation|menu|megamenu|dropdown|breadcrumb|breadcrumbs|pagination",
    ),
    _Landmark(
        Region.ASIDE,
        ("aside",),
        ("complementary",),
        "sidebar|related|recommended|recommendations|share|sharing|social|newsletter|"
        "subscribe|signup|promo|filter|filters",
    ),
    _Landmark(Region.FOOTER, ("footer",), ("contentinfo",), "footer"),
    _Landmark(
        Region.DIALOG,
        ("dialog",),
        ("dialog", "alertdialog"),
        "cookie|cookies|consent|gdpr|modal|popup|overlay",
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
_ANY_TAG = (*(tag for landmark in _LANDMARKS for tag in landmark.tags), *_EXTRA_TAGS)
_ANY_WORD = "|".join([*(landmark.words for landmark in _LANDMARKS), _EXTRA_WORDS])


def regions_of(elements: Elements, blocks: Blocks, pages: int) -> tuple[Ints, Ints]:
    """The region of each element, and of each block."""
    trees, size = elements.trees, blocks.stop - blocks.start
    plain = size - blocks.link_bytes

    def in_elements(values: Array, which: Ints) -> Ints:
        return range_sums(values, elements.first_block[which], elements.stop_block[which])

    def in_pages(values: Array) -> Array:
        return np.bincount(blocks.page, values, pages)

    def with_role(*roles: str) -> Ints:
        return elements.with_role[elements.role.is_in(*roles)]

    mains = distinct(np.concatenate([elements.tag.where("main"), with_role("main")]))
    headings = elements.tag.where("h1")

    def holds_main(which: Ints) -> Bools:
        return trees.holding(mains, which) | elements.tag.take(which).is_in("html", "body")

    # Few elements have a tag, a role or a word that could set them aside. The arrays from here
    # to the next function have shape (candidates,).
    lowered = pc.ascii_lower(elements.classes.names)
    is_telling = to_numpy(pc.match_substring_regex(lowered, _ANY_WORD))
    is_candidate = is_telling.take(elements.classes.code) & ~elements.is_inline
    is_candidate |= elements.tag.is_in(*_ANY_TAG)
    is_candidate[elements.with_role] = True
    candidates = np.flatnonzero(is_candidate)
    tag, page = elements.tag.take(candidates), elements.page[candidates]
    used, name = np.unique(elements.classes.code[candidates], return_inverse=True)
    of_name, all_words = identifier_words(elements.classes.names.take(used))
    share = in_elements(plain, candidates) / np.maximum(in_pages(plain), 1)[page]
    is_around_main, holds_heading = holds_main(candidates), trees.holding(headings, candidates)
    believes_words = ~(elements.is_inline[candidates] | holds_heading | is_around_main)
    in_main = trees.within(mains)
    in_article = (in_main | trees.within(elements.tag.where("article")))[candidates]
    # A banner can well have more text than a short page, whose heading then stands elsewhere.
    is_beside_heading = ~holds_heading & np.isin(page, elements.page[headings])

    def has_word(words: str) -> Bools:
        is_wanted = Coded(of_name.values, all_words).is_in(*words.split("|"))
        return (of_name.where(is_wanted).lengths > 0)[name] & believes_words

    own = np.zeros(len(candidates), np.int8)
    for region, tags, roles, words in _LANDMARKS:
        is_declared = tag.is_in(*tags)
        is_declared[np.searchsorted(candidates, with_role(*roles))] = True
        found = is_declared & ~is_around_main & ((share < _MOST_BY_TAG) | is_beside_heading)
        found |= has_word(words) & (share < _MOST_BY_WORD)
        own[found & ~in_article if region == Region.HEADER else found] = region
    region_of = trees.inherited(candidates[own > 0], own[own > 0])
    extras = candidates[(tag.is_in(*_EXTRA_TAGS) | has_word(_EXTRA_WORDS)) & (share < _MOST_EXTRA)]

    def is_left() -> Bools:
        is_main: Bools = region_of == Region.MAIN.value
        return is_main

    kept = plain * ~or_zero(~is_left(), blocks.element)
    kept_in_main = in_pages(kept * or_zero(in_main, blocks.element))
    trusts_main = kept_in_main > _LEAST_IN_MAIN * in_pages(kept)
    beside = np.flatnonzero(trusts_main.take(elements.page) & ~in_main & is_left())
    region_of[beside[~holds_main(beside) & ~trees.holding(headings, beside)]] = Region.OUTSIDE
    region_of[trees.within(extras) & is_left()] = Region.EXTRA

    is_kept = ~or_zero(~is_left(), blocks.element)
    kept, lists = (
        size * is_kept,
        np.flatnonzero(elements.stop_block - elements.first_block >= _LIST_BLOCKS),
    )
    is_list = in_elements(blocks.link_bytes * is_kept, lists) > _LIST_LINK_SHARE * in_elements(
        kept, lists
    )
    in_list = trees.within(lists[is_list & (in_elements(is_kept, lists) >= _LIST_BLOCKS)])
    # On a page that is mostly lists, they are its main text.
    is_mostly_text = 2 * in_pages(kept * or_zero(in_list, blocks.element)) < in_pages(kept)
    region_of[in_list & is_mostly_text.take(elements.page) & is_left()] = Region.LINKS
    return region_of, or_zero(region_of, blocks.element)
