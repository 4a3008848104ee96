"""The default method: weighted rules that sum the evidence of a page and of its neighbours."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Floats, Ints
from hypertools.features.places import UNLINKED
from hypertools.features.views import VIEWS
from hypertools.learn.folds import deal_pages, deal_sites
from hypertools.learn.training import Training
from hypertools.learn.weighted.calibration_fit import fit_calibration
from hypertools.learn.weighted.design import design
from hypertools.learn.weighted.ridge import USUAL_PENALTY, Problem, RidgePath, pruned
from hypertools.rules.calibration import Calibration, with_rest
from hypertools.rules.model import Model, Setting, join_weights, rounded, weight_rows

# A few held-out sites are a noisy judge, so another penalty must beat the usual one clearly.
_PENALTY_HANDICAPS = {USUAL_PENALTY: 1.0, 0.2: 1.15, 3.0: 1.15}
# About 1.8 MB of rules in all, shared among the classes.
_DEFAULT_WEIGHTS = 28_000
_UNLINKED_SHARE = 0.1
_MOST_DEFAULT_WEIGHTS_PER_CLASS = 7_000
# A site's estimated mix of classes is believed only in part, since errors feed on it. With few
# labels there are more errors, and they would starve the rare classes.
_MOST_MIX_TRUST = 0.6
_LABELS_FOR_MOST_TRUST = 2_000
_SITE_FOLDS = 3
_PAGE_FOLDS = 4
_LEAST_EXAMPLES = 3
_LEADING_RULES = 12


def _sample_weights(site: Ints, kind: Ints, known: Bools) -> Floats:
    """One over the root of the count of a page's class on its site, with a mean of 1.

    Rare classes and small sites are then heard, without one odd page outweighing a hundred.
    """
    _, group, counts = np.unique(
        (site * (kind.max() + 1) + kind)[known], return_inverse=True, return_counts=True
    )
    sample_weight = np.zeros(len(site))
    sample_weight[known] = counts[group] ** -0.5
    result: Floats = sample_weight / sample_weight[known].mean()
    return result


def _folds(training: Training, kind: Ints) -> tuple[Ints, bool]:
    """A fold for each page, and whether folds are whole sites.

    They are if most labelled pages then have examples of their class in another fold.
    """
    web, known = training.web, training.labels.known
    labels_of_site = np.bincount(web.site[known], minlength=len(web.site_names))
    fold = deal_sites(labels_of_site, _SITE_FOLDS)[web.site]
    seen = np.zeros((kind.max() + 1, _SITE_FOLDS))
    np.add.at(seen, (kind[known], fold[known]), 1)
    elsewhere = (seen.sum(1, keepdims=True) - seen)[kind[known], fold[known]]
    shared_classes = ((seen > 0).sum(1) > 1).sum()
    if shared_classes > 1 and (elsewhere >= _LEAST_EXAMPLES).mean() > 0.5:
        return fold, True
    return deal_pages(web, known, kind, _PAGE_FOLDS), False


def learn_weighted(training: Training) -> Model:
    labels, web = training.labels, training.web
    known, exclusive = labels.known, labels.exclusive
    targets = labels.positive[:, training.targets].astype(np.float64)
    has_rest = not exclusive or bool((known & ~targets.any(1)).any())
    # A page with several classes counts with its rarest.
    kind = (np.maximum(with_rest(targets), 0) / np.append(targets.sum(0) + 1, len(web))).argmax(1)
    fold, by_site = _folds(training, kind)
    whole = Problem(
        design(training, across_sites=by_site), targets, _sample_weights(web.site, kind, known)
    )
    asked = training.options.max_rules
    most = asked or min(_DEFAULT_WEIGHTS // len(training.targets), _MOST_DEFAULT_WEIGHTS_PER_CLASS)

    held_out = [known & (fold == n) for n in np.unique(fold[known])]
    paths = [
        RidgePath(replace(whole, sample_weight=_sample_weights(web.site, kind, known & ~h)))
        for h in held_out
    ]
    judged = np.zeros(targets.shape, bool)
    for pages in held_out:
        judged[pages] = targets[known & ~pages].any(0)

    # Calibration favours rare classes less than the fit does, or their probabilities run high.
    milder = np.sqrt(whole.sample_weight) / np.sqrt(whole.sample_weight[known]).mean()

    def calibrated(scores_by_fold: list[Floats]) -> tuple[Calibration, float]:
        scores = np.sum([s * pages[:, None] for s, pages in zip(scores_by_fold, held_out)], 0)
        return fit_calibration(
            scores[known],
            targets[known],
            judged[known],
            milder[known],
            exclusive=exclusive,
            has_rest=has_rest,
        )

    fits = {
        penalty: calibrated([path.scores(penalty) for path in paths])
        for penalty in _PENALTY_HANDICAPS
    }
    penalty = min(fits, key=lambda penalty: fits[penalty][1] * _PENALTY_HANDICAPS[penalty])
    calibration = fits[penalty][0]
    if asked:  # a small model's sums are on another scale, so it is calibrated as it will be
        small = (pruned(path.problem, path.weights(penalty), most, penalty) for path in paths)
        calibration, _ = calibrated([_scores(*fit) for fit in small])

    rules, facts = _fitted(whole, most, penalty, training.names, "bias")
    # In a partial crawl a page's neighbours are missing, which must not count against it.
    if not asked and "links" in training.evidence and len(web.graph.start):
        alone = replace(whole, design=whole.design.of_the_page_alone())
        most = int(_UNLINKED_SHARE * most)
        own, biases = _fitted(alone, most, penalty, training.names, "unlinked_bias")
        own = own.set_column(1, own.field(1), pa.repeat(UNLINKED, len(own)))
        rules, facts = join_weights([rules, own]), facts | biases
    settings: dict[str, Setting] = {
        "other_classes": "some" if has_rest else "none",
        "penalty": penalty,
        "mix_trust": round(_MOST_MIX_TRUST * min(int(known.sum()) / _LABELS_FOR_MOST_TRUST, 1), 2),
    }
    facts |= calibration.numbers(training.names)
    return Model(settings, training.names, numbers=facts, weights=rules)


def _fitted(
    whole: Problem, most: int, penalty: float, names: list[str], bias_name: str
) -> tuple[pa.Table, dict[tuple[str, str], float]]:
    """The rules, and each class's bias."""
    problem, weights = pruned(whole, RidgePath(whole).weights(penalty), most, penalty)
    bias = rounded(problem.bias(problem.design.scores(weights)), 4)
    facts = {(bias_name, name): float(value) for name, value in zip(names, bias)}
    return _in_reading_order(problem, weights, names), facts


