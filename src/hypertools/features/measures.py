"""Views of numbers. Each number is put in bins, and each bin is a term."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hypertools.arrays.arrow import find_strings, strings
from hypertools.arrays.numeric import Array, Bools, Floats, run_starts
from hypertools.features.matrix import Features
from hypertools.features.source import TermSource
from hypertools.store.web import Web

_BINS = 16
_RANK_STEPS = 6


@dataclass(frozen=True)
class Measure:
    """A number for each page, from one kind of evidence."""

    name: str
    evidence: str
    of: Callable[[Web], Array]
    bins_per_doubling: int = 1

    def values(self, web: Web) -> Array:
        return web.remember(self, lambda: self.of(web))


@dataclass(frozen=True)
class LogBins(TermSource):
    """Bins that double in width. A value is shared between the two that it lies between."""

    measures: Sequence[Measure]

    def bins(self, measure: Measure) -> list[str]:
        steps = measure.bins_per_doubling
        return [f"{measure.name}_near_{round(2 ** (n / steps) - 1, 1):g}" for n in range(_BINS)]

    def position(self, web: Web, measure: Measure) -> Floats:
        """Where each page lies among the bins, as a fractional bin number."""
        position: Floats = measure.bins_per_doubling * np.log2(1 + measure.values(web))
        return position

    def features(self, web: Web) -> Features:
        names: list[str] = []
        columns, shares = [], []
        for measure in self.measures:
            bins = self.bins(measure)
            position = np.minimum(self.position(web, measure), len(bins) - 1.001)
            lower = np.floor(position)
            columns += [len(names) + lower, len(names) + lower + 1]
            shares += [1 - (position - lower), position - lower]
            names += bins
        data = np.stack(shares, 1, dtype=np.float32, casting="same_kind")  # (pages, 2 * measures)
        data /= np.float32(np.sqrt(len(self.measures)))
        offsets = np.arange(len(data) + 1, dtype=np.int32) * data.shape[1]
        indices = np.stack(columns, 1).astype(np.int32).ravel()
        matrix = csr_array((data.ravel(), indices, offsets), (len(data), len(names)))
        matrix.eliminate_zeros()
        return Features.of_singles(matrix, strings(names))

    def term_patterns(self) -> Iterator[tuple[str, str]]:
        terms = [term for measure in self.measures for term in self.bins(measure)]
        yield f"^({'|'.join(map(re.escape, terms))})$", f"a term is a bin, such as {terms[2]}"

    def allowed(self, terms: pa.Array, evidence: Collection[str]) -> Bools:
        bins = [term for m in self.measures if m.evidence in evidence for term in self.bins(m)]
        return find_strings(strings(bins), terms) >= 0


class RankBins(LogBins):
    """Bins of a measure's percentile among the pages of the site."""

    def bins(self, measure: Measure) -> list[str]:
        steps = range(_RANK_STEPS + 1)
        return [f"{measure.name}_percentile_{round(100 * n / _RANK_STEPS)}" for n in steps]

    def position(self, web: Web, measure: Measure) -> Floats:
        key = web.site.astype(np.int64) << 32 | measure.values(web).astype(np.int64)
        order = np.argsort(key)
        starts = np.flatnonzero(run_starts(key[order]))
        ties = np.diff(starts, append=len(key))
        rank = np.empty(len(key))
        rank[order] = np.repeat(starts + ties / 2, ties)  # equal values share their middle rank
        position: Floats = _RANK_STEPS * (
            (rank - web.site_offsets[web.site]) / web.site_sizes[web.site]
        )
        return position
