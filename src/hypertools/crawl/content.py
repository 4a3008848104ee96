"""From many pages' marked text to columns: text, headings, anchors and contexts, all at once."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.crawl import markup
from hypertools.crawl.markup import Markup
from hypertools.store.arrays import Array, Ints, numbers, offsets_of, strings

ANCHOR_BYTES = 400
CONTEXT_BYTES = 100  # on each side of the anchor
TITLE_CHARACTERS = 1_000
_SPACE = ord(" ")
_LINK_START, _LINK_END, _HEADING_START, _HEADING_END, _EDGE = range(0xF8, 0xFD)


def tidy(text: str) -> str:
    return " ".join(text[: 4 * TITLE_CHARACTERS].split())[:TITLE_CHARACTERS]


def content_table(pages: Sequence[Markup]) -> pa.Table:
    """One row for each page, with its links as lists."""
    pages = [_with_refresh_link(page) for page in pages]
    # Every page ends in an edge, so nothing runs on into the next.
    encoded = [
        (page.text.replace("\xa0", " ") + markup.EDGE).encode(errors="surrogateescape")
        for page in pages
    ]
    marked = np.frombuffer(b"".join(encoded), np.uint8)
    at: Ints = np.flatnonzero(marked >= _LINK_START)
    marks = marked[at]
    page_ends = np.searchsorted(at, offsets_of(np.array([len(text) for text in encoded]))[1:] - 1)
    text, at = _clean(marked, at, marks)
    page_offsets = np.append(0, at[page_ends])

    link_start, link_end = _spans(at, marks, _LINK_START, _LINK_END)
    link_end = _whole_words(text, link_end, np.minimum(link_end, link_start + ANCHOR_BYTES), -1)
    block_start, block_end = _blocks(at, marks)
    block_end = np.maximum(block_end, link_end)
    before = _whole_words(text, block_start, np.maximum(block_start, link_start - CONTEXT_BYTES), 1)
    after = _whole_words(text, block_end, np.minimum(block_end, link_end + CONTEXT_BYTES), -1)

    headings = _cut(text, *_spans(at, marks, _HEADING_START, _HEADING_END))
    heading_offsets = np.append(0, np.cumsum(marks == _HEADING_START)[page_ends])
    link_offsets = offsets_of(np.array([len(page.hrefs) for page in pages]))
    anchors = _named(_cut(text, link_start, link_end), pages, link_offsets)
    hrefs = strings(list(chain.from_iterable(page.hrefs for page in pages)))
    return pa.table(
        {
            "title": strings([tidy(page.title) for page in pages]),
            "headings": _trim(pc.binary_join(_lists(heading_offsets, headings), " ")),
            "text": _trim(_as_strings(text, page_offsets)),
            "base": strings([page.base for page in pages]),
            "href": _lists(
                link_offsets, pc.list_element(pc.split_pattern(hrefs, "#", max_splits=1), 0)
            ),
            "anchor": _lists(link_offsets, anchors),
            "context": _lists(link_offsets, _cut(text, before, np.maximum(before, after))),
        }
    )


def _with_refresh_link(page: Markup) -> Markup:
    if not page.refresh:
        return page
    text = page.text + markup.EDGE + markup.LINK_START + markup.LINK_END
    return page._replace(text=text, hrefs=[*page.hrefs, page.refresh])


def _clean(marked: Array, at: Ints, marks: Array) -> tuple[Array, Ints]:
    """Text without marks and with single spaces, and where each mark now lies."""
    text = np.maximum(marked, _SPACE)  # control codes count as white space
    is_edge = marks == _EDGE
    text[at[is_edge]] = _SPACE
    blank = text == _SPACE
    keep = np.ones(len(text), bool)
    keep[1:] = ~(blank[1:] & blank[:-1])
    silent = at[~is_edge]
    keep[silent] = False
    # A space after marks is a repeat if a space stood before them.
    last = np.append(silent[1:] != silent[:-1] + 1, True)[: len(silent)]
    first = np.roll(last, 1)
    keep[silent[last] + 1] &= ~(blank[silent[last] + 1] & blank[silent[first] - 1])
    kept_between = np.add.reduceat(keep.view(np.uint8), np.append(0, at), dtype=np.int32)[:-1]
    kept_between[0] *= at[0] > 0  # reduceat reads an empty span as one item
    return text[keep], np.cumsum(kept_between)


def _spans(at: Ints, marks: Array, start: int, end: int) -> tuple[Ints, Ints]:
    """From each start mark to the next mark of its pair. Nested spans thus never overlap."""
    of_pair = np.flatnonzero((marks == start) | (marks == end))
    starts = np.flatnonzero(marks[of_pair] == start)
    return at[of_pair[starts]], at[of_pair[starts + 1]]


def _blocks(at: Ints, marks: Array) -> tuple[Ints, Ints]:
    """The edges on either side of each link's start."""
    edges = np.flatnonzero(marks == _EDGE)
    following = np.searchsorted(edges, np.flatnonzero(marks == _LINK_START))
    return np.append(0, at[edges])[following], at[edges][following]


def _whole_words(text: Array, natural: Ints, capped: Ints, inward: int) -> Ints:
    """Move each capped position inward to a space, or at least to the start of a character."""
    moved = capped.copy()
    open_ = np.flatnonzero(capped != natural)
    for _ in range(24):
        open_ = open_[text[moved[open_]] != _SPACE]
        moved[open_] += inward
    moved[open_] = capped[open_]
    for _ in range(3):
        moved[open_] += inward * (text[moved[open_]] & 0xC0 == 0x80)
    return moved


def _as_strings(data: Array, offsets: Ints) -> pa.Array:
    buffers = pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data)
    return pa.StringArray.from_buffers(len(offsets) - 1, *buffers)


def _cut(text: Array, starts: Ints, stops: Ints) -> pa.Array:
    lengths = stops - starts
    spans = pa.LargeListViewArray.from_arrays(starts, lengths, text)
    return _trim(_as_strings(numbers(spans.flatten()), offsets_of(lengths)))


def _trim(texts: pa.Array) -> pa.Array:
    return pc.ascii_trim(texts, " ")


def _lists(offsets: Ints, values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(offsets.astype(np.int32), values)


def _named(anchors: pa.Array, pages: Sequence[Markup], offsets: Ints) -> pa.Array:
    """Give a link with no text, such as an image, the words that stand in for it."""
    empty = numbers(pc.binary_length(anchors)) == 0
    names = {
        first + number: tidy(name)[: ANCHOR_BYTES // 4]
        for first, page in zip(offsets.tolist(), pages)
        for number, name in page.names.items()
    }
    found = [names.get(link, "") for link in np.flatnonzero(empty).tolist()]
    return pc.replace_with_mask(anchors, pa.array(empty), strings(found))
