"""The weighted method's features of the training pages, as one linear map that is never formed.

A block is one view read at one place. Its matrix would be `place @ view`, which for neighbours
is nearly dense; applying the two factors in turn costs only the words plus the links.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Array, Ints, offsets_of
from hypertools.arrays.sparse import Sparse
from hypertools.features.places import Place, place
from hypertools.features.views import VIEWS, View
from hypertools.learn.training import Training
from hypertools.learn.weighted.term_selection import TermSelection
from hypertools.rules.calibration import centred
from hypertools.store.web import Web

_PROBES = 8


@dataclass(frozen=True)
class Block:
    """`matrix` is the view's pages by `terms`; `scales` has one factor for each of `places`."""

    view: View
    matrix: Sparse
    terms: pa.Array
    places: dict[str, Place]
    scales: Array

    @cached_property
    def transposed(self) -> Sparse:
        return self.matrix.T


@dataclass(frozen=True)
class Design:
    """A weight's row is found by view, then by term, then by place. Columns are classes."""

    web: Web
    blocks: list[Block]
    is_centred: bool = True

    def _centred(self, values: Array) -> Array:
        return centred(self.web, values) if self.is_centred else values

    @cached_property
    def offsets(self) -> Ints:
        return offsets_of(np.array([len(b.terms) * len(b.places) for b in self.blocks], np.int64))

    def scores(self, weights: Array) -> Array:
        """Pages by classes, less the share of the site's mean that scoring takes away."""
        classes = weights.shape[1]
        by_place: dict[str, Array] = {"page": np.zeros((len(self.web), classes), np.float32)}
        for block, own in zip(self.blocks, np.split(weights, self.offsets[1:-1])):
            read = block.matrix @ own.reshape(len(block.terms), -1)
            read = read.reshape(len(read), -1, classes) * block.scales[:, None]
            for number, name in enumerate(block.places):
                by_place[name] = by_place.get(name, 0) + read[:, number]
        return self._centred(np.sum([place(self.web, p).gather(v) for p, v in by_place.items()], 0))

    def transposed_product(self, residuals: Array) -> Array:
        """The transpose of `scores`: weights by classes."""
        residuals = self._centred(residuals.astype(np.float32))
        places = {name: where for block in self.blocks for name, where in block.places.items()}
        spread = {name: where.spread(residuals) for name, where in places.items()}
        parts = [np.zeros((0, residuals.shape[1]), np.float32)]
        for block in self.blocks:
            wide = np.hstack(
                [spread[name] * scale for name, scale in zip(block.places, block.scales)]
            )
            parts.append((block.transposed @ wide).reshape(-1, residuals.shape[1]))
        return np.concatenate(parts)

    def narrowed(self, used: Array) -> tuple["Design", Ints]:
        """Without the terms that no used weight reads, and the rows of the weights left."""
        blocks, rows = [], [np.zeros(0, np.int64)]
        for block, start, own in zip(self.blocks, self.offsets, np.split(used, self.offsets[1:-1])):
            width = len(block.places)
            if len(terms := np.flatnonzero(own.reshape(-1, width).any(1))):
                blocks.append(
                    replace(block, matrix=block.matrix[:, terms], terms=block.terms.take(terms))
                )
                rows.append((start + terms[:, None] * width + np.arange(width)).ravel())
        return replace(self, blocks=blocks), np.concatenate(rows)

    def of_the_page_alone(self) -> "Design":
        """Only what a page itself holds, for judging pages whose neighbours are missing."""
        kept = [b for b in self.blocks if "page" in b.places and not b.view.needs_neighbours]
        gain = np.sqrt(
            _length(self.blocks) / sum(b.view.shares["page"] for b in kept) if kept else 1
        )
        blocks = [
            replace(b, places={"page": b.places["page"]}, scales=b.scales[:1] * np.float32(gain))
            for b in kept
        ]
        return Design(self.web, blocks, is_centred=False)

    def describe(self) -> tuple[pa.Table, Array]:
        """The place, view and term of each weight, and the scale to write it with."""
        tables = [pa.table(dict.fromkeys(("place", "view", "term"), strings([])))]
        scales = [np.zeros(0)]
        for block in self.blocks:
            term, where = np.divmod(
                np.arange(len(block.terms) * len(block.places)), len(block.places)
            )
            columns = (
                strings([*block.places]).take(where),
                pa.repeat(block.view.name, len(term)),
                block.terms.take(term),
            )
            tables.append(pa.table(columns, tables[0].column_names))
            scales.append(block.scales[where])
        return pa.concat_tables(tables).combine_chunks(), np.concatenate(scales)


def _length(blocks: list[Block]) -> np.float32:
    return np.float32(sum(block.view.shares[name] for block in blocks for name in block.places))


def _blocks(training: Training, selection: TermSelection) -> Iterator[Block]:
    web, evidence, labelled = training.web, training.evidence, training.labels.known
    for view in VIEWS.values():
        if not (view.shares and view.is_allowed(evidence)):
            continue
        found = view.source.features(web)
        columns = selection.columns(found)
        columns = columns[view.source.allowed(found.terms(columns), evidence)]
        matrix = found.matrix[:, columns]
        # Random signs estimate the squared length of each row of `place @ matrix`.
        signs = np.random.default_rng(0).choice(
            np.array([-1, 1], np.float32), (len(columns), _PROBES)
        )
        probed = matrix @ signs
        places, scales = {}, []
        for name, share in view.shares.items():
            if name == "page" or "links" in evidence:
                lengths = np.square(place(web, name).gather(probed)[labelled]).mean(1)
                if (lengths > 1e-8).any():
                    places[name] = place(web, name)
                    scales.append(np.sqrt(share / lengths[lengths > 1e-8].mean()))
        if places:
            yield Block(view, matrix, found.terms(columns), places, np.array(scales, np.float32))


def design(training: Training, *, across_sites: bool) -> Design:
    """Scaled so that a page has a squared length of about 1."""
    selection = TermSelection(training.web, training.labels, across_sites=across_sites)
    blocks = list(_blocks(training, selection))
    total = _length(blocks)
    return Design(training.web, [replace(b, scales=b.scales / np.sqrt(total)) for b in blocks])
