"""The training pages as a regression: their targets, weights and folds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hypertools.arrays.numeric import Bools, Floats, Ints
from hypertools.features.groups import groups_by
from hypertools.features.places import lacks_its_links
from hypertools.learn.folds import deal_pages, deal_sites
from hypertools.learn.training import Training
from hypertools.learn.weighted.calibration_fit import fit_calibration
from hypertools.learn.weighted.design import Design
from hypertools.learn.weighted.pruning import Fit
from hypertools.learn.weighted.ridge import Problem
from hypertools.learn.weighted.term_selection import TermSelection
from hypertools.rules.calibration import Calibration, with_rest
from hypertools.workers.threads import in_threads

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
class Task:
    """A page's `label` is its rarest class, or "the rest"."""

    training: Training
    targets: Floats  # shape (pages, classes), 0 or 1
    label: Ints
    held_out: list[Bools]  # the labelled pages of each fold
    by_site: bool  # whether those folds are whole sites

    @classmethod
    def of(cls, training: Training) -> "Task":
        known = training.labels.known
        targets = training.labels.positive[:, training.targets].astype(np.float64)
        sizes = np.append(targets.sum(0) + 1, len(known))
        label = (np.maximum(with_rest(targets), 0) / sizes).argmax(1)
        fold, by_site = _folds(training, label)
        return cls(
            training, targets, label, [known & (fold == n) for n in np.unique(fold[known])], by_site
        )

    def with_one_fold(self) -> "Task":
        """Only the fold of the most usual size is held out."""
        sizes = np.sum(self.held_out, 1)
        return replace(self, held_out=[self.held_out[np.abs(sizes - sizes.mean()).argmin()]])

    @cached_property
    def judged(self) -> Bools:
        """The pages whose held-out scores count.

        Implied labels do not: a group that is misjudged is one mistake, and not hundreds.
        """
        pages: Bools = np.any(self.held_out, 0) & ~self.training.labels.implied
        return pages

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

    def problem(self, features: Design, pages: Bools) -> Problem[Design]:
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

    def joined(self, scores_by_fold: Iterable[Floats]) -> Floats:
        """Shape (2 * pages, classes): each row's scores from the fit that did not see its label."""
        scores = np.zeros((2 * len(self.targets), self.targets.shape[1]))
        for own, pages in zip(scores_by_fold, self.held_out):
            scores[np.tile(pages, 2)] = own[np.tile(pages, 2)]
        return scores

    def fit_each(
        self, features: Design, fit: Callable[[Problem[Design]], Fit]
    ) -> tuple[Fit, Floats]:
        """The fit to all labels, and the held-out scores of the same kind of fit."""
        known = self.training.labels.known
        seen = [known, *(known & ~pages for pages in self.held_out)]
        whole, *folds = in_threads(fit, [self.problem(features, pages) for pages in seen])
        return whole, self.joined(fold.scores for fold in folds)

    def calibrate(self, scores: Floats) -> tuple[Calibration, float]:
        """From held-out scores of shape (pages, classes): the calibration and its loss."""
        known = self.training.labels.known
        was_learned = np.zeros(self.targets.shape, bool)
        for pages in self.held_out:
            was_learned[pages] = self.targets[known & ~pages].any(0)
        milder = self.sample_weights(self.judged)[self.judged] ** _CALIBRATION_EVENNESS
        return fit_calibration(
            scores[self.judged],
            self.targets[self.judged],
            was_learned[self.judged],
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
