"""Views of numbers. Each number is put in bins, and each bin is a term."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy.sparse import csc_array, csr_array

from hypertools.arrays.arrow import find_strings, strings
from hypertools.arrays.numeric import Array, Bools, Floats, Ints, run_starts
from hypertools.features.matrix import Features
from hypertools.features.places import Place
from hypertools.features.source import TermSource
from hypertools.store.web import Web

_BINS = 16
_RANK_STEPS = 6
_SHARE_STEP = 20
_DOUBLINGS_TO_MANY = 2
# What a page has says more to a reader than what it lacks.
_PLAINNESS_OF_A_LACK = 0.3


@dataclass(frozen=True)
class Measure:
    """A number for each page, from one kind of evidence."""

    name: str
    evidence: str
    of: Callable[[Web], Array]
    phrase: str  # follows "It has", with `{}` for the amount and `{s}` for a plural's ending
    typical: float  # above it a page has "many", and below it "few"
    bins_per_doubling: int = 1
    unit: str | None = ""  # None if the number itself would mean nothing to a reader
    many_and_few: tuple[str, str] = ("many", "few")
    plainness: float = 1  # how well a reader understands it, from 0 to 1
    below_two: str = ""  # what to say then, if one of a thing is as good as none

    def values(self, web: Web) -> Array:
        return web.remember(self, lambda: self.of(web))

    def with_direction(self, *, many: bool) -> str:
        word = self.many_and_few[not many]
        if self.typical < 1 and self.unit == "":
            word = "" if many else "no"
        return " ".join(self.phrase.format(word, s="s").split())

    def with_amount(self, amount: int, *, is_mean: bool = False) -> str:
        """`amount` is rounded, and -1 stands for "almost none".

        If `unit` is None, only a direction is said, and `amount` is 1 for "many" and 0 for "few".
        """
        if self.unit is None:
            return self.with_direction(many=bool(amount))
        if amount < 2 and self.below_two:
            return f"{'mostly ' * is_mean}{self.below_two}"
        if amount > 0:
            words = f"{'about ' * is_mean}{amount:,}{self.unit}"
        else:
            words = f"{'almost ' * (amount < 0)}{'none' if self.unit else 'no'}"
        return self.phrase.format(words, s="" if amount == 1 else "s")


@dataclass(frozen=True)
class LogBins(TermSource):
    """Bins that double in width. A value is shared between the two that it lies between."""

    measures: Sequence[Measure]
    is_open_ended = False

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

    @property
    def reads_links(self) -> bool:
        return 2 * sum(m.evidence == "links" for m in self.measures) >= len(self.measures)

    def measure_of(self, term: str) -> Measure | None:
        return self._measure_of_bin.get(term)

    def in_words(self, term: str, spelling: str | None) -> str:
        if not (measure := self.measure_of(term)):
            return super().in_words(term, spelling)
        return self._bin_in_words(measure, term.rpartition("_")[2])

    @cached_property
    def _measure_of_bin(self) -> dict[str, Measure]:
        return {term: measure for measure in self.measures for term in self.bins(measure)}

    def plainness(self, terms: pa.Array) -> Floats:
        def of(term: str) -> float:
            measure = self._measure_of_bin[term]
            lacks = term.endswith(("_near_0", "_near_1") if measure.below_two else "_near_0")
            return measure.plainness * (_PLAINNESS_OF_A_LACK if lacks else 1)

        return np.array([*map(of, terms.to_pylist())], float)

    def example_of(self, terms: pa.Array) -> pa.Array:
        return strings([self._measure_of_bin[term].name for term in terms.to_pylist()])

    def examples_in_words(
        self, web: Web, where: Place, pages: Ints, examples: pa.Array
    ) -> pa.Array:
        used, measure = np.unique(
            find_strings(strings([m.name for m in self.measures]), examples), return_inverse=True
        )
        measures = [self.measures[number] for number in used]
        # The last column makes a mean of the weighted sum.
        read = where.gather(
            np.column_stack([*(m.values(web) for m in measures), np.ones(len(web))])
        )
        values = read[pages, measure] / read[pages, -1]
        has_unit = np.array([m.unit is not None for m in measures])[measure]
        is_many = values > np.array([m.typical for m in measures])[measure]
        shown = np.where(has_unit, np.rint(values), is_many).astype(np.int64)
        # A mean that rounds to 0 is not "none".
        shown[has_unit & (shown == 0) & (values > 1e-4)] = -1
        keys, code = np.unique((shown + 1) * len(used) + measure, return_inverse=True)
        is_mean = len(where.steps) > 0
        words = [
            measures[key % len(used)].with_amount(key // len(used) - 1, is_mean=is_mean)
            for key in keys.tolist()
        ]
        return strings(words).take(code)

    def _bin_in_words(self, measure: Measure, centre: str) -> str:
        if measure.unit is None:
            return measure.with_direction(many=float(centre) > measure.typical)
        if measure.below_two and float(centre) < 2:
            return measure.below_two
        return measure.phrase.format(
            f"about {centre}{measure.unit}", s="" if centre == "1" else "s"
        )

    def term_patterns(self) -> Iterator[tuple[str, str]]:
        terms = [term for measure in self.measures for term in self.bins(measure)]
        yield f"^({'|'.join(map(re.escape, terms))})$", f"a term of this view is like {terms[0]}"

    def allowed(self, terms: pa.Array, evidence: Collection[str]) -> Bools:
        bins = [term for m in self.measures if m.evidence in evidence for term in self.bins(m)]
        return find_strings(strings(bins), terms) >= 0


class ShareBins(LogBins):
    """Bins of equal width, for shares in per cent."""

    def bins(self, measure: Measure) -> list[str]:
        return [f"{measure.name}_near_{share}" for share in range(0, 101, _SHARE_STEP)]

    def position(self, web: Web, measure: Measure) -> Floats:
        position: Floats = measure.values(web) / _SHARE_STEP
        return position


class RankBins(LogBins):
    """Bins of a measure's percentile among the pages of the site."""

    def bins(self, measure: Measure) -> list[str]:
        steps = range(_RANK_STEPS + 1)
        return [f"{measure.name}_percentile_{round(100 * n / _RANK_STEPS)}" for n in steps]

    def _bin_in_words(self, measure: Measure, centre: str) -> str:
        return f"{measure.phrase.format('more', s='s')} than about {centre}% of its site"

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


class Directions(LogBins):
    """Two terms for each measure, `many_...` and `few_...`, both 0 at its typical value."""

    def bins(self, measure: Measure) -> list[str]:
        return [f"many_{measure.name}", f"few_{measure.name}"]

    def features(self, web: Web) -> Features:
        columns = []
        for measure in self.measures:
            value, typical = measure.values(web), measure.typical
            if measure.unit == "%":
                above, below = (value - typical) / (100 - typical), (typical - value) / typical
            else:
                excess, room = np.log2((1 + value) / (1 + typical)), np.log2(1 + typical)
                above, below = excess / _DOUBLINGS_TO_MANY, -excess / min(room, _DOUBLINGS_TO_MANY)
            columns += [above, below]
        matrix = csc_array(np.clip(np.stack(columns, 1), 0, 1).astype(np.float32))
        return Features.of_singles(
            matrix, strings([t for m in self.measures for t in self.bins(m)])
        )

    def in_words(self, term: str, spelling: str | None) -> str:
        measure = self.measure_of(term)
        return measure.with_direction(many=term.startswith("many_")) if measure else term
