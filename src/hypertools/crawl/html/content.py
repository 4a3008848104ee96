"""From many pages' markup to columns: text, headings, anchors and contexts, all at once."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints
from hypertools.arrays.spans import bytes_of, cut
from hypertools.crawl.html.attributes import addresses, first_value
from hypertools.crawl.html.markup import Markup
from hypertools.crawl.html.tags import SPACE, Role, Tags, split

ANCHOR_BYTES = 400
CONTEXT_BYTES = 100  # on each side of the anchor
TITLE_CHARACTERS = 1_000


def tidy(text: str) -> str:
    return " ".join(text[: 4 * TITLE_CHARACTERS].split())[:TITLE_CHARACTERS]


def content_table(pages: Sequence[Markup]) -> pa.Table:
    """One row for each page, with its links as lists. A context is two places in the text."""
    tags = split([page.html for page in pages])
    text = tags.text
    page_ends = tags.places(tags.page_ends)
    page_start, page_stop = _trimmed(text, np.append(0, page_ends[:-1]), page_ends)

    anchor_tags = np.flatnonzero(tags.role == Role.LINK)
    starts = anchor_tags[~tags.is_end[anchor_tags]]
    is_link, hrefs = addresses(cut(tags.html, tags.start[starts], tags.close[starts]))
    opening, closing = _pairs(tags, _with_their_ends(tags, anchor_tags, is_link))
    link_start, link_end = tags.places(opening), tags.places(closing)
    link_end = _whole_words(text, link_end, np.minimum(link_end, link_start + ANCHOR_BYTES), -1)
    block_start, block_end = _blocks(tags, opening)
    block_end = np.maximum(block_end, link_end)
    before = _whole_words(text, block_start, np.maximum(block_start, link_start - CONTEXT_BYTES), 1)
    after = _whole_words(text, block_end, np.minimum(block_end, link_end + CONTEXT_BYTES), -1)
    before, after = _trimmed(text, before, after)
    anchors = _named(cut(text, *_trimmed(text, link_start, link_end)), tags, opening, closing)
    page = np.searchsorted(tags.page_ends, opening)
    start = np.where(after > before, before - page_start[page], 0)

    heading_tags = _pairs(tags, np.flatnonzero(tags.role == Role.HEADING))
    headings = cut(text, *_trimmed(text, *map(tags.places, heading_tags)))
    joined = pc.binary_join(_by_page(tags, heading_tags[0], headings), " ")
    links = {
        "href": hrefs,
        "anchor": anchors,
        "context_start": start.astype(np.int32),
        "context_stop": (start + after - before).astype(np.int32),
    }
    return pa.table(
        {
            "title": strings([tidy(page.title) for page in pages]),
            "headings": pc.ascii_trim(joined, " "),
            "text": cut(text, page_start, page_stop),
            "base": strings([page.base for page in pages]),
            "links": _by_page(tags, opening, pa.StructArray.from_arrays(links.values(), links)),
        }
    )


def contexts(texts: pa.Array, page: Ints, links: pa.StructArray) -> pa.Array:
    """The context of each link, from the text of its page."""
    data, offsets = bytes_of(texts)
    start, stop = (to_numpy(links.field(name)) for name in ("context_start", "context_stop"))
    return cut(data, offsets[page] + start, offsets[page] + stop)


def _with_their_ends(tags: Tags, among: Ints, wanted: Bools) -> Ints:
    """Of the tags of some elements, those of the `wanted` elements."""
    is_end = tags.is_end[among]
    depth = np.cumsum(np.where(is_end, -1, 1)) + is_end
    # At one depth, each start tag is followed by its own end tag.
    starts, ends = np.argsort(depth, kind="stable").reshape(-1, 2).T
    kept = np.zeros(len(among), bool)
    kept[~is_end] = wanted
    kept[ends] = kept[starts]
    return among[kept]


def _pairs(tags: Tags, among: Ints) -> tuple[Ints, Ints]:
    """Each start tag among these, and the next tag. Nested spans thus never overlap."""
    starts = np.flatnonzero(~tags.is_end[among])
    return among[starts], among[starts + 1]


def _blocks(tags: Tags, inside: Ints) -> tuple[Ints, Ints]:
    """The places of the edges on either side of these tags."""
    edges = np.flatnonzero(tags.role >= Role.EDGE)
    following = np.searchsorted(edges, inside)
    return tags.places(edges[following - 1]) * (following > 0), tags.places(edges[following])


def _whole_words(text: Array, natural: Ints, capped: Ints, inward: int) -> Ints:
    """Move each capped position inward to a space, or at least to the start of a character."""
    moved = capped.copy()
    open_ = np.flatnonzero(capped != natural)
    for _ in range(24):
        open_ = open_[text[moved[open_]] != SPACE]
        moved[open_] += inward
    moved[open_] = capped[open_]
    for _ in range(3):
        moved[open_] += inward * (text[moved[open_]] & 0xC0 == 0x80)
    return moved


def _trimmed(text: Array, starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    starts = starts + (text.take(starts, mode="clip") == SPACE) * (starts < stops)
    return starts, np.maximum(starts, stops - (text[stops - 1] == SPACE))


def _by_page(tags: Tags, tag: Ints, values: pa.Array) -> pa.Array:
    """A list for each page, of values that each belong to a tag."""
    offsets = np.append(0, np.searchsorted(tag, tags.page_ends))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), values)


def _named(anchors: pa.Array, tags: Tags, opening: Ints, closing: Ints) -> pa.Array:
    """Give a link with no text the name of its first image."""
    unnamed = (to_numpy(pc.binary_length(anchors)) == 0) & (closing > opening + 1)
    inside = cut(tags.html, tags.start[opening[unnamed] + 1], tags.start[closing[unnamed]])
    names = first_value(inside, "img", "alt").fill_null("")
    tidied = [tidy(name)[: ANCHOR_BYTES // 4] for name in names.to_pylist()]
    return pc.replace_with_mask(anchors, pa.array(unnamed), strings(tidied))
