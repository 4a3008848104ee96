"""The default method: weighted rules that sum the evidence of a page and of the pages around it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hypertools.arrays.numeric import Bools, Floats, Ints
from hypertools.features.groups import groups_by
from hypertools.features.places import lacks_its_links
from hypertools.learn.folds import deal_pages, deal_sites
from hypertools.learn.training import Training
from hypertools.learn.weighted.calibration_fit import fit_calibration
from hypertools.learn.weighted.design import Design, design
from hypertools.learn.weighted.few_labels import spread_over_groups
from hypertools.learn.weighted.held_out import measure_held_out
from hypertools.learn.weighted.portraits import portraits
from hypertools.learn.weighted.profiles import fit_profiles
from hypertools.learn.weighted.reading_order import in_reading_order
from hypertools.learn.weighted.ridge import USUAL_PENALTY, Problem, RidgePath, pruned
from hypertools.learn.weighted.term_selection import TermSelection
from hypertools.rules.calibration import Calibration, with_rest
from hypertools.rules.model import Model, Setting, rounded

# A few held-out sites are a noisy judge, so another penalty must beat the usual one clearly.
_PENALTY_HANDICAPS = {USUAL_PENALTY: 1.0, 0.2: 1.08, 2.0: 1.15}
# About 1.7 MB of rules in all, shared among the classes.
_DEFAULT_WEIGHTS = 28_000
_MOST_DEFAULT_WEIGHTS_PER_CLASS = 7_000
# How much a page's row without links counts. It is there to fit a bias, and not to bend the rules.
_WEIGHT_WITHOUT_LINKS = 0.002
# The pages of a class on one site err together, and count as at most about seven pages.
_CELL_VARIANCE = 0.15
# Calibration favours rare classes far less than the fit does, or their probabilities run high.
_CALIBRATION_EVENNESS = 0.15
_SITE_FOLDS = 3
_PAGE_FOLDS = 4
_LEAST_EXAMPLES = 3


@dataclass(frozen=True)
class _Task:
    """The training pages as a regression. A page's `label` is its rarest class, or "the rest"."""

    training: Training
    targets: Floats  # shape (pages, classes), 0 or 1
    label: Ints
    held_out: list[Bools]  # the labelled pages of each fold
    by_site: bool  # whether those folds are whole sites

    @classmethod
    def of(cls, training: Training) -> "_Task":
        known = training.labels.known
        targets = training.labels.positive[:, training.targets].astype(np.float64)
        sizes = np.append(targets.sum(0) + 1, len(known))
        label = (np.maximum(with_rest(targets), 0) / sizes).argmax(1)
        fold, by_site = _folds(training, label)
        return cls(
            training, targets, label, [known & (fold == n) for n in np.unique(fold[known])], by_site
        )

    @cached_property
    def has_rest(self) -> bool:
        """Whether a page can have none of the classes."""
        labels = self.training.labels
        return not labels.exclusive or bool((labels.known & ~self.targets.any(1)).any())

    @cached_property
    def cell(self) -> Ints:
        """The pages of one label on one site share a number."""
        site = self.training.web.family[self.training.web.site].astype(np.int64)
        return np.unique(site * (self.label.max() + 1) + self.label, return_inverse=True)[1]

    @cached_property
    def selection(self) -> TermSelection:
        return TermSelection(self.training, across_sites=self.by_site)

    @cached_property
    def own_rows(self) -> Ints:
        """The row of the design by which each page will be scored."""
        web = self.training.web
        lacking = lacks_its_links(web) & ("links" in self.training.evidence)
        return np.arange(len(web)) + len(web) * lacking

    def sample_weights(self, pages: Bools) -> Floats:
        """1 / sqrt(pages in the cell), scaled to a mean of 1.

        Rare classes and small sites are then heard, without one odd page outweighing a hundred.
        """
        weights = pages / np.sqrt(np.maximum(np.bincount(self.cell, pages), 1))[self.cell]
        scaled: Floats = weights / weights[pages].mean()
        return scaled

    def problem(self, features: Design, pages: Bools) -> Problem:
        weights = self.sample_weights(pages)
        of_rows = np.concatenate([np.zeros(len(pages)), _WEIGHT_WITHOUT_LINKS * weights])
        of_rows[self.own_rows] = weights
        cells = np.concatenate([self.cell, self.cell + self.cell.max() + 1])
        # All that is known of an isolated cell's kind of page is that cell, so it counts in full.
        variance = np.full(self.cell.max() + 1, _CELL_VARIANCE if self.by_site else 0.0)
        variance[self.cell[self.selection.isolated_pages]] = 0
        return Problem(
            features, np.vstack([self.targets] * 2), of_rows, cells, np.tile(variance, 2)
        )

    def joined(self, scores_by_fold: Sequence[Floats]) -> Floats:
        """Shape (2 * pages, classes): each row's scores from the fit that did not see its label."""
        scores: Floats = np.sum(
            [s * np.tile(pages, 2)[:, None] for s, pages in zip(scores_by_fold, self.held_out)], 0
        )
        return scores

    def calibrate(self, scores: Floats) -> tuple[Calibration, float]:
        """From held-out scores of shape (pages, classes): the calibration and its loss."""
        known = self.training.labels.known
        was_learned = np.zeros(self.targets.shape, bool)
        for pages in self.held_out:
            was_learned[pages] = self.targets[known & ~pages].any(0)
        # A group that is held out and misjudged is one mistake, and not hundreds.
        known = known & ~self.training.labels.implied
        milder = self.sample_weights(known)[known] ** _CALIBRATION_EVENNESS
        return fit_calibration(
            scores[known],
            self.targets[known],
            was_learned[known],
            milder / milder.mean(),
            exclusive=self.training.labels.exclusive,
            has_rest=self.has_rest,
        )


