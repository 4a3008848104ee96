"""The trees of many pages as arrays, with their visible text as one run of bytes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, offsets_of, stable_order
from hypertools.arrays.spans import bytes_of
from hypertools.crawl.html import markup
from hypertools.crawl.html.markup import Nodes

SPACE = ord(" ")
_NO_BREAK_SPACE = "\xa0".encode()


@dataclass(frozen=True)
class Forest:
    """Nodes are numbered in document order, page after page, and so are the elements among them."""

    page_nodes: Ints  # shape (pages + 1,): each page's first node
    node: Ints  # shape (elements,): each element's node
    end: Ints  # shape (elements,): the first node after all that the element holds
    tag: Ints  # shape (elements,): a position in `tag_names`
    tag_names: pa.Array
    is_edge: Bools  # shape (nodes + 1,): whether a block starts or ends just before the node
    text: Array  # UTF-8, with single spaces
    position: Ints  # shape (nodes + 1,): where each node starts in `text`

    def has_tag(self, names: Sequence[str]) -> Bools:
        return _is_among(self.tag_names, names)[self.tag]

    def page_of(self, nodes: Ints) -> Ints:
        return np.searchsorted(self.page_nodes, nodes, "right") - 1


def _is_among(tags: pa.Array, names: Sequence[str]) -> Bools:
    return to_numpy(pc.is_in(tags, strings(names)))


def joined(lists: Iterable[list[Any]]) -> list[Any]:
    everything: list[Any] = []
    for items in lists:
        everything += items
    return everything


def forest_of(pages: Sequence[Nodes]) -> Forest:
    kinds = np.frombuffer(b"".join(page.kinds for page in pages), np.uint8)
    children = np.fromiter(
        chain.from_iterable(page.children for page in pages), np.int32, len(kinds)
    )
    node = np.flatnonzero(kinds == markup.ELEMENT)
    end = _subtree_ends(children)[node]
    tag, names = dictionary_encode(strings(joined(page.tags for page in pages)))
    page_nodes = offsets_of(np.array([len(page.kinds) for page in pages]))

    def bounds(elements: Bools) -> Bools:
        found = np.zeros(len(kinds) + 1, bool)
        found[node[elements]] = found[end[elements]] = found[page_nodes] = True
        return found

    is_edge = bounds(~_is_among(names, (*markup.INLINE, *markup.SPACES))[tag])
    texts_before = offsets_of(kinds == markup.TEXT)
    parts_words = is_edge | bounds(_is_among(names, markup.SPACES)[tag])
    follows_space = np.zeros(texts_before[-1] + 1, np.int8)
    follows_space[texts_before[parts_words]] = 1
    # One more text ends the last page.
    texts = strings([*joined(page.texts for page in pages), ""])
    text, starts = _collapsed(
        pc.binary_join_element_wise(strings(["", " "]).take(follows_space), texts, "")
    )
    return Forest(page_nodes, node, end, tag, names, is_edge, text, starts[texts_before])


def _subtree_ends(children: Ints) -> Ints:
    """For each node in document order, the first node that is not inside it."""
    # Count the nodes that have been promised as children but not yet reached. A subtree ends
    # where that count first falls below its value at the subtree's root.
    waiting = offsets_of(children - 1)
    waiting -= waiting.min()
    order = stable_order(waiting)
    keys = waiting[order] << 32 | order
    ends = np.empty(len(order), np.int64)
    ends[order] = order.take(np.searchsorted(keys, keys - (1 << 32)), mode="clip")
    return ends


def _collapsed(texts: pa.Array) -> tuple[Array, Ints]:
    """The texts' bytes with each run of white space as one space, and where each text starts."""
    data, offsets = bytes_of(texts)
    data = np.maximum(data, SPACE)  # control codes count as white space
    first = np.flatnonzero(data == _NO_BREAK_SPACE[0])
    first = first[data[first + 1] == _NO_BREAK_SPACE[1]]
    data[first] = data[first + 1] = SPACE
    is_filled = data != SPACE
    keep = np.ones(len(data), bool)
    np.logical_or(is_filled[1:], is_filled[:-1], out=keep[1:])
    return data[keep], _trues_before(keep, offsets)


def _trues_before(values: Bools, places: Ints) -> Ints:
    """`values[:place].sum()` for each place, from a running sum over 64 values at a time."""
    packed = np.packbits(values, bitorder="little")
    words = np.append(packed, np.zeros(8 - len(packed) % 8, np.uint8)).view("<u8")
    word, bit = places >> 6, (places & 63).astype(np.uint64)
    counts: Ints = offsets_of(np.bitwise_count(words))[word] + np.bitwise_count(
        words[word] & ((1 << bit) - 1)
    )
    return counts


def trimmed(text: Array, starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """The spans without a space at either end."""
    starts = starts + (text.take(starts, mode="clip") == SPACE) * (starts < stops)
    return starts, np.maximum(starts, stops - (text[stops - 1] == SPACE))


def without_overlaps(forest: Forest, elements: Ints) -> tuple[Ints, Ints]:
    """Each element's first node, and the node after it. One inside another ends the outer one."""
    first, after = forest.node[elements], forest.end[elements]
    after[:-1] = np.minimum(after[:-1], first[1:])
    return first, after
