"""The stronger classifier peer: gradient-boosted trees on the evidence of the default method.

It reads hypertools' own views at the same places, groups and parents included, so that the two
differ only in the learner. Trees want few, dense columns: they get each measure as a plain number,
and of the other views the terms with the highest chi-squared.
"""

import numpy as np
from scipy.sparse import csr_array
from sklearn.ensemble import HistGradientBoostingClassifier

from hypertools.features.measures import LogBins, RankBins
from hypertools.features.places import PLACES, place
from hypertools.features.views import VIEWS

TERMS = 1_000  # divided among the views and places by their shares
SETTINGS = {
    "max_iter": 100,
    "learning_rate": 0.1,
    "max_leaf_nodes": 8,
    "min_samples_leaf": 20,
    "max_features": 0.1,
    "max_bins": 32,
    "l2_regularization": 1.0,
    "early_stopping": False,
    "random_state": 0,
}


class Evidence:
    """All that can be read of a web's pages. A page's values depend on its own site alone."""

    def __init__(self, web, kinds):
        self.site, self.terms, numbers = web.site, [], []
        for view in VIEWS.values():
            source, places = view.source, _places(web, view, kinds)
            if not places or isinstance(source, RankBins):
                continue
            if isinstance(source, LogBins):
                values = [m.values(web) for m in source.measures if m.evidence in kinds]
                numbers += [at.gather(np.log1p(np.column_stack(values))) for at, _ in places]
            else:
                self.terms.append((source.features(web).matrix, places))
        self.numbers = np.hstack(numbers)


def _places(web, view, kinds):
    """Each place where the view is read, and its share."""
    renamed = {} if "url" in kinds else {"group": "lookalikes"}
    shares = {renamed.get(name, name): share for name, share in view.shares.items()}
    return [
        (place(web, name), share)
        for name, share in shares.items()
        if {*PLACES[name].evidence, *view.evidence} <= {*kinds}
    ]


class Trees:
    def __init__(self, evidence, known, positive):
        """`known` marks the training pages, and `positive` has shape (pages, classes)."""
        label, self.classes = positive.argmax(1), positive.shape[1]
        # As in the default method, a page weighs 1 / sqrt(its class's pages on its site).
        cell = evidence.site * self.classes + label
        weights = known / np.sqrt(np.maximum(np.bincount(cell, known), 1))[cell]
        weights /= weights[known].mean()
        terms = _best_terms(evidence, known, positive * weights[:, None])
        self.features = np.hstack([evidence.numbers, *terms])
        self.model = HistGradientBoostingClassifier(class_weight="balanced", **SETTINGS)
        self.model.fit(self.features[known], label[known], weights[known])

    def probabilities(self, pages):
        chances = np.zeros((pages.sum(), self.classes))
        chances[:, self.model.classes_] = self.model.predict_proba(self.features[pages])
        return chances


def _best_terms(evidence, known, targets):
    """For each view and place, the values of its best terms among those of two training sites."""
    pages = np.flatnonzero(known)
    on_site = csr_array((np.ones(len(pages)), (evidence.site[pages], pages)))
    on_site.resize(on_site.shape[0], len(known))
    total = sum(share for _, places in evidence.terms for _, share in places)
    prior = targets.sum(0) / targets.sum()
    for matrix, places in evidence.terms:
        matrix = matrix[:, np.flatnonzero(((on_site @ matrix) > 0).sum(0) >= 2)]
        for at, share in places:
            observed = matrix.T @ at.spread(targets)  # shape (terms, classes)
            expected = np.maximum(observed.sum(1, keepdims=True) * prior, 1e-6)
            chi_squared = (np.square(observed - expected) / expected).sum(1)
            best = np.argsort(-chi_squared, kind="stable")[: round(TERMS * share / total)]
            yield at.gather(matrix[:, best].toarray())
