"""The trees of many pages as arrays, with their visible text as one run of bytes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from hypertools.arrays.arrow import Coded
from hypertools.arrays.numeric import Array, Bools, Ints, offsets_of
from hypertools.arrays.spans import as_strings
from hypertools.arrays.trees import subtree_ends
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
    tag: Coded  # of each element
    edges: Ints  # the nodes just before which a block starts or ends, and the number of nodes
    text: Array  # UTF-8, with single spaces
    position: Ints  # shape (nodes + 1,): where each node starts in `text`

    def pages_of(self, nodes: Ints) -> Ints:
        """The page of each of some sorted nodes."""
        counts = np.diff(np.searchsorted(nodes, self.page_nodes))
        return np.repeat(np.arange(len(counts)), counts)


def joined(lists: Iterable[list[Any]]) -> list[Any]:
    everything: list[Any] = []
    for items in lists:
        everything += items
    return everything


def unpacked(packed: Iterable[bytes]) -> Coded:
    """What `packed_texts` made of each page."""
    data = np.frombuffer(b"".join([*packed, b"\0"]), np.uint8)
    texts = Coded.of(as_strings(data, np.flatnonzero(data == 0)))
    return Coded(texts.code, pc.ascii_ltrim(texts.names, "\0"))


def forest_of(pages: Sequence[Nodes]) -> Forest:
    children = np.frombuffer(b"".join(page.children for page in pages), np.int32)
    page_nodes = offsets_of(np.array([len(page.children) for page in pages])) // children.itemsize
    node = np.flatnonzero(children >= 0)
    end = subtree_ends(np.maximum(children, 0)).take(node)
    tag = unpacked(page.tags for page in pages)

    def bounds(elements: Ints) -> Ints:
        return np.concatenate([node.take(elements), end.take(elements)])

    is_edge = np.zeros(len(children) + 1, bool)
    is_edge[bounds(np.flatnonzero(~tag.is_in(*markup.INLINE, *markup.SPACES)))] = True
    is_edge[page_nodes] = True
    edges = np.flatnonzero(is_edge)
    texts_before = offsets_of(children == markup.TEXT)
    follows_space = np.zeros(texts_before[-1] + 1, bool)
    for parting in edges, bounds(tag.where(*markup.SPACES)):
        follows_space[texts_before.take(parting)] = True
    # One more text ends the last page.
    text, starts = _collapsed(b"".join([*(page.texts for page in pages), b"\0"]), follows_space)
    return Forest(page_nodes, node, end, tag, edges, text, starts.take(texts_before))


def _collapsed(packed: bytes, follows_space: Bools) -> tuple[Array, Ints]:
    """Packed texts with each run of white space as one space, and where each text starts."""
    data = np.frombuffer(packed, np.uint8)
    starts = np.flatnonzero(data == 0)
    data = np.maximum(data, SPACE)  # control codes count as white space
    first = np.flatnonzero(data == _NO_BREAK_SPACE[0])
    first = first[data[first + 1] == _NO_BREAK_SPACE[1]]
    data[first] = data[first + 1] = SPACE
    # Where no space parts two texts, the mark between them is passed over.
    passed = starts[~follows_space]
    is_filled = data != SPACE
    is_filled[passed] = is_filled[passed - 1]
    keep = np.ones(len(data), bool)
    np.logical_or(is_filled[1:], is_filled[:-1], out=keep[1:])
    keep[passed] = False
    return data[keep], _trues_before(keep, starts)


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
    return starts, np.maximum(starts, stops - (text.take(stops - 1) == SPACE))


def without_overlaps(forest: Forest, elements: Ints) -> tuple[Ints, Ints]:
    """Each element's first node, and the node after it. One inside another ends the outer one."""
    first, after = forest.node[elements], forest.end[elements]
    after[:-1] = np.minimum(after[:-1], first[1:])
    return first, after
