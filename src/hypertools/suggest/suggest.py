"""Choosing the pages whose labels would mend most others."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from hypertools.answers.interview import Interview
from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Ints
from hypertools.choices import DEFAULT_SUGGESTIONS
from hypertools.errors import UsageError
from hypertools.files.paths import PathLike
from hypertools.rules.model import Model
from hypertools.score.score import open_answers
from hypertools.score.scorers import open_model, require_classes
from hypertools.score.verdicts import Judge
from hypertools.store.index import Index
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.web import Web
from hypertools.suggest.interviews import (
    POOL_PAGES,
    interview_with_model,
    interview_without_model,
    model_of_labels,
    pool,
)
from hypertools.tables.labels import LabelSource
from hypertools.workers.dispatch import ONE_CORE, Workers


def pages_to_label(web: Web, pages: Ints, label: pa.Array) -> pa.Table:
    site = strings(web.site_names).take(web.site[pages])
    return pa.table(
        {"url": web.url.take(pages), "label": label, "title": web.title.take(pages), "site": site}
    )


def _questions(interview: Interview, count: int | None, per_site: int | None) -> pa.Table:
    found = interview.ask(count, per_site)
    table = pages_to_label(
        interview.web, np.array([one.page for one in found], int), pa.repeat("", len(found))
    )
    more = {
        "guess": strings([one.guess for one in found]),
        "chance": pa.array([round(one.chance, 3) for one in found], pa.float64()),
        "pages": pa.array([len(one.followers) for one in found], pa.int64()),
        "is_needed": pa.array([one.rank[0] for one in found], pa.bool_()),
        "gain": pa.array([one.rank[1] for one in found], pa.float64()),
    }
    return pa.table({name: table[name] for name in table.column_names} | more)


def _questions_of_shard(
    open_sites: Callable[[Ints], Interview], count: int | None, per_site: int | None, sites: Ints
) -> pa.Table:
    return _questions(open_sites(sites), count, per_site)


def suggest(
    index: PathLike,
    labels: LabelSource | None = None,
    count: int | None = None,
    *,
    model: Model | PathLike | None = None,
    per_site: int | None = None,
    without: Sequence[str] = (),
    seed: int = 0,
    sites: Sites = ALL_SITES,
    workers: Workers = ONE_CORE,
) -> pa.Table:
    """Pages to label, the most useful first, with an empty `label` and the `pages` each stands for.

    There are at most `count` in all, and `per_site` of one site; with neither, 50 in all. Given a
    `model` or `labels`, `guess` and `chance` say what those make of each page.
    """
    if model is not None and without:
        raise UsageError("--without is for learning; a --model reads what it was learned with")
    opened, count = Index(index, sites), count or (None if per_site else DEFAULT_SUGGESTIONS)
    answers = open_answers(labels, opened)
    # An answer corrects a given model on its own site. Otherwise it teaches about all sites.
    joint = model is None and not per_site
    if model is not None:
        model = open_model(model, opened)
    elif labels is not None and answers:
        model = model_of_labels(opened, labels, without)
    open_sites: Callable[[Ints], Interview]
    if model is None:
        open_sites = partial(
            interview_without_model, opened, answers, without=without, seed=seed, joint=joint
        )
    else:
        require_classes(model)
        open_sites = partial(
            interview_with_model, opened, Judge.of(model, opened, answers), seed=seed, joint=joint
        )
    shards = [pool(opened, POOL_PAGES, seed)] if joint else opened.shards()
    ask = partial(_questions_of_shard, open_sites, count, per_site)
    table = pa.concat_tables(workers.map(ask, shards, "choosing"))
    table = table.sort_by([("is_needed", "descending"), ("gain", "descending")])[:count]
    return table.drop_columns(
        ["is_needed", "gain", *([] if model or answers else ["guess", "chance"])]
    )
