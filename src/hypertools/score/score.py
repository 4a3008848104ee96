"""Applying a model to an index, one shard at a time."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Ints
from hypertools.errors import UsageError
from hypertools.files.guard import guarding
from hypertools.files.paths import STANDARD, PathLike
from hypertools.rules.model import Model
from hypertools.score.pair_scorer import PairScorer
from hypertools.score.scorers import open_model
from hypertools.score.site_warnings import warn_of_sites
from hypertools.score.verdicts import Judge, Verdicts
from hypertools.store.index import Index
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.web import Web
from hypertools.tables.labels import Labels, LabelSource
from hypertools.tables.membership import Membership
from hypertools.tables.reader import TableSource
from hypertools.tables.scores import rule_column
from hypertools.tables.write_shards import write_by_shard
from hypertools.tables.writer import check_table_path
from hypertools.workers.dispatch import ALL_CORES, Workers


def membership_for(model: Model, classes: TableSource | None) -> Membership | None:
    if model.is_relational != (classes is not None):
        raise UsageError(
            "a model of relations needs --classes, a scores or labels file with the pages' classes"
            if model.is_relational
            else "--classes is for a model of relations, and this is a model of classes"
        )
    if classes is None:
        return None
    membership = Membership(classes)
    membership.require(PairScorer(model).types)
    return membership


def open_answers(labels: LabelSource | None, index: Index) -> Labels | None:
    """Labels on the sites being scored.

    Those of other sites do no harm, but none at all is a slip.
    """
    if labels is None:
        return None
    rows = Labels.of(labels, allow_empty=True)
    if not rows.urls:
        return None
    if index.chosen.all():
        rows.sites_in(index)
    else:
        rows.place_paths(index)
    return rows


def _score_pages(index: Index, judge: Judge, best: bool, titles: bool, sites: Ints) -> pa.Table:
    web = index.load(sites, judge.fields(), quotes=False)
    verdicts = judge.verdicts(web, with_rules=True)
    warn_of_sites(web, verdicts)
    table, page = verdicts_table(web, verdicts, best=best)
    # A model that does not say what it was trained on gives no such column.
    if len(judge.model.seen.fingerprints) or judge.labels:
        seen = judge.model.seen.include(web.key) | verdicts.is_answered
        table = table.append_column("label_seen", pa.array(seen[page]))
    if judge.labels:
        answer = verdicts.answer[page]
        table = table.append_column(
            "answer", web.url.take(pa.array(answer, mask=answer < 0)).fill_null("")
        )
    return table.append_column("title", web.title.take(page)) if titles else table


def verdicts_table(web: Web, verdicts: Verdicts, *, best: bool = False) -> tuple[pa.Table, Ints]:
    """A row for each page and class or, with `best`, for each page; and the page of each row."""
    page, target = (
        (np.arange(len(web)), verdicts.best) if best else np.nonzero(verdicts.has_class[web.site])
    )
    scored = verdicts.scored
    columns = {
        "url": web.url.take(page),
        "site": strings(web.site_names).take(web.site[page]),
        "class": strings(verdicts.classes).take(target),
        "score": scored.score[page, target].astype(np.float64),
        "predicted": scored.predicted[page, target],
        "rule": rule_column(scored.rule[page, target]),
    }
    return pa.table(columns), page


def _score_pairs(index: Index, scorer: PairScorer, membership: Membership, sites: Ints) -> pa.Table:
    web, seen = index.load(sites, scorer.fields), scorer.model.seen
    table = scorer.score(web, membership.of(web.url, web.directory))
    if not len(seen.fingerprints):
        return table
    return table.append_column(
        "label_seen", pc.is_in(table["source"], web.url.filter(seen.include(web.key)))
    )


def _prepare(
    source: Model | PathLike,
    index: Index,
    output: PathLike,
    classes: TableSource | None,
    labels: LabelSource | None,
    precision: float | None,
    best: bool,
    titles: bool,
) -> Callable[[Ints], pa.Table]:
    model = open_model(source, index)
    if (membership := membership_for(model, classes)) is None:
        check_table_path(output, index.page_count * (1 if best else len(model.targets)))
        judge = Judge.of(model, index, open_answers(labels, index), precision)
        return partial(_score_pages, index, judge, best, titles)
    given = {"best": best, "titles": titles, "labels": labels is not None, "precision": precision}
    if unused := [name for name, value in given.items() if value]:
        raise UsageError(f"--{unused[0]} is for a model of classes, and this is one of relations")
    membership.require_pages_of(index)
    return partial(_score_pairs, index, PairScorer(model), membership)


def score(
    model: Model | PathLike,
    index: PathLike,
    *,
    best: bool = False,
    titles: bool = False,
    labels: LabelSource | None = None,
    precision: float | None = None,
    classes: TableSource | None = None,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> pa.Table:
    """Score every page for every class or, given the pages' `classes`, find the related pairs.

    `labels` are answers on these sites: a labelled page gets its label, and pages like it follow.
    """
    opened = Index(index, sites)
    compute = _prepare(model, opened, STANDARD, classes, labels, precision, best, titles)
    return pa.concat_tables(workers.map(compute, opened.shards(), "scoring"))


@guarding()
def score_to_file(
    model: Model | PathLike,
    index: PathLike,
    output: PathLike,
    *,
    best: bool = False,
    titles: bool = False,
    labels: LabelSource | None = None,
    precision: float | None = None,
    classes: TableSource | None = None,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> int:
    """As `score`, but holding only a few shards at a time. Returns the number of rows written."""
    opened = Index(index, sites)
    compute = _prepare(model, opened, output, classes, labels, precision, best, titles)
    return write_by_shard(compute, opened.shards(), output, workers, "scoring")
