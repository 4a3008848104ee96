"""What an index and a model add to given scores: each page's title, group, review and reason."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, find_strings, strings, to_numpy
from hypertools.arrays.numeric import Bools, Floats, Ints, distinct, find_first
from hypertools.errors import DataError
from hypertools.explain.why import why
from hypertools.features.groups import groups
from hypertools.groups.patterns import group_names
from hypertools.report.hubs import HUB_COLUMNS, hub_columns
from hypertools.report.pages import Pages
from hypertools.rules.model import Model
from hypertools.score.review import reviews
from hypertools.score.verdicts import Judge, Verdicts
from hypertools.store.index import Index
from hypertools.store.web import Web
from hypertools.tables.names import find_name
from hypertools.tables.scores import Scored, are_probabilities
from hypertools.workers.dispatch import Workers

_NOTHING_FOUND = {**dict.fromkeys(("title", "review", "why", "group"), ""), **HUB_COLUMNS}
FINDINGS = [*_NOTHING_FOUND]
_SCORE_TOLERANCE = 0.006  # a spreadsheet may have rounded the scores


@dataclass(frozen=True)
class _Task:
    """One fold's part of a shard. The arrays have a row for each page of these sites."""

    sites: Ints
    model: Model | None
    fold: str
    row: Ints  # among the report's pages, or -1 for a page that this fold did not score
    score: Floats  # NaN where there is none
    unrefined: Floats | None
    decided: Ints
    answer: pa.Array


def no_findings(pages: int) -> pa.Table:
    return pa.table({name: pa.repeat(value, pages) for name, value in _NOTHING_FOUND.items()})


def findings_of(
    pages: Pages, index: Index, models: Mapping[str, Model], workers: Workers
) -> pa.Table:
    """The columns of FINDINGS for each of the pages. `models` has one for each fold, or none."""
    in_index = pages.addresses.find_once(index.directory())
    if models and (in_index < 0).all():
        raise DataError(
            f"{pages.name}: scores no page of {index.name}; give the index that was scored"
        )
    known = pages.score[~np.isnan(pages.score)]
    compute = partial(_of_shard, index, pages.name, pages.classes, are_probabilities(known))
    blank = no_findings(1).append_column("row", pa.array([-1]))
    found = pa.concat_tables(
        [blank, *workers.map(compute, _tasks(pages, index, models, in_index), "explaining")]
    )
    rows = find_first(to_numpy(found["row"]), np.arange(len(pages)))
    return found.select(FINDINGS).take(np.maximum(rows, 0))


def _tasks(
    pages: Pages, index: Index, models: Mapping[str, Model], in_index: Ints
) -> Iterator[_Task]:
    site_of = np.repeat(np.arange(len(index.sites)), to_numpy(index.sites["pages"]))
    row_of = find_first(in_index, np.arange(len(site_of)))
    for number, fold in enumerate(pages.folds):
        is_own = pages.fold == number
        for sites in index.shards(distinct(site_of[in_index[is_own & (in_index >= 0)]])):
            row = row_of[index.pages_of(sites)[0]]
            is_scored = row >= 0
            blank = np.where(is_scored, 0, np.nan)[:, None]
            yield _Task(
                sites,
                models.get(fold),
                fold,
                np.where(is_scored & is_own[row], row, -1),
                pages.score[row] + blank,
                None if pages.unrefined is None else pages.unrefined[row] + blank,
                np.where(is_scored, pages.decided[row], -1),
                pages.answer.take(pa.array(row, mask=~is_scored)).fill_null(""),
            )


def _of_shard(
    index: Index, name: str, classes: list[str], probabilities: bool, task: _Task
) -> pa.Table:
    judge = Judge.of(task.model, index) if task.model else None
    fields = judge.fields(groups=True) if judge else ["markup"] * index.has("markup")
    web = index.load(task.sites, fields, quotes=False)
    nothing = pa.repeat("", len(web))
    if judge:
        own = judge.verdicts(web)
        verdicts = _as_given(web, own, classes, task)
        if not _made_the_scores(web, own, verdicts, classes, task):
            cure = "the folder of `crossval --models`" if task.fold else "the model that made them"
            raise DataError(f"{name}: these scores were not made by --model; give {cure}")
        reason = _with_moves(why(judge, web, verdicts), own, verdicts, task)
    else:
        verdicts, reason = _as_given(web, _no_verdicts(web), classes, task), nothing
    columns = {
        "title": web.title,
        "review": reviews(web, verdicts) if probabilities else nothing,
        "why": reason,
        "group": group_names(web, groups(web)) if web.markup else nothing,
        **hub_columns(web, classes, task.decided),
        "row": task.row,
    }
    schema = no_findings(0).schema.append(pa.field("row", pa.int64()))
    return pa.table(columns).cast(schema).filter(task.row >= 0)


def _no_verdicts(web: Web) -> Verdicts:
    empty, never = np.zeros((len(web), 0)), np.zeros(len(web), bool)
    scored = Scored(empty, empty.astype(bool), empty.astype(np.int32))
    return Verdicts([], scored, never, never, never, np.full(len(web), -1), scored.predicted)


def _columns(known: list[str], names: list[str]) -> Ints:
    return np.array([find_name(known, name) for name in names], np.int64)


def _as_given(web: Web, own: Verdicts, classes: list[str], task: _Task) -> Verdicts:
    """A model's verdicts with the scores, classes and answers of the table in place of its own."""
    names = [*own.classes, *(name for name in classes if find_name(own.classes, name) is None)]
    column, padding = _columns(names, classes), ((0, 0), (0, len(names) - len(own.classes)))
    score = np.pad(own.scored.score, padding).astype(np.float64)
    # A table of best classes lacks the others. They only choose the rival, and must not win.
    score = np.fmin(score, np.nextafter(np.fmax.reduce(task.score, 1, keepdims=True), 0))
    score[:, column] = np.where(np.isnan(task.score), score[:, column], task.score)
    predicted = np.append(column, -1)[task.decided][:, None] == np.arange(len(names))
    answer = find_strings(web.url, task.answer)
    return replace(
        own,
        classes=names,
        scored=Scored(score, predicted, np.pad(own.scored.rule, padding)),
        answer=answer,
        is_answered=answer == np.arange(len(web)),
    )


def _made_the_scores(
    web: Web, own: Verdicts, given: Verdicts, classes: list[str], task: _Task
) -> bool:
    """Only the model that made scores can explain them. Answers have moved those of their sites."""
    has_answers = web.site_sums(to_numpy(pc.not_equal(task.answer, "")))[web.site] > 0
    checked = (task.row >= 0) & ~has_answers
    score = (task.score if task.unrefined is None else task.unrefined)[checked]
    padding = (0, 0), (0, len(given.classes) - len(own.classes))
    expected = np.pad(own.scored.score[checked], padding, constant_values=np.inf)
    difference = np.abs(expected[:, _columns(given.classes, classes)] - score)
    return not (difference > _SCORE_TOLERANCE).any()


def _with_moves(reason: pa.Array, own: Verdicts, given: Verdicts, task: _Task) -> pa.Array:
    """Where `hubs` changed a page's class, the model's reasons are not the whole story."""
    if task.unrefined is None:
        return reason
    moved: Bools = (own.best != given.best) & (task.decided >= 0) & (given.answer < 0)
    before = strings(own.classes).take(own.best)
    start = "The pages that are listed with it moved it here from "
    return combine_chunks(
        pc.if_else(moved, pc.binary_join_element_wise(start, before, ". ", reason, ""), reason)
    )
