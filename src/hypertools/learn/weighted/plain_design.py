"""The design of a small model: measures as directions, and the page before its neighbours."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hypertools.arrays.arrow import dictionary_encode
from hypertools.arrays.numeric import Floats, Ints
from hypertools.features.measures import Directions, LogBins
from hypertools.features.views import VIEWS, View
from hypertools.learn.weighted.design import Design

# One word of other pages mostly marks one site's group of pages, and says little on another site.
_SHARE_ELSEWHERE = 0.1
_SHARES_OF_DIRECTIONS = {
    "link_counts": {"page": 0.15, "linking_pages": 0.15, "linked_pages": 0.15},
    "position": {"page": 0.05},
    "build": {"page": 0.35, "group": 0.3, "child_pages": 0.3},
}


def plain_views() -> Iterator[View]:
    for view in VIEWS.values():
        if view.name in _SHARES_OF_DIRECTIONS:
            yield replace(view, shares=_SHARES_OF_DIRECTIONS[view.name])
        elif not isinstance(view.source, LogBins):
            shares = {
                name: share if name == "page" else share * _SHARE_ELSEWHERE
                for name, share in view.shares.items()
            }
            yield replace(view, shares=shares)


def plainness(design: Design) -> Floats:
    """How well a reader understands each column, from 0 to 1."""
    own = (np.repeat(b.view.source.plainness(b.terms), len(b.places)) for b in design.blocks)
    return np.concatenate([np.zeros(0), *own])


def subjects(design: Design) -> Ints:
    """A number for each column. The two directions of a measure at one place share theirs."""
    subject = np.arange(design.offsets[-1])
    for block, start, stop in zip(design.blocks, design.offsets, design.offsets[1:]):
        if isinstance(source := block.view.source, Directions):
            measure, width = dictionary_encode(source.example_of(block.terms))[0], len(block.places)
            subject[start:stop] = (start + measure[:, None] * width + np.arange(width)).ravel()
    return subject
