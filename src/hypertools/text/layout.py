"""Numbers that describe how a page's content is laid out."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, to_numpy
from hypertools.arrays.numeric import Array, Ints
from hypertools.arrays.trees import mixed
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
_PATTERNS = {
    "prices": r"\p{Sc} ?[0-9]|[0-9] ?\p{Sc}|[0-9] (USD|EUR|GBP)",
    "dates": (
        rf"(?i)[0-9]{{1,4}}[-./][0-9]{{1,2}}[-./][0-9]{{2,4}}|\b({_MONTHS})[a-z]*\.? [0-9]"
        r"|[0-9] \pL+,? (19|20)[0-9]{2}|[0-9]年|[0-9] \pL+ ago"
    ),
}


def layout_of(structure: PartStructure, words: Ints) -> dict[str, Array]:
    """Each measure, with shape (pages,). `words` counts each block's. A share is in per cent."""
    s, content = structure, structure.in_content
    size = to_numpy(pc.binary_length(s.texts)) * content

    def of_blocks(values: Array) -> Array:
        return np.bincount(s.block_page, values * content, s.pages)

    def share(part: Array) -> Array:
        per_cent: Array = 100 * part / np.maximum(of_blocks(size), 1)
        return per_cent

    def largest(page: Ints, kind: Array, amounts: Array) -> Array:
        """For each page, the largest sum of `amounts` over one kind."""
        code = dictionary_encode(pa.array(mixed(page.astype(np.uint64)) + kind))[0]
        most = np.zeros(s.pages)
        np.maximum.at(most, page, np.bincount(code, amounts)[code])
        return most

    is_passage = words >= PASSAGE_WORDS
    is_link = 2 * s.link_bytes > size
    items = np.flatnonzero(s.is_content & ~s.has_tag("p", "span", "a", "code", "img"))
    siblings = s.trees.parent[items].astype(np.uint64) << 32 | s.paths[items]
    holds_link = s.trees.holding(s.has_tag("a"))[items]
    holds_image = s.trees.holding(s.has_tag("img"))[items]
    block_path = s.of_blocks(s.paths).astype(np.uint64)
    measures = {
        "words": of_blocks(words),
        "blocks": of_blocks(np.ones(len(words))),
        "passages": of_blocks(is_passage),
        "words_in_the_longest_passage": largest(
            s.block_page, np.arange(len(words), dtype=np.uint64), words * content
        ),
        "linked_headings": of_blocks(is_link & s.in_heading),
        "like_items": largest(s.page[items], siblings, np.ones(len(items))),
        "like_items_with_links": largest(s.page[items], siblings, holds_link),
        "like_items_with_pictures": largest(s.page[items], siblings, holds_link & holds_image),
        "share_in_links": share(of_blocks(s.link_bytes)),
        "share_in_passages": share(of_blocks(size * is_passage)),
        "share_in_one_place": share(largest(s.block_page, block_path, size)),
        "share_in_main_text": share(of_blocks(size * (s.region == Region.MAIN))),
    }
    for name, tags in _COUNTED_TAGS.items():
        measures[name] = np.bincount(s.page[s.is_content & s.has_tag(*tags)], minlength=s.pages)
    short = np.flatnonzero(
        (s.region <= Region.SHARED)
        & ~s.is_template
        & (to_numpy(pc.binary_length(s.texts)) <= _SHORT_BYTES)
    )
    code, texts = dictionary_encode(s.texts.take(short))
    for name, pattern in _PATTERNS.items():
        found = to_numpy(pc.match_substring_regex(texts, pattern))[code]
        measures[name] = np.bincount(s.block_page[short], found, s.pages)
    return measures
