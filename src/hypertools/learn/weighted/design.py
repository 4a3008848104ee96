"""The weighted method's features of the training pages, as one linear map that is never formed.

A block is one view read at some places. Its matrix would be `place @ view`, which for neighbours
is nearly dense; applying the two factors in turn costs only the words plus the links.

Every page has two rows: with all its evidence, and without what needs links. A page that nothing
links to is judged by the second.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Array, Ints, offsets_of
from hypertools.arrays.sparse import Sparse
from hypertools.features.places import PLACES, Place, place
from hypertools.features.views import VIEWS, View
from hypertools.learn.training import Training
from hypertools.learn.weighted.term_selection import TermSelection
from hypertools.store.web import Web

_PROBES = 8


@dataclass(frozen=True)
class Block:
    view: View
    matrix: Sparse  # shape (pages, terms)
    terms: pa.Array
    places: dict[str, Place]
    scales: Array  # a factor for each place
    share: float  # of a page's squared length

    @cached_property
    def channels(self) -> list[tuple[str, bool]]:
        """Each place, and whether the view needs links when it is read there."""
        return [(name, self.view.needs_links_at(name)) for name in self.places]


@dataclass(frozen=True)
class Design:
    """Weights have shape (view, then term, then place; classes). Rows are pages, and then again."""

    web: Web
    blocks: list[Block]

    @cached_property
    def offsets(self) -> Ints:
        return offsets_of(np.array([len(b.terms) * len(b.places) for b in self.blocks], np.int64))

    def scores(self, weights: Array) -> Array:
        """Shape (2 * pages, classes)."""
        classes = weights.shape[1]
        read: dict[tuple[str, bool], Array] = {}
        for block, own in zip(self.blocks, np.split(weights, self.offsets[1:-1])):
            scaled = own.reshape(len(block.terms), -1, classes) * block.scales[:, None]
            product = block.matrix @ scaled.reshape(len(block.terms), -1)
            for channel, values in zip(block.channels, np.hsplit(product, len(block.places))):
                read[channel] = read.get(channel, 0) + values
        sums = np.zeros((2, len(self.web), classes), np.float32)
        for (name, needs_links), values in read.items():
            sums[int(not needs_links)] += place(self.web, name).gather(values)
        sums[0] += sums[1]
        return sums.reshape(-1, classes)

    def transposed_product(self, residuals: Array) -> Array:
        """The transpose of `scores`: shape (weights, classes)."""
        linked, unlinked = np.split(residuals.astype(np.float32), 2)
        spread = {
            (name, needs_links): place(self.web, name).spread(
                linked if needs_links else linked + unlinked
            )
            for name, needs_links in {
                channel for block in self.blocks for channel in block.channels
            }
        }
        parts = [np.zeros((0, residuals.shape[1]), np.float32)]
        for block in self.blocks:
            wide = np.hstack(
                [spread[channel] * scale for channel, scale in zip(block.channels, block.scales)]
            )
            parts.append((block.matrix.T @ wide).reshape(-1, residuals.shape[1]))
        return np.concatenate(parts)

    def narrowed(self, used: Array) -> tuple["Design", Ints]:
        """Without the terms that no used weight reads, and the rows of the weights left."""
        blocks, rows = [], [np.zeros(0, np.int64)]
        for block, start, own in zip(self.blocks, self.offsets, np.split(used, self.offsets[1:-1])):
            width = len(block.places)
            if len(terms := np.flatnonzero(own.reshape(-1, width).any(1))):
                matrix, names = block.matrix[:, terms], block.terms.take(terms)
                blocks.append(replace(block, matrix=matrix, terms=names))
                rows.append((start + terms[:, None] * width + np.arange(width)).ravel())
        return replace(self, blocks=blocks), np.concatenate(rows)

    def describe(self) -> tuple[pa.Table, Array]:
        """The place, view and term of each weight, and the scale to write it with."""
        tables = [pa.table(dict.fromkeys(("place", "view", "term"), strings([])))]
        scales = [np.zeros(0)]
        for block in self.blocks:
            term, where = np.divmod(
                np.arange(len(block.terms) * len(block.places)), len(block.places)
            )
            places, view = (
                strings([*block.places]).take(where),
                pa.repeat(block.view.name, len(term)),
            )
            tables.append(pa.table([places, view, block.terms.take(term)], tables[0].column_names))
            scales.append(block.scales[where])
        return pa.concat_tables(tables).combine_chunks(), np.concatenate(scales)


def _shares(view: View, evidence: Collection[str]) -> dict[str, float]:
    """The view's places that the evidence allows. Without URLs, a group is all that look alike."""
    renamed = {} if "url" in evidence else {"group": "lookalikes"}
    shares = {renamed.get(name, name): share for name, share in view.shares.items()}
    return {
        name: share for name, share in shares.items() if {*PLACES[name].evidence} <= {*evidence}
    }


def _block(training: Training, view: View, selection: TermSelection) -> Block | None:
    web, evidence = training.web, training.evidence
    if not (view.is_allowed(evidence) and (shares := _shares(view, evidence))):
        return None
    matrix, terms = selection.of_view(view)
    # Random signs estimate the squared length of each row of `place @ matrix`.
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (len(terms), _PROBES))
    probed, places, scales = matrix @ signs, {}, []
    for name, share in shares.items():
        lengths = np.square(place(web, name).gather(probed)[training.labels.known]).mean(1)
        if (lengths > 1e-8).any():
            places[name] = place(web, name)
            scales.append(np.sqrt(share / lengths[lengths > 1e-8].mean()))
    share = sum(shares[name] for name in places)
    return Block(view, matrix, terms, places, np.array(scales, np.float32), share)


def design(training: Training, selection: TermSelection) -> Design:
    """Scaled so that a page has a squared length of about 1."""
    found = (_block(training, view, selection) for view in VIEWS.values())
    blocks = [block for block in found if block and block.places]
    total = np.float32(sum(block.share for block in blocks))
    return Design(training.web, [replace(b, scales=b.scales / np.sqrt(total)) for b in blocks])
