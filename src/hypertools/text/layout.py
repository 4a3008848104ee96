"""Numbers that describe how a page's content is laid out."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, find_strings, strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints
from hypertools.arrays.spans import has_digit
from hypertools.store.markup import PASSAGE_WORDS
from hypertools.store.regions import Region
from hypertools.text.structure import PartStructure

_SHORT_BYTES = 120
_COUNTED_TAGS = {
    "paragraphs": ("p",),
    "list_items": ("li",),
    "images": ("img",),
    "code_blocks": ("pre",),
    "code_words": ("code",),
    "table_rows": ("tr",),
    "forms": ("form",),
    "buttons": ("button",),
    "times": ("time",),
    "articles": ("article",),
    "quotations": ("blockquote",),
    "definitions": ("dt",),
    "links": ("a",),
    "headings": ("h1", "h2", "h3", "h4", "h5", "h6"),
}
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# Each of these needs a digit.
_PATTERNS = {
    "prices": r"\p{Sc} ?[0-9]|[0-9] ?\p{Sc}|[0-9] (USD|EUR|GBP)",
    "dates": (
        rf"(?i)[0-9]{{1,4}}[-./][0-9]{{1,2}}[-./][0-9]{{2,4}}|\b({_MONTHS})[a-z]*\.? [0-9]"
        r"|[0-9] \pL+,? (19|20)[0-9]{2}|[0-9]年|[0-9] \pL+ ago"
    ),
}


def layout_of(s: PartStructure, words: Ints) -> dict[str, Array]:
    """Each measure, with shape (pages,). `words` counts each block's. A share is in per cent."""
    # From here on, the blocks and elements are those of the content.
    blocks = np.flatnonzero(s.in_content)
    page, size, link_bytes = s.block_page[blocks], s.block_bytes[blocks], s.link_bytes[blocks]
    words = words[blocks]

    def of_blocks(values: Array) -> Array:
        return np.bincount(page, values, s.pages)

    total = np.maximum(of_blocks(size), 1)

    def share(part: Array) -> Array:
        per_cent: Array = 100 * part / total
        return per_cent

    def largest(page: Ints, amounts: Array) -> Array:
        most = np.zeros(s.pages, amounts.dtype)
        np.maximum.at(most, page, amounts)
        return most

    is_passage = words >= PASSAGE_WORDS
    items = np.flatnonzero(s.is_content & ~s.tag.is_in("p", "span", "a", "code", "img"))
    # Like items are siblings with one path.
    parent = np.where(s.trees.parent[items] < 0, ~s.page[items], s.trees.parent[items])
    kind, _ = dictionary_encode(pa.array(parent << 32 | s.paths[items]))
    holds_link, holds_image = (s.trees.holding(s.tag.where(tag), items) for tag in ("a", "img"))

    def most_alike(among: Bools | slice) -> Array:
        return largest(s.page[items[among]], np.bincount(kind[among]).take(kind[among]))

    place, places = dictionary_encode(pa.array(page << 32 | s.of_blocks(s.paths)[blocks]))
    measures = {
        "words": of_blocks(words),
        "blocks": np.bincount(page, minlength=s.pages),
        "passages": of_blocks(is_passage),
        "words_in_the_longest_passage": largest(page, words),
        "linked_headings": of_blocks((2 * link_bytes > size) & s.in_heading[blocks]),
        "like_items": most_alike(slice(None)),
        "like_items_with_links": most_alike(holds_link),
        "like_items_with_pictures": most_alike(holds_link & holds_image),
        "share_in_links": share(of_blocks(link_bytes)),
        "share_in_passages": share(of_blocks(size * is_passage)),
        "share_in_one_place": share(largest(to_numpy(places) >> 32, np.bincount(place, size))),
        "share_in_main_text": share(of_blocks(size * (s.region[blocks] == Region.MAIN.value))),
    }
    return measures | _tag_counts(s) | _pattern_counts(s)


def _tag_counts(s: PartStructure) -> dict[str, Array]:
    tags = [tag for own in _COUNTED_TAGS.values() for tag in own]
    # The last column takes all other tags.
    column = np.repeat(np.arange(len(_COUNTED_TAGS) + 1), [*map(len, _COUNTED_TAGS.values()), 1])
    column, width = column[find_strings(strings(tags), s.tag.names)], len(_COUNTED_TAGS) + 1
    cells = s.page.take(s.content) * width + column.take(s.tag.code.take(s.content))
    return dict(
        zip(_COUNTED_TAGS, np.bincount(cells, minlength=s.pages * width).reshape(-1, width).T)
    )


def _pattern_counts(s: PartStructure) -> dict[str, Array]:
    is_own = (s.region <= Region.SHARED.value) & ~s.is_template
    short = np.flatnonzero(is_own & (s.block_bytes <= _SHORT_BYTES) & has_digit(s.texts))
    measures = {}
    code, texts = dictionary_encode(s.texts.take(short))
    for name, pattern in _PATTERNS.items():
        found = to_numpy(pc.match_substring_regex(texts, pattern))[code]
        measures[name] = np.bincount(s.block_page[short], found, s.pages)
    return measures
