"""From many pages' trees to columns: text, headings, anchors and contexts, all at once."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints
from hypertools.arrays.spans import bytes_of, cut
from hypertools.crawl.html import markup
from hypertools.crawl.html.forest import SPACE, Forest, forest_of, joined, trimmed, without_overlaps
from hypertools.crawl.html.markup import Nodes, Page
from hypertools.crawl.html.structure import Structure
from hypertools.store.schemas import METADATA
from hypertools.urls.identity import ROUTE_MARKS

ANCHOR_BYTES = 400
CONTEXT_BYTES = 100  # on each side of the anchor
TITLE_CHARACTERS = 1_000
_MICRODATA, _MOST_MICRODATA = ("itemtype", "itemprop"), 100


def content_table(pages: Sequence[Page]) -> pa.Table:
    """One row for each page, with its links, elements and blocks as lists.

    Places in the text are byte offsets, and elements and blocks are numbered within their page.
    """
    nodes = [page.nodes for page in pages]
    forest = forest_of(nodes)
    bounds = forest.position[forest.page_nodes]
    page_start, page_stop = trimmed(forest.text, bounds[:-1], bounds[1:])
    first, after = without_overlaps(forest, forest.tag.where(*markup.HEADINGS))
    headings = cut(
        forest.text, *trimmed(forest.text, forest.position[first], forest.position[after])
    )
    headings = pc.binary_join(_by_page(forest.pages_of(first), len(pages), headings), " ")
    link_elements, links = _links(forest, pages, page_start)
    link_page = forest.pages_of(forest.node[link_elements])
    structure = Structure.of(forest, nodes)
    style_page, styles, style = structure.styles()
    return pa.table(
        {
            "title": strings([tidy(page.head.title or "") for page in pages]),
            "headings": pc.ascii_trim(headings, " "),
            "text": cut(forest.text, page_start, page_stop),
            "base": strings([page.head.base or "" for page in pages]),
            "language": strings([page.head.language for page in pages]),
            "metadata": _metadata(pages),
            "links": _rows_by_page(
                link_page, len(pages), links | structure.link_columns(link_elements)
            ),
            "styles": _rows_by_page(style_page, len(pages), styles),
            "elements": _rows_by_page(
                structure.elements.page, len(pages), structure.element_columns(style)
            ),
            "blocks": _rows_by_page(
                structure.blocks.page, len(pages), structure.block_columns(page_start)
            ),
        }
    )


def _metadata(pages: Sequence[Page]) -> pa.Array:
    pairs = []
    for page in pages:
        microdata = {
            (name, tidy(value)): None
            for name, values in zip(markup.MARKING_ATTRIBUTES, page.nodes.marks)
            if name in _MICRODATA and any(values)
            for value in dict.fromkeys(filter(None, values))
        }
        pairs.append([*page.head.metadata, *islice(microdata, _MOST_MICRODATA)])
    return pa.array(pairs, METADATA)


def _links(forest: Forest, pages: Sequence[Page], page_start: Ints) -> tuple[Ints, dict[str, Any]]:
    """The elements that lead away from their page, and the address and words of each."""
    text, position = forest.text, forest.position
    nodes = [page.nodes for page in pages]
    is_link, hrefs = _hrefs(pages)
    elements = forest.tag.where(*markup.LINKS)[is_link]
    first, after = without_overlaps(forest, elements)
    start, stop = position[first], position[after]
    stop = _whole_words(text, stop, np.minimum(stop, start + ANCHOR_BYTES), -1)
    edges = forest.edges
    next_edge = np.searchsorted(edges, first, "right")
    block_start, block_stop = (
        position[edges[next_edge - 1]],
        np.maximum(position[edges[next_edge]], stop),
    )
    context_start, context_stop = trimmed(
        text,
        _whole_words(text, block_start, np.maximum(block_start, start - CONTEXT_BYTES), 1),
        _whole_words(text, block_stop, np.minimum(block_stop, stop + CONTEXT_BYTES), -1),
    )
    in_page = np.where(
        context_stop > context_start, context_start - page_start[forest.pages_of(first)], 0
    )
    columns = {
        "href": hrefs,
        "anchor": _named(cut(text, *trimmed(text, start, stop)), forest, nodes, first, after),
        "context_start": in_page.astype(np.int32),
        "context_stop": (in_page + context_stop - context_start).astype(np.int32),
    }
    return elements, columns


def _hrefs(pages: Sequence[Page]) -> tuple[Bools, pa.Array]:
    """Which addresses lead away from their page, and those without any fragment but a route."""
    addresses = strings(joined(page.nodes.addresses for page in pages)).fill_null(markup.NO_LINK)
    data, offsets = bytes_of(addresses)
    start, end = offsets[:-1], offsets[1:]
    marks = np.append(np.flatnonzero(data == ord("#")), [len(data)] * 2)
    first = np.searchsorted(marks, start)
    stop = np.minimum(marks[first], end)
    has_routes = np.repeat([p.has_routes for p in pages], [len(p.nodes.addresses) for p in pages])
    routed = np.flatnonzero(has_routes & (stop + 1 < end))
    routed = routed[np.isin(data[stop[routed] + 1], [ord(mark[1]) for mark in ROUTE_MARKS])]
    stop[routed] = np.minimum(marks[first[routed] + 1], end[routed])
    is_link = (stop > start) | (start == end)
    return is_link, cut(data, start[is_link], stop[is_link])


def _by_page(page: Ints, pages: int, values: pa.Array) -> pa.Array:
    """A list for each page. `page` is sorted."""
    return pa.ListArray.from_arrays(
        np.searchsorted(page, np.arange(pages + 1)).astype(np.int32), values
    )


def _rows_by_page(page: Ints, pages: int, columns: Mapping[str, Any]) -> pa.Array:
    return _by_page(page, pages, pa.StructArray.from_arrays(columns.values(), columns))


def _named(
    anchors: pa.Array, forest: Forest, nodes: Sequence[Nodes], first: Ints, after: Ints
) -> pa.Array:
    """Give a link with no text its own name, or that of its first image."""
    names = strings(joined(page.names for page in nodes))
    has_name = to_numpy(names.is_valid())
    named = forest.node[forest.tag.where("img", *markup.LINKS[1:])][has_name]
    nearest = np.searchsorted(named, first)
    is_inside = np.append(named, [len(forest.position)])[nearest] < after
    unnamed = (to_numpy(pc.binary_length(anchors)) == 0) & is_inside
    found = names.filter(has_name).take(nearest[unnamed]).to_pylist()
    tidied = strings([tidy(name)[: ANCHOR_BYTES // 4] for name in found])
    return pc.replace_with_mask(anchors, pa.array(unnamed), tidied)


def tidy(text: str) -> str:
    return " ".join(text[: 4 * TITLE_CHARACTERS].split())[:TITLE_CHARACTERS]


def contexts(texts: pa.Array, page: Ints, links: pa.StructArray) -> pa.Array:
    """The context of each link, from the text of its page."""
    data, offsets = bytes_of(texts)
    start, stop = (to_numpy(links.field(name)) for name in ("context_start", "context_stop"))
    return cut(data, offsets[page] + start, offsets[page] + stop)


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
