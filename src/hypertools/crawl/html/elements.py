"""The elements that make up pages' structure, and the blocks of text that lie in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import Coded, strings, to_numpy
from hypertools.arrays.numeric import Bools, Ints, offsets_of
from hypertools.arrays.trees import Trees, in_any_range
from hypertools.crawl.html import markup
from hypertools.crawl.html.forest import Forest, joined, trimmed, unpacked, without_overlaps
from hypertools.crawl.html.markup import Nodes

# Other inline elements only style their words.
_KEPT_INLINE = ("a", "time", "code", "span")
_NO_STRUCTURE_INSIDE = ("head", "svg", "math", "pre", "code", "select")
_NO_STRUCTURE = ("head", "br", "meta", "link", markup.REFRESH)
_STYLING = tuple({*markup.INLINE} - {*_KEPT_INLINE})
_CLASS_CHARACTERS = 200


@dataclass(frozen=True)
class Elements:
    """The arrays have shape (elements,). A block is the text between two edges of blocks."""

    trees: Trees
    of_forest: Ints  # each one's number among all the forest's elements
    page: Ints
    tag: Coded
    classes: Coded  # its `class`, and then `#` and its `id`
    is_inline: Bools
    first_block: Ints  # the blocks that start inside it
    stop_block: Ints
    with_role: Ints  # the few that have a `role`
    role: Coded  # of each of those


@dataclass(frozen=True)
class Blocks:
    """The arrays have shape (blocks,). A block without text is left out."""

    start: Ints  # in the forest's text
    stop: Ints
    page: Ints
    element: Ints  # the innermost that holds it, or -1
    link_bytes: Ints  # how much of it lies in links


def structure_of(forest: Forest, nodes: Sequence[Nodes]) -> tuple[Elements, Blocks]:
    classes = unpacked(page.classes for page in nodes)
    is_kept = ~forest.tag.is_in(*_STYLING, *_NO_STRUCTURE)
    is_kept &= ~forest.tag.is_in("span") | ~classes.is_in(markup.NO_CLASS)
    opaque = forest.tag.where(*_NO_STRUCTURE_INSIDE)
    after = np.searchsorted(forest.node, forest.end[opaque])
    is_kept &= ~in_any_range(opaque + 1, after, len(is_kept))
    kept = np.flatnonzero(is_kept)
    node, end, tag = forest.node.take(kept), forest.end.take(kept), forest.tag.take(kept)
    is_inline = tag.is_in(*markup.INLINE, *markup.SPACES)
    elements_before = _counts_before(node, len(forest.position))

    bounds = forest.position.take(forest.edges)
    filled = np.flatnonzero(np.diff(bounds) > 0)
    start, stop = trimmed(forest.text, bounds.take(filled), bounds.take(filled + 1))
    has_text = np.flatnonzero(stop > start)
    block_node, start, stop = forest.edges[filled[has_text]], start[has_text], stop[has_text]
    blocks_before = _counts_before(block_node, len(forest.position))

    def marks(attribute: str) -> tuple[Ints, pa.Array]:
        """The kept elements that have one of the marking attributes, and their values."""
        column = markup.MARKING_ATTRIBUTES.index(attribute)
        values = strings(joined(page.marks[column] for page in nodes))
        has_value = to_numpy(values.is_valid()) & is_kept[marked]
        return elements_before[forest.node[marked[has_value]]], values.filter(has_value)

    marked = np.repeat(
        offsets_of(np.array([page.elements for page in nodes]))[:-1],
        [len(page.marked) for page in nodes],
    ) + np.array(joined(page.marked for page in nodes), np.int64)
    with_role, roles = marks("role")
    elements = Elements(
        Trees(elements_before.take(end)),
        kept,
        forest.pages_of(node),
        tag,
        _with_ids(classes.take(kept), *marks("id")),
        is_inline,
        blocks_before.take(node + is_inline),  # it does not hold a block by opening it
        blocks_before.take(end),
        with_role,
        Coded.of(pc.ascii_lower(roles)),
    )
    owner = _innermost_holders(elements, elements_before.take(block_node + 1) - 1)
    link_bytes = np.diff(_link_bytes_before(forest, np.stack([start, stop])), axis=0)[0]
    return elements, Blocks(start, stop, forest.pages_of(block_node), owner, link_bytes)


def _with_ids(classes: Coded, rows: Ints, ids: pa.Array) -> Coded:
    names = pc.if_else(pc.equal(classes.names, markup.NO_CLASS), "", classes.names)
    own = Coded.of(pc.binary_join_element_wise(names.take(classes.code[rows]), ids, " #"))
    classes.code[rows] = len(classes.names) + own.code
    names = pa.concat_arrays([names, own.names])
    is_long = to_numpy(pc.binary_length(names)) > _CLASS_CHARACTERS
    shortened = pc.utf8_slice_codeunits(names.filter(is_long), 0, _CLASS_CHARACTERS)
    names = pc.replace_with_mask(names, is_long, shortened)
    return Coded(classes.code, pc.ascii_trim_whitespace(names))


def _counts_before(nodes: Ints, size: int) -> Ints:
    """For each number up to `size`, how many of the sorted `nodes` are lower."""
    return np.repeat(np.arange(len(nodes) + 1), np.diff(nodes, prepend=-1, append=size))


def _innermost_holders(elements: Elements, latest: Ints) -> Ints:
    """`latest` is the last element to start before each block: its holder, or inside that."""
    # The last entry stands for the parent -1, at which all climbing ends.
    stop_block = np.append(elements.stop_block * ~elements.is_inline, [len(latest)])
    climbing = np.arange(len(latest))
    while len(climbing := climbing[stop_block.take(latest.take(climbing)) <= climbing]):
        latest[climbing] = elements.trees.parent.take(latest.take(climbing))
    return latest


def _link_bytes_before(forest: Forest, places: Ints) -> Ints:
    first, after = without_overlaps(forest, forest.tag.where("a"))
    start, stop = np.append([0], forest.position[first]), np.append([0], forest.position[after])
    link = np.searchsorted(start, places, "right") - 1
    skipped = stop - offsets_of(stop - start)[1:]  # the bytes outside links, up to each
    before: Ints = np.minimum(places, stop.take(link)) - skipped.take(link)
    return before