def _folds(training: Training, label: Ints) -> tuple[Ints, bool]:
    """A fold for each page, and whether folds are whole sites.

    They are if most labelled pages then have examples of their class in another fold.
    """
    web, known = training.web, training.labels.known
    site = web.family[web.site]
    fold = deal_sites(np.bincount(site, known), _SITE_FOLDS)[site]
    seen = np.zeros((label.max() + 1, _SITE_FOLDS))
    np.add.at(seen, (label[known], fold[known]), 1)
    elsewhere = (seen.sum(1, keepdims=True) - seen)[label[known], fold[known]]
    shared_classes = ((seen > 0).sum(1) > 1).sum()
    if shared_classes > 1 and (elsewhere >= _LEAST_EXAMPLES).mean() > 0.5:
        return fold, True
    fold = deal_pages(web, known & ~training.labels.implied, label, _PAGE_FOLDS)
    if (implied := training.labels.implied).any():  # they go with the label that they came from
        group = groups_by(web, training.evidence)
        of_group = np.zeros(len(web), np.int64)
        np.maximum.at(of_group, group, fold)
        fold = np.where(np.isin(group, group[implied]) & known, of_group[group], fold)
    return fold, False


def learn_weighted(training: Training) -> Model:
    training = replace(training, labels=spread_over_groups(training))
    task, names, known = _Task.of(training), training.names, training.labels.known
    features = design(training, task.selection)
    paths = [RidgePath(task.problem(features, known & ~pages)) for pages in task.held_out]
    held_out = {p: task.joined([path.scores(p) for path in paths]) for p in _PENALTY_HANDICAPS}
    penalty = min(
        held_out,
        key=lambda p: task.calibrate(held_out[p][task.own_rows])[1] * _PENALTY_HANDICAPS[p],
    )
    scores = held_out[penalty]
    most = min(_DEFAULT_WEIGHTS // len(names), _MOST_DEFAULT_WEIGHTS_PER_CLASS)
    if training.options.max_rules:
        # A small model's sums are on another scale, so it is calibrated as it will be.
        most = training.options.max_rules
        small = (pruned(path.problem, path.weights(penalty), most, penalty) for path in paths)
        scores = task.joined(
            [problem.with_bias(problem.design.scores(w))[1] for problem, w in small]
        )
    whole = task.problem(features, known)
    problem, weights = pruned(whole, RidgePath(whole).weights(penalty), most, penalty)
    biases = rounded(problem.with_bias(problem.design.scores(weights))[0], 4)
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
    asked = known & ~training.labels.implied
    measures, cuts = measure_held_out(
        chances[asked], task.targets[asked] > 0, names, exclusive=training.labels.exclusive
    )
    settings: dict[str, Setting] = {
        "held_out_on": "sites" if task.by_site else "pages",
        "other_classes": "some" if task.has_rest else "none",
        "penalty": penalty,
        "centring": 0,
        "unlinked_pages": "skip_links" if "links" in training.evidence else "same",
        "template": "left_out" if "markup" in training.evidence else "read",
    }
    return Model(
        settings,
        names,
        numbers=numbers | measures,
        weights=in_reading_order(problem, weights, names),
        profiles=fit_profiles(training.web, known, task.label, training.evidence),
        score_for_precision=cuts,
        portraits=portraits(training, task.selection, task.cell),
    )
