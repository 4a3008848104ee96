"""First-Order Hubs as the thesis has it (Algorithms 8, 9 and 10), for many sites at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Floats, Ints
from hypertools.arrays.sparse import Sparse, presence, tally
from hypertools.rules.clauses import Clause, LinkTo
from hypertools.rules.facts import Facts
from hypertools.rules.matcher import match
from hypertools.store.web import Web

PLAIN_PATTERN = Clause(("A", "Hub"), "", 0, (LinkTo("Hub", "A"),))
_ROUNDS = 200
_SETTLED = 1e-7
# With several hub variables, a site's tuples are sampled down to this many for each link.
_TUPLES_PER_LINK = 10


@dataclass(frozen=True)
class Hubs:
    """`hub_of` has a row for each tuple of hub pages, and `page` is each one's first page."""

    hub_of: Sparse
    page: Ints


def find_hubs(web: Web, pattern: Clause) -> Hubs:
    """Every way to fill a pattern's hub variables, and the pages that each then points to."""
    if pattern.body == PLAIN_PATTERN.body and pattern.head == PLAIN_PATTERN.head:
        return Hubs(web.graph.matrix, np.arange(len(web)))
    rows, facts = [], Facts(web)
    # Site by site, so that the sample of one site cannot depend on the others.
    for site, (start, stop) in enumerate(zip(web.site_offsets, web.site_offsets[1:])):
        links = int(web.graph.offsets[stop] - web.graph.offsets[start])
        if links:
            within = {pattern.head[0]: web.site == site}
            tuples = match(
                facts, pattern.body, pattern.head, within, _TUPLES_PER_LINK * links + 10_000
            )
            rows.append(np.stack([tuples[name] for name in pattern.head], 1))
    found = np.concatenate([np.zeros((0, len(pattern.head)), np.int64), *rows])
    hub = np.zeros(len(found), np.int64)
    for pages in found.T[1:]:
        _, first, hub = np.unique(hub * len(web) + pages, return_index=True, return_inverse=True)
    return Hubs(presence(tally(hub, found[:, 0], (len(first), len(web)))), found[first, 1])


def iterate(web: Web, hubs: Sequence[Hubs], guess: Floats, scale: float) -> tuple[Floats, Floats]:
    """The authority score of each page, and its score as a hub.

    Each round scales a site's authority scores to a largest value of `scale`, and adds `guess`.
    """
    starts = web.site_offsets[:-1]
    authority = np.ones(len(web))
    moving = np.ones(len(starts), bool)
    for _ in range(_ROUNDS):
        found = np.sum(
            [np.zeros(len(web)), *(h.hub_of.T @ (h.hub_of @ authority) for h in hubs)], 0
        )
        largest = np.maximum.reduceat(found, starts)
        updated = guess + scale * found / np.maximum(largest, 1e-300)[web.site]
        change = np.maximum.reduceat(np.abs(updated - authority), starts)
        authority = np.where(moving[web.site], updated, authority)
        moving &= change > _SETTLED
        if not moving.any():
            break
    as_hub = np.zeros(len(web))
    for found_hubs in hubs:
        np.maximum.at(as_hub, found_hubs.page, found_hubs.hub_of @ authority)
    return authority, as_hub
