"""A page's sizes, and its standing among its site's links."""

from collections.abc import Callable

import numpy as np

from hypertools.arrays.numeric import Array, Floats, Ints
from hypertools.features.measures import Measure
from hypertools.store.web import Web

_PAGERANK_ROUNDS = 20
_DAMPING = 0.85


def _links_in(web: Web) -> Ints:
    return web.graph.reversed.degree


def _links_out(web: Web) -> Ints:
    return web.graph.degree


def _links_both_ways(web: Web) -> Ints:
    graph = web.graph
    return np.bincount(graph.start[graph.has(graph.end, graph.start)], minlength=len(web))


def _anchor_words(web: Web) -> Array:
    return np.bincount(web.links.source, web.snippet_words.lengths[web.links.anchor], len(web))


def _most(degree: Callable[[Web], Ints], *, linking: bool) -> Callable[[Web], Array]:
    """The largest degree among the pages that link to a page, or that it links to."""
    return lambda web: np.maximum(
        (web.graph.reversed if linking else web.graph).best_of_ends(degree(web)), 0
    )


def _sum_over_targets(values: Callable[[Web], Array]) -> Callable[[Web], Array]:
    return lambda web: web.graph.matrix @ values(web).astype(float)


def _received(web: Web, amount: Array | float = 1) -> Floats:
    """What each page gets if every page divides its `amount` among its targets."""
    received: Floats = web.graph.reversed.matrix @ (amount * (1 / np.maximum(_links_out(web), 1)))
    return received


def _pagerank(web: Web) -> Floats:
    """Less the 1 that every page starts with."""
    pagerank = np.ones(len(web))
    for _ in range(_PAGERANK_ROUNDS):
        pagerank = 1 + _DAMPING * _received(web, pagerank)
    return pagerank - 1


SIZES = (
    Measure("links_in", "links", _links_in),
    Measure("links_out", "links", _links_out),
    Measure("links_both_ways", "links", _links_both_ways),
    Measure("text_words", "text", lambda web: web.words["text"].lengths),
    Measure("title_words", "title", lambda web: web.words["title"].lengths),
    Measure("anchor_words", "anchors", _anchor_words),
)
STANDING = (
    Measure("most_links_out_of_a_linking_page", "links", _most(_links_out, linking=True)),
    Measure("most_links_into_a_linking_page", "links", _most(_links_in, linking=True)),
    Measure("most_links_out_of_a_linked_page", "links", _most(_links_out, linking=False)),
    Measure("most_links_into_a_linked_page", "links", _most(_links_in, linking=False)),
    Measure("links_to_dead_ends", "links", _sum_over_targets(lambda web: _links_out(web) == 0)),
    Measure("pages_only_it_links_to", "links", _sum_over_targets(lambda web: _links_in(web) == 1)),
    Measure(
        "share_of_links_given",
        "links",
        _sum_over_targets(lambda web: 1 / np.maximum(_links_in(web), 1)),
        2,
    ),
    Measure("share_of_links_received", "links", _received, 3),
    Measure("pagerank", "links", _pagerank, 2),
)
