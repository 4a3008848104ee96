"""The design of a small model: measures as directions, and the page before its neighbours."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, strings
from hypertools.arrays.numeric import Floats, Ints
from hypertools.features.measures import LogBins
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
    """A number for each column, shared by those that would say the same or its opposite.

    Such are the two directions of a measure, and a word in the text and in the content.
    """
    said = [strings([])]
    for block in design.blocks:
        examples, width = block.view.source.example_of(block.terms), len(block.places)
        term, place = np.divmod(np.arange(len(examples) * width), width)
        where = strings([f"{name} {block.view.says}" for name in block.places])
        said.append(pc.binary_join_element_wise(where.take(place), examples.take(term), " "))
    return dictionary_encode(pa.concat_arrays(said))[0]
