"""Measuring scores against labels."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from hypertools.arrays.numeric import Array, run_starts
from hypertools.choices import DEFAULT_MIN_POSITIVES, DEFAULT_UNLABELLED, UNLABELLED
from hypertools.errors import DataError, UsageError
from hypertools.evaluate.measures import NO_COUNTS, Counts, Curve, curve
from hypertools.evaluate.multiclass import best_class_measures, confusion
from hypertools.evaluate.truth import Truth, truth_of_pages, truth_of_pairs
from hypertools.files.paths import PathLike
from hypertools.messages import counted
from hypertools.store.index import Index
from hypertools.tables.labels import Labels, LabelSource
from hypertools.tables.reader import TableSource, source_name
from hypertools.tables.relations import Relations
from hypertools.tables.scores import read_scores

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cell:
    """One class on one site. `curve` is None where there is nothing to rank."""

    counts: Counts
    curve: Curve | None
    weight: float


def _mean_ap(cells: Iterable[Cell]) -> float | None:
    ranked = [(cell.curve.average_precision, cell.weight) for cell in cells if cell.curve]
    return fmean([ap for ap, _ in ranked], [weight for _, weight in ranked]) if ranked else None


def found_curve(score: Array, positive: Array) -> Curve:
    scored = np.isfinite(score)
    return curve(score[scored], positive[scored], int(positive.sum()))


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _measures(counts: Counts, ap: float | None) -> dict[str, Any]:
    return {
        **vars(counts),
        "precision": counts.precision,
        "recall": counts.recall,
        "f1": counts.f1,
        "ap": ap,
    }


@dataclass(frozen=True)
class Evaluation:
    """The measures of one system."""

    name: str
    truth: Truth
    min_positives: int

    @cached_property
    def cells(self) -> dict[str, dict[str, Cell]]:
        """By class, then by site."""
        truth = self.truth
        key = truth.target * len(truth.groups) + truth.group
        order = np.argsort(key, kind="stable")
        cells: dict[str, dict[str, Cell]] = {name: {} for name in truth.classes}
        for rows in np.split(order, np.flatnonzero(run_starts(key[order]))[1:]):
            positive, predicted = truth.positive[rows], truth.predicted[rows]
            counts = Counts(
                int(positive.sum()), int(predicted.sum()), int((positive & predicted).sum())
            )
            # Pairs that were never proposed are negatives too, though they have no row.
            has_negatives = truth.urls is None or not positive.all()
            ranked = truth.is_ranked and has_negatives and counts.positives >= self.min_positives
            target, group = divmod(int(key[rows[0]]), len(truth.groups))
            found = found_curve(truth.score[rows], positive) if ranked else None
            cell = Cell(counts, found, float(truth.group_weights[group]))
            cells[truth.classes[target]][truth.groups[group]] = cell
        return cells

    @cached_property
    def measures(self) -> dict[str, Any]:
        """Everything that `evaluate --json` prints of this system."""
        classes = {}
        for name, cells in self.cells.items():
            pooled = sum((cell.counts for cell in cells.values()), NO_COUNTS)
            sites = {site: _measures(cell.counts, _mean_ap([cell])) for site, cell in cells.items()}
            classes[name] = {**_measures(pooled, _mean_ap(cells.values())), "sites": sites}
        present = [measures for measures in classes.values() if measures["positives"]]
        means = {key: _mean([m[key] for m in present]) for key in ("f1", "precision", "recall")}
        result: dict[str, Any] = {
            "name": self.name,
            "map": _mean_ap(cell for cells in self.cells.values() for cell in cells.values()),
            **means,
            "classes": classes,
            "training_fit": self.truth.is_training_fit,
            "seen_left_out": self.truth.seen_left_out,
        }
        if self.truth.urls is not None:
            result |= {
                "best_class": best_class_measures(self.truth),
                "confusion": confusion(self.truth),
            }
        return result

    @property
    def title(self) -> str:
        """The name to show beside the figures."""
        return f"{self.name} (training fit)" if self.truth.is_training_fit else self.name

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        truth, caveats = self.truth, []
        examples = "pair" if truth.urls is None else "page"
        if truth.is_training_fit:
            caveats.append(
                f"the model was trained on every labelled {examples}, so these figures show its"
                " fit and measure nothing; measure it with `hypertools crossval`"
            )
        if truth.seen_left_out:
            caveats.append(
                f"left out {counted(truth.seen_left_out, f'labelled {examples}')} that the model"
                " was trained on"
            )
        if not truth.is_ranked:
            caveats.append(
                "each page has only its best class, so AP cannot be measured; score without --best"
            )
        return caveats

    @property
    def map(self) -> float:
        """Average precision for each site and class, averaged."""
        return float("nan" if self.measures["map"] is None else self.measures["map"])

    @property
    def f1(self) -> float:
        """F1 of each class's decisions, pooled over sites, then averaged over classes."""
        return float(self.measures["f1"])


def named_systems(
    scores: Sequence[TableSource] | Mapping[str, TableSource],
) -> Mapping[str, TableSource]:
    """Files go by their bare names, unless two would then be called the same."""
    if isinstance(scores, str) or not isinstance(scores, Sequence | Mapping) or not scores:
        raise UsageError("give a list of scores, or a mapping from names to scores")
    if isinstance(scores, Mapping):
        return scores
    full = [source_name(source) for source in scores]
    bare = [os.path.splitext(os.path.basename(name))[0] for name in full]
    numbered = [f"{name} {number}" for number, name in enumerate(bare, 1)]
    return dict(
        zip(
            next(names for names in (bare, full, numbered) if len(set(names)) == len(names)), scores
        )
    )


def evaluate(
    scores: Sequence[TableSource] | Mapping[str, TableSource],
    labels: LabelSource | Labels | None = None,
    *,
    relations: TableSource | None = None,
    classes: Sequence[str] = (),
    min_positives: int = DEFAULT_MIN_POSITIVES,
    unlabelled: str = DEFAULT_UNLABELLED,
    index: PathLike | None = None,
) -> list[Evaluation]:
    """Measure each system on the labelled pages, or pairs, of the sites that it scored.

    With the `index` that was scored, a label on a redirect or a copy counts for its page.
    """
    if unlabelled not in UNLABELLED:
        raise UsageError(f"--unlabelled {unlabelled}: choose {' or '.join(UNLABELLED)}")
    if min_positives < 1:
        raise UsageError(f"--min-positives {min_positives}: must be 1 or more")
    if isinstance(classes, str):
        raise UsageError("give the classes as a list of names")
    named = named_systems(scores)
    given: Labels | Relations
    if relations is not None:
        given = Relations(relations)
    elif labels is not None:
        given = labels if isinstance(labels, Labels) else Labels.of(labels)
    else:
        raise UsageError("give --labels to measure classes, or --relations to measure pairs")
    directory = None if index is None else Index(index).directory()
    evaluations = []
    for name, source in named.items():
        table, where = read_scores(source), source_name(source)
        if isinstance(given, Relations):
            truth = truth_of_pairs(table, where, given, classes, directory)
        else:
            truth = truth_of_pages(
                table,
                where,
                given,
                classes,
                unlabelled_negative=unlabelled == "negative",
                index=directory,
            )
        if not truth.positive.any():
            raise DataError(
                f"{given.name}: no page of {where} has the class {' or '.join(truth.classes)}"
            )
        evaluations.append(Evaluation(name, truth, min_positives))
        for caveat in evaluations[-1].caveats:
            log.warning("%s: %s", where, caveat)
    return evaluations
