"""The default method: weighted rules that sum the evidence of a page and of the pages around it."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from hypertools.arrays.numeric import Floats
from hypertools.features.views import VIEWS
from hypertools.learn.training import Training
from hypertools.learn.weighted import forward_selection
from hypertools.learn.weighted.design import Design, design
from hypertools.learn.weighted.few_labels import spread_over_groups
from hypertools.learn.weighted.held_out import measure_held_out
from hypertools.learn.weighted.plain_design import plain_views
from hypertools.learn.weighted.portraits import portraits
from hypertools.learn.weighted.profiles import fit_profiles
from hypertools.learn.weighted.pruning import Fit, pruned, screened
from hypertools.learn.weighted.reading_order import in_reading_order
from hypertools.learn.weighted.ridge import USUAL_PENALTY, RidgePath
from hypertools.learn.weighted.task import Task
from hypertools.rules.model import Model, Setting, rounded
from hypertools.rules.wording import weights_in_words
from hypertools.workers.threads import in_threads

# A few held-out sites are a noisy judge, so another penalty must beat the usual one clearly.
_PENALTY_HANDICAPS = {USUAL_PENALTY: 1.0, 0.2: 1.08, 2.0: 1.15}
# About 1.7 MB of rules in all, shared among the classes.
_DEFAULT_WEIGHTS = 28_000
_MOST_DEFAULT_WEIGHTS_PER_CLASS = 7_000
# A model is small up to this many rules for each class. With more, pruning does better.
_SMALL_MODEL = 100
# With more classes than this, and more pages times classes, terms are screened before the fit.
_FEW_CLASSES, _MOST_WORK = 16, 250_000
_USUAL_CLASSES = 8


class _Learned(NamedTuple):
    features: Design
    fit: Fit
    scores: Floats  # held out
    penalty: float


def _fit(task: Task, *, is_small: bool, is_large: bool) -> _Learned:
    training, classes = task.training, task.targets.shape[1]
    views = plain_views() if is_small else VIEWS.values()
    features = design(training, task.selection, views, roots=is_small)
    most = min(_DEFAULT_WEIGHTS // classes, _MOST_DEFAULT_WEIGHTS_PER_CLASS)
    most = training.options.max_rules or most
    if is_large:
        # With more classes, each one's targets vary less, so the penalty is lower.
        penalty = float(rounded(np.array(USUAL_PENALTY * _USUAL_CLASSES / classes), 2))
        fit = partial(screened, most=most, penalty=penalty)
    elif is_small:
        penalty = forward_selection.PENALTY
        fit = partial(
            forward_selection.forward_selected,
            most=most,
            exclusive=training.labels.exclusive,
            has_rest=task.has_rest,
        )
    else:
        return _ridge(task, features, most)
    return _Learned(features, *task.fit_each(features, fit), penalty)


def _ridge(task: Task, features: Design, most: int) -> _Learned:
    """The held-out scores choose the penalty."""
    known = task.training.labels.known
    problems = [task.problem(features, known & ~pages) for pages in task.held_out]
    whole, *paths = in_threads(RidgePath, [task.problem(features, known), *problems])
    held_out = {p: task.joined([path.scores(p) for path in paths]) for p in _PENALTY_HANDICAPS}
    penalty = min(
        held_out,
        key=lambda p: task.calibrate(held_out[p][task.own_rows])[1] * _PENALTY_HANDICAPS[p],
    )
    scores = held_out[penalty]
    if task.training.options.max_rules:
        # A smaller model's sums are on another scale, so it is calibrated as it will be.
        small = (pruned(path.problem, path.weights(penalty), most, penalty) for path in paths)
        scores = task.joined(fit.scores for fit in small)
    fit = pruned(whole.problem, whole.weights(penalty), most, penalty)
    return _Learned(features, fit, scores, penalty)


def learn_weighted(training: Training) -> Model:
    training = replace(training, labels=spread_over_groups(training))
    task, names, known = Task.of(training), training.names, training.labels.known
    is_large = len(names) > _FEW_CLASSES and known.sum() * len(names) > _MOST_WORK
    task = task.with_one_fold() if is_large else task
    is_small = (training.options.max_rules or np.inf) <= _SMALL_MODEL
    features, fit, scores, penalty = _fit(task, is_small=is_small, is_large=is_large)
    biases = rounded(fit.bias, 4)
    own = task.calibrate(scores[task.own_rows])[0]
    unlinked = task.calibrate(scores[len(known) :])[0]
    # If every training page lacked its links, there is only the second bias.
    bias = biases[int((task.own_rows[known] >= len(known)).all())]
    columns = {"bias": bias, "slope": own.slope, "offset": own.offset}
    if "links" in training.evidence:
        columns |= {
            "unlinked_shift": rounded(biases[1] - bias, 4),
            "unlinked_slope": rounded(unlinked.slope - own.slope),
            "unlinked_offset": rounded(unlinked.offset - own.offset),
        }
    numbers = {
        (fact, name): float(v) for fact, values in columns.items() for name, v in zip(names, values)
    }
    chances = own.probabilities(training.web, scores[task.own_rows])
    measures, cuts = measure_held_out(
        chances[task.judged],
        task.targets[task.judged] > 0,
        names,
        exclusive=training.labels.exclusive,
    )
    settings: dict[str, Setting] = {
        "held_out_on": "sites" if task.by_site else "pages",
        "other_classes": "some" if task.has_rest else "none",
        "penalty": penalty,
        "centring": 0,
        "unlinked_pages": "skip_links" if "links" in training.evidence else "same",
        "template": "left_out" if "markup" in training.evidence else "read",
    }
    if is_small:
        settings["term_values"] = "roots"
    weights = in_reading_order(features, fit, names, words_first=not is_small)
    return Model(
        settings,
        names,
        numbers=numbers | measures,
        weights=weights,
        profiles=fit_profiles(training.web, known, task.label, training.evidence),
        score_for_precision=cuts,
        portraits=portraits(training, task.selection, task.cell),
        sentences=weights_in_words(training.web, weights) if is_small else {},
    )
