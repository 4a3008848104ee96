"""Measuring scores against labels."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from hypertools.choices import UNLABELLED
from hypertools.errors import DataError, UsageError
from hypertools.evaluate.judged import Judged, judge_pages, judge_pairs
from hypertools.evaluate.measures import NO_COUNTS, Counts, Curve, curve
from hypertools.evaluate.multiclass import best_class_measures, confusion
from hypertools.plain import counted
from hypertools.store.arrays import Array, run_starts
from hypertools.store.labels import Labels, LabelSource
from hypertools.store.relations import Relations
from hypertools.store.scores import read_scores
from hypertools.store.sheets import Source, source_name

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
    judged: Judged
    min_positives: int

    @cached_property
    def cells(self) -> dict[str, dict[str, Cell]]:
        """By class, then by site."""
        judged = self.judged
        key = judged.target * len(judged.groups) + judged.group
        order = np.argsort(key, kind="stable")
        cells: dict[str, dict[str, Cell]] = {name: {} for name in judged.classes}
        for rows in np.split(order, np.flatnonzero(run_starts(key[order]))[1:]):
            positive, predicted = judged.positive[rows], judged.predicted[rows]
            counts = Counts(
                int(positive.sum()), int(predicted.sum()), int((positive & predicted).sum())
            )
            # Pairs that were never proposed are negatives too, though they have no row.
            has_negatives = judged.urls is None or not positive.all()
            ranked = judged.is_ranked and has_negatives and counts.positives >= self.min_positives
            target, group = divmod(int(key[rows[0]]), len(judged.groups))
            found = found_curve(judged.score[rows], positive) if ranked else None
            cell = Cell(counts, found, float(judged.group_weights[group]))
            cells[judged.classes[target]][judged.groups[group]] = cell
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
            "training_fit": self.judged.is_training_fit,
            "seen_left_out": self.judged.seen_left_out,
        }
        if self.judged.urls is not None:
            result |= {
                "best_class": best_class_measures(self.judged),
                "confusion": confusion(self.judged),
            }
        return result

    @property
    def title(self) -> str:
        """The name to show beside the figures."""
        return f"{self.name} (training fit)" if self.judged.is_training_fit else self.name

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        judged, caveats = self.judged, []
        examples = "pair" if judged.urls is None else "page"
        if judged.is_training_fit:
            caveats.append(
                f"the model was trained on every labelled {examples}, so these figures show its"
                " fit and measure nothing; measure it with `hypertools crossval`"
            )
        if judged.seen_left_out:
            caveats.append(
                f"left out {counted(judged.seen_left_out, f'labelled {examples}')} that the model"
                " was trained on"
            )
        if not judged.is_ranked:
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


def named_systems(scores: Sequence[Source] | Mapping[str, Source]) -> Mapping[str, Source]:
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
    scores: Sequence[Source] | Mapping[str, Source],
    labels: LabelSource | Labels | None = None,
    *,
    relations: Source | None = None,
    classes: Sequence[str] = (),
    min_positives: int = 1,
    unlabelled: str = "ignore",
) -> list[Evaluation]:
    """Measure each system on the labelled pages, or pairs, of the sites that it scored."""
    if unlabelled not in UNLABELLED:
        raise UsageError(f"--unlabelled {unlabelled}: choose {' or '.join(UNLABELLED)}")
    if min_positives < 1:
        raise UsageError(f"--min-positives {min_positives}: must be 1 or more")
    if isinstance(classes, str):
        raise UsageError("give the classes as a list of names")
    named = named_systems(scores)
    truth: Labels | Relations
    if relations is not None:
        truth = Relations(relations)
    elif labels is not None:
        truth = labels if isinstance(labels, Labels) else Labels(labels)
    else:
        raise UsageError("give --labels to measure classes, or --relations to measure pairs")
    evaluations = []
    for name, source in named.items():
        table, where = read_scores(source), source_name(source)
        if isinstance(truth, Relations):
            judged = judge_pairs(table, where, truth, classes)
        else:
            judged = judge_pages(
                table, where, truth, classes, unlabelled_negative=unlabelled == "negative"
            )
        if not judged.positive.any():
            raise DataError(
                f"{truth.name}: no page of {where} has the class {' or '.join(judged.classes)}"
            )
        evaluations.append(Evaluation(name, judged, min_positives))
        for caveat in evaluations[-1].caveats:
            log.warning("%s: %s", where, caveat)
    return evaluations
