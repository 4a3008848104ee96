"""The weighted method's features of the training pages, as one linear map that is never formed.

A block is one view read at some places. Its matrix would be `place @ view`, which for neighbours
is nearly dense; applying the two factors in turn costs only the words plus the links.

Every page has two rows: with all its evidence, and without what needs links. A page that nothing
links to is judged by the second.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Array, Ints, distinct, offsets_of
from hypertools.arrays.sparse import Sparse
from hypertools.features.places import PLACES, place
from hypertools.features.views import View
from hypertools.learn.training import Training
from hypertools.learn.weighted.term_selection import TermSelection
from hypertools.store.web import Web

_PROBES = 8


@dataclass(frozen=True)
class Block:
    view: View
    matrix: Sparse  # shape (pages, terms)
    terms: pa.Array
    places: list[str]
    scales: Array  # a factor for each place
    share: float  # of a page's squared length

    @cached_property
    def channels(self) -> list[tuple[str, bool]]:
        """Each place, and whether the view needs links when it is read there."""
        return [(name, self.view.needs_links_at(name)) for name in self.places]

    @cached_property
    def transposed(self) -> Sparse:
        return self.matrix.T


@dataclass(frozen=True)
class Design:
    """Weights have shape (view, then term, then place; classes). Rows are pages, and then again."""

    web: Web
    blocks: list[Block]

    @cached_property
    def offsets(self) -> Ints:
        return offsets_of(np.array([len(b.terms) * len(b.places) for b in self.blocks], np.int64))

    @cached_property
    def channels(self) -> list[tuple[str, bool]]:
        return sorted({channel for block in self.blocks for channel in block.channels})

    @cached_property
    def entries(self) -> Ints:
        """For each column, on how many pages its term is."""
        sizes = (np.repeat(np.diff(b.matrix.indptr), len(b.places)) for b in self.blocks)
        return np.concatenate([np.zeros(0, np.int64), *sizes])

    def gather(self, read: Array) -> Array:
        """From the sums that each channel reads, of shape (channels, pages, classes), to scores."""
        sums = np.zeros((2, *read.shape[1:]), np.float32)
        for (name, needs_links), values in zip(self.channels, read):
            sums[int(not needs_links)] += place(self.web, name).gather(values)
        sums[0] += sums[1]
        return sums.reshape(-1, read.shape[2])

    def spread(self, residuals: Array) -> Array:
        """The transpose of `gather`."""
        linked, unlinked = np.split(residuals.astype(np.float32), 2)
        both, spread = linked + unlinked, np.empty((len(self.channels), *linked.shape), np.float32)
        for number, (name, needs_links) in enumerate(self.channels):
            spread[number] = place(self.web, name).spread(linked if needs_links else both)
        return spread

    def scores(self, weights: Array) -> Array:
        """Shape (2 * pages, classes)."""
        classes = weights.shape[1]
        read = np.zeros((len(self.channels), len(self.web), classes), np.float32)
        for block, own in zip(self.blocks, np.split(weights, self.offsets[1:-1])):
            scaled = own.reshape(len(block.terms), -1, classes) * block.scales[:, None]
            product = block.matrix @ scaled.reshape(len(block.terms), -1)
            for where, channel in enumerate(map(self.channels.index, block.channels)):
                read[channel] += product[:, where * classes : (where + 1) * classes]
        return self.gather(read)

    def transposed_product(self, residuals: Array) -> Array:
        """The transpose of `scores`: shape (weights, classes)."""
        spread = dict(zip(self.channels, self.spread(residuals)))
        parts = [np.zeros((0, residuals.shape[1]), np.float32)]
        for block in self.blocks:
            wide = np.hstack(
                [spread[channel] * scale for channel, scale in zip(block.channels, block.scales)]
            )
            parts.append((block.transposed @ wide).reshape(-1, residuals.shape[1]))
        return np.concatenate(parts)

    def locate(self, columns: Ints) -> Iterator[tuple[Block, Ints, Ints, Ints]]:
        """Each block that has some of the columns: which they are, their terms and their places."""
        of_column = np.searchsorted(self.offsets, columns, "right") - 1
        for number in distinct(of_column).tolist():
            block, own = self.blocks[number], np.flatnonzero(of_column == number)
            term, where = np.divmod(columns[own] - self.offsets[number], len(block.places))
            yield block, own, term, where

    def columns(self, columns: Ints, rows: Ints) -> Array:
        """Some of the matrix, transposed: shape (columns, rows)."""
        half, pages = np.divmod(rows, len(self.web))
        values = np.zeros((len(columns), len(rows)), np.float32)
        for block, own, term, where in self.locate(columns):
            of_terms = block.matrix[:, term].toarray() * block.scales[where]
            for number in distinct(where).tolist():
                (name, needs_links), here = block.channels[number], where == number
                read = place(self.web, name).gather(of_terms[:, here])[pages].T
                values[own[here]] = read * (half == 0) if needs_links else read
        return values

    def describe(self, columns: Ints) -> tuple[pa.Table, Array]:
        """The place, view and term of some columns, and the scale to write each weight with."""
        tables = [pa.table(dict.fromkeys(("place", "view", "term"), strings([])))]
        scales, order = np.zeros(len(columns)), [columns[:0]]
        for block, own, term, where in self.locate(columns):
            places, view = strings(block.places).take(where), pa.repeat(block.view.name, len(own))
            tables.append(pa.table([places, view, block.terms.take(term)], tables[0].column_names))
            scales[own] = block.scales[where]
            order.append(own)
        return pa.concat_tables(tables).take(np.argsort(np.concatenate(order))), scales


def _shares(view: View, evidence: Collection[str]) -> dict[str, float]:
    """The view's places that the evidence allows. Without URLs, a group is all that look alike."""
    renamed = {} if "url" in evidence else {"group": "lookalikes"}
    shares = {renamed.get(name, name): share for name, share in view.shares.items()}
    return {
        name: share for name, share in shares.items() if {*PLACES[name].evidence} <= {*evidence}
    }


def _block(training: Training, view: View, selection: TermSelection, roots: bool) -> Block | None:
    web, evidence = training.web, training.evidence
    if not (view.is_allowed(evidence) and (shares := _shares(view, evidence))):
        return None
    matrix, terms = selection.of_view(view)
    matrix = view.source.damped(matrix) if roots else matrix
    # Random signs estimate the squared length of each row of `place @ matrix`.
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (len(terms), _PROBES))
    probed, places, scales = matrix @ signs, [], []
    for name, share in shares.items():
        lengths = np.square(place(web, name).gather(probed)[training.labels.known]).mean(1)
        if (lengths > 1e-8).any():
            places.append(name)
            scales.append(np.sqrt(share / lengths[lengths > 1e-8].mean()))
    share = sum(shares[name] for name in places)
    return Block(view, matrix, terms, places, np.array(scales, np.float32), share)


def design(
    training: Training, selection: TermSelection, views: Iterable[View], *, roots: bool = False
) -> Design:
    """Scaled so that a page has a squared length of about 1. `roots` damps the terms' values."""
    found = (_block(training, view, selection, roots) for view in views)
    blocks = [block for block in found if block and block.places]
    total = np.float32(sum(block.share for block in blocks))
    return Design(training.web, [replace(b, scales=b.scales / np.sqrt(total)) for b in blocks])
