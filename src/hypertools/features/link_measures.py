"""A page's sizes, and its standing among its site's links."""

from collections.abc import Callable
from dataclasses import replace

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


_HIGH_AND_LOW = ("a high", "a low")
SIZES = (
    Measure("links_in", "links", _links_in, "links from {} page{s}", 3.5),
    Measure("links_out", "links", _links_out, "links to {} page{s} of its site", 3.5),
    Measure("links_both_ways", "links", _links_both_ways, "links both ways with {} page{s}", 1.5),
    Measure("text_words", "text", lambda web: web.words["text"].lengths, "{} word{s}", 300),
    Measure(
        "title_words",
        "title",
        lambda web: web.words["title"].lengths,
        "{} word{s} in its title",
        5.5,
    ),
    Measure("anchor_words", "anchors", _anchor_words, "{} word{s} in links", 40),
)
_STANDING = (
    Measure(
        "most_links_out_of_a_linking_page",
        "links",
        _most(_links_out, linking=True),
        "{} page{s} on the longest list that it is on",
        15.5,
    ),
    Measure(
        "most_links_into_a_linking_page",
        "links",
        _most(_links_in, linking=True),
        "{} link{s} into the best-known page that links to it",
        7.5,
    ),
    Measure(
        "most_links_out_of_a_linked_page",
        "links",
        _most(_links_out, linking=False),
        "{} page{s} on the longest list that it links to",
        15.5,
    ),
    Measure(
        "most_links_into_a_linked_page",
        "links",
        _most(_links_in, linking=False),
        "{} link{s} into the best-known page that it links to",
        7.5,
    ),
    Measure(
        "links_to_dead_ends",
        "links",
        _sum_over_targets(lambda web: _links_out(web) == 0),
        "{} link{s} to pages that lead no further",
        0.5,
    ),
    Measure(
        "pages_only_it_links_to",
        "links",
        _sum_over_targets(lambda web: _links_in(web) == 1),
        "{} link{s} to pages that nothing else links to",
        0.5,
    ),
    Measure(
        "share_of_links_given",
        "links",
        _sum_over_targets(lambda web: 1 / np.maximum(_links_in(web), 1)),
        "{} share of the links that lead to other pages",
        1,
        2,
        None,
        _HIGH_AND_LOW,
    ),
    Measure(
        "share_of_links_received",
        "links",
        _received,
        "{} share of the links on the pages that link to it",
        0.5,
        3,
        None,
        _HIGH_AND_LOW,
    ),
    Measure(
        "pagerank",
        "links",
        _pagerank,
        "{} standing among its site's links",
        1,
        2,
        None,
        _HIGH_AND_LOW,
    ),
)
# Such numbers tell a program more than a person.
STANDING = tuple(replace(measure, plainness=0.2) for measure in _STANDING)
