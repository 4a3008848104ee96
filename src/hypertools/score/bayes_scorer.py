"""Scoring pages with Naive Bayes, whose log-odds add up as weights do."""

from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Array, Floats
from hypertools.features.matrix import Features
from hypertools.features.source import TermSource
from hypertools.features.stem_counts import content_counts
from hypertools.rules.calibration import softmax
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.web import Web


@dataclass(frozen=True)
class _StemCounts(TermSource):
    field: str

    def features(self, web: Web) -> Features:
        return Features.of_singles(content_counts(web, self.field), web.vocabulary.stems)


class BayesScorer(WeightScorer):
    """It reads plain counts, and its sums need no calibration."""

    _precision = np.float64

    def _fields(self) -> set[str]:
        return {view.partition(" ")[0] for view in self.weights}

    def _source(self, view: str) -> TermSource:
        return _StemCounts(view.partition(" ")[0])

    def _probabilities(self, web: Web, sums: Floats, centred_sums: Floats) -> tuple[Floats, Array]:
        if self.model.settings.get("posterior") == "all_classes":
            return self._decided(softmax(sums), exclusive=True)
        against_rest = softmax(np.column_stack([sums.ravel(), np.zeros(sums.size)]))
        return self._decided(against_rest[:, 0].reshape(sums.shape), exclusive=False)
