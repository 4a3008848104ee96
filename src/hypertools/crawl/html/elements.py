"""The elements that make up pages' structure, and the blocks of text that lie in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import Bools, Ints, offsets_of
from hypertools.arrays.trees import Trees, in_any_range
from hypertools.crawl.html import markup
from hypertools.crawl.html.forest import Forest, joined, trimmed, without_overlaps
from hypertools.crawl.html.markup import Nodes

# Other inline elements only style their words.
_KEPT_INLINE = ("a", "time", "code", "span")
_NO_STRUCTURE_INSIDE = ("head", "svg", "math", "pre", "code", "select")
_NO_STRUCTURE = ("head", "br", "meta", "link", markup.REFRESH)
_CLASS_CHARACTERS = 200


@dataclass(frozen=True)
class Elements:
    """The arrays have shape (elements,). A block is the text between two edges of blocks."""

    trees: Trees
    of_forest: Ints  # each one's number among all the forest's elements
    page: Ints
    tag: Ints  # a position in `tag_names`
    tag_names: pa.Array
    classes: (
        Ints  # a position in `class_names`, each of which is a `class` and then `#` and an `id`
    )
    class_names: pa.Array
    role: pa.Array  # null for most
    is_inline: Bools
    first_block: Ints  # the blocks that start inside it
    stop_block: Ints

    def has_tag(self, *names: str) -> Bools:
        return to_numpy(pc.is_in(self.tag_names, strings(names)))[self.tag]


@dataclass(frozen=True)
class Blocks:
    """The arrays have shape (blocks,). A block without text is left out."""

    start: Ints  # in the forest's text
    stop: Ints
    page: Ints
    element: Ints  # the innermost that holds it, or -1
    link_bytes: Ints  # how much of it lies in links


def marks_of(nodes: Sequence[Nodes], attribute: str) -> pa.Array:
    """For each element of the forest, its value of one of the marking attributes, or null."""
    is_marked = np.frombuffer(b"".join(page.is_marked for page in nodes), bool)
    column = markup.MARKING_ATTRIBUTES.index(attribute)
    values = strings(joined(page.marks[column] for page in nodes))
    return values.take(pa.array(np.cumsum(is_marked) - 1, mask=~is_marked))


def structure_of(forest: Forest, nodes: Sequence[Nodes]) -> tuple[Elements, Blocks]:
    classes = strings(joined(page.classes for page in nodes))
    opaque = forest.has_tag(_NO_STRUCTURE_INSIDE)
    is_buried = in_any_range(forest.node[opaque] + 1, forest.end[opaque], len(forest.is_edge))
    is_inline = forest.has_tag((*markup.INLINE, *markup.SPACES))
    is_bare_span = forest.has_tag(["span"]) & ~to_numpy(classes.is_valid())
    is_styling = forest.has_tag([*{*markup.INLINE} - {*_KEPT_INLINE}]) | is_bare_span
    kept = np.flatnonzero(~(is_buried[forest.node] | is_styling | forest.has_tag(_NO_STRUCTURE)))
    node, end = forest.node[kept], forest.end[kept]
    elements_before = _counts_before(node, len(forest.is_edge))

    edges = np.flatnonzero(forest.is_edge)
    start, stop = trimmed(forest.text, forest.position[edges[:-1]], forest.position[edges[1:]])
    has_text = stop > start
    block_node, start, stop = edges[:-1][has_text], start[has_text], stop[has_text]
    blocks_before = _counts_before(block_node, len(forest.is_edge))

    ids = pc.binary_join_element_wise("#", marks_of(nodes, "id").take(kept), "")
    written = pc.binary_join_element_wise(classes.take(kept).fill_null(""), ids.fill_null(""), " ")
    class_code, class_names = dictionary_encode(written)
    elements = Elements(
        Trees(elements_before[end]),
        kept,
        forest.page_of(node),
        forest.tag[kept],
        forest.tag_names,
        class_code,
        pc.ascii_trim_whitespace(pc.utf8_slice_codeunits(class_names, 0, _CLASS_CHARACTERS)),
        pc.ascii_lower(marks_of(nodes, "role").take(kept)),
        is_inline[kept],
        blocks_before[node + is_inline[kept]],  # it does not hold a block by opening it
        blocks_before[end],
    )
    owner = _innermost_holders(elements, elements_before[block_node + 1] - 1)
    link_bytes = np.diff(_link_bytes_before(forest, np.stack([start, stop])), axis=0)[0]
    return elements, Blocks(start, stop, forest.page_of(block_node), owner, link_bytes)


def _counts_before(nodes: Ints, size: int) -> Ints:
    is_counted = np.zeros(size, bool)
    is_counted[nodes] = True
    return offsets_of(is_counted)


def _innermost_holders(elements: Elements, latest: Ints) -> Ints:
    """`latest` is the last element to start before each block: its holder, or inside that."""
    climbing = np.flatnonzero(latest >= 0)
    while len(climbing):
        element = latest[climbing]
        climbing = climbing[
            (elements.stop_block[element] <= climbing) | elements.is_inline[element]
        ]
        latest[climbing] = elements.trees.parent[latest[climbing]]
        climbing = climbing[latest[climbing] >= 0]
    return latest


def _link_bytes_before(forest: Forest, places: Ints) -> Ints:
    first, after = without_overlaps(forest, np.flatnonzero(forest.has_tag(["a"])))
    start, stop = np.append([0], forest.position[first]), np.append([0], forest.position[after])
    link = np.searchsorted(start, places, "right") - 1
    before: Ints = offsets_of(stop - start)[link] + np.minimum(places, stop[link]) - start[link]
    return before