def _scores(problem: Problem, weights: Array) -> Floats:
    scores = problem.design.scores(weights)
    result: Floats = scores + problem.bias(scores)
    return result


def _in_reading_order(problem: Problem, weights: Array, names: list[str]) -> pa.Table:
    """Each class's leading rules first, then the rest of each: for it, and then against it.

    Rules are ranked by how much they set the class's pages apart from the others.
    """
    described, scales = problem.design.describe()
    contrast = problem.design.transposed_product(
        problem.sample_weight[:, None] * problem.deviations(problem.targets)
    )
    is_word = to_numpy(
        pc.is_in(
            described["view"],
            strings([name for name, view in VIEWS.items() if view.source.has_stems]),
        )
    )
    leading: list[pa.Table] = []
    following: list[pa.Table] = []
    for column, name in enumerate(names):
        written = rounded(weights[:, column] * scales)
        telling = np.round(weights[:, column] * contrast[:, column], 6)
        rows = np.flatnonzero(written)
        rows = rows[np.lexsort((-telling[rows], written[rows] < 0))]
        # Words say what a class is; sizes and shapes only help to find it.
        first = rows[is_word[rows] & (written[rows] > 0)][:_LEADING_RULES]
        for tables, chosen in ((leading, first), (following, rows[~np.isin(rows, first)])):
            where, view, term = described.take(chosen).columns
            tables.append(weight_rows(name, where, view, term, written[chosen]))
    return join_weights([*leading, *following])
