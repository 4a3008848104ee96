"""Measuring scores against labels."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np

from hypertools.errors import DataError, UsageError
from hypertools.evaluate.judged import Judged, judge_pages, judge_pairs
from hypertools.evaluate.measures import NO_COUNTS, Counts, Curve, curve
from hypertools.evaluate.multiclass import best_class_measures, confusion
from hypertools.store.arrays import Array, run_starts
from hypertools.store.labels import Labels, LabelSource
from hypertools.store.relations import Relations
from hypertools.store.scores import read_scores
from hypertools.store.sheets import Source, source_name


@dataclass(frozen=True)
class Cell:
    """One class on one site. `curve` is None where the site has too few positives to rank."""

    counts: Counts
    curve: Curve | None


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
            ranked = counts.positives >= self.min_positives
            target, group = divmod(int(key[rows[0]]), len(judged.groups))
            cell = Cell(counts, found_curve(judged.score[rows], positive) if ranked else None)
            cells[judged.classes[target]][judged.groups[group]] = cell
        return cells

    @cached_property
    def measures(self) -> dict[str, Any]:
        """Everything that `evaluate --json` prints of this system."""
        classes, every_ap = {}, []
        for name, cells in self.cells.items():
            aps = [cell.curve.average_precision if cell.curve else None for cell in cells.values()]
            every_ap += aps
            pooled = sum((cell.counts for cell in cells.values()), NO_COUNTS)
            sites = {
                site: _measures(cell.counts, ap) for (site, cell), ap in zip(cells.items(), aps)
            }
            classes[name] = {**_measures(pooled, _mean(aps)), "sites": sites}
        present = [measures for measures in classes.values() if measures["positives"]]
        means = {key: _mean([m[key] for m in present]) for key in ("f1", "precision", "recall")}
        result: dict[str, Any] = {
            "name": self.name,
            "map": _mean(every_ap),
            **means,
            "classes": classes,
        }
        if self.judged.urls is not None:
            result |= {
                "best_class": best_class_measures(self.judged),
                "confusion": confusion(self.judged),
            }
        return result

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
    return evaluations
