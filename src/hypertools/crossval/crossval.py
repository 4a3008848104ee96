"""Cross-validation that leaves whole sites out."""

import os
from collections.abc import Callable
from functools import partial
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from hypertools.arrays.numeric import find_first
from hypertools.crossval.folds import Fold, make_folds
from hypertools.errors import UsageError
from hypertools.files import files
from hypertools.files.guard import guarding
from hypertools.files.paths import PathLike
from hypertools.learn.learn import fit
from hypertools.learn.options import LearnOptions
from hypertools.learn.training import Training
from hypertools.rules.file.writer import numbered, write_model
from hypertools.rules.model import Model
from hypertools.score.pair_scorer import PairScorer
from hypertools.score.score import verdicts_table
from hypertools.score.scorers import scorer_for
from hypertools.score.verdicts import Judge, check_precision
from hypertools.store.several import IndexSource, open_indexes
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.tables.labels import LabelSource
from hypertools.tables.membership import Membership, certain
from hypertools.tables.reader import TableSource
from hypertools.tables.relations import Relations
from hypertools.workers.dispatch import ALL_CORES, Workers


def model_file(folder: PathLike, fold: str) -> str:
    """Where `crossval --models` puts the model that was learned without the sites of `fold`."""
    return os.path.join(folder, quote(fold, safe="+") + ".rules")


@guarding()
def crossval(
    index: IndexSource,
    labels: LabelSource,
    options: LearnOptions | None = None,
    *,
    relations: TableSource | None = None,
    classes: TableSource | None = None,
    leave_out: int | None = None,
    folds: int | None = None,
    precision: float | None = None,
    models: PathLike | None = None,
    check_rows: Callable[[int], None] | None = None,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> pa.Table:
    """Score the labelled sites, each page with a model that never saw its label.

    For relations, `classes` gives the scored pages' classes; without it, their labels do.
    `check_rows` is told the size of a table of pages before any learning, and may refuse it.
    """
    if classes is not None and relations is None:
        raise UsageError("--classes needs --relations; to choose the classes to learn, use --class")
    if precision is not None and relations is not None:
        raise UsageError("--precision is for classes, and not for --relations")
    check_precision(precision)
    opened = open_indexes(index, sites)
    training = Training.open(opened, labels, relations, options or LearnOptions())
    splits = make_folds(training, folds, leave_out)
    if check_rows and not training.relations:
        scored = (f.sites[training.web.site] if f.pages is None else f.pages for f in splits)
        check_rows(sum(int(pages.sum()) for pages in scored) * len(training.targets))
    membership = None if classes is None else Membership(classes)
    if membership:
        membership.require_pages_of(opened[0])
    if models is not None:
        for fold in splits:
            files.check_writable(model_file(models, fold.name))
    results = list(
        workers.map(
            partial(_fold, training, membership, precision, models is not None), splits, "learning"
        )
    )
    for fold, (_, model) in zip(splits, results):
        if models is not None and model is not None:
            write_model(model, model_file(models, fold.name))
    return pa.concat_tables(table for table, _ in results)


def _fold(
    training: Training,
    membership: Membership | None,
    precision: float | None,
    keep_model: bool,
    fold: Fold,
) -> tuple[pa.Table, Model | None]:
    if fold.pages is None:
        others, test = training.take_sites(~fold.sites), training.take_sites(fold.sites)
    else:
        others, test = training.without_labels_of(fold.pages), training
    model, web = numbered(fit(others)), test.web
    if training.relations:
        scorer = PairScorer(model)
        if membership:
            membership.require(scorer.types)
        table = scorer.score(
            web, membership.of(web.url, web.directory) if membership else certain(test.labels)
        )
        if unseen := sorted({*web.site_names} - {*table["site"].unique().to_pylist()}):
            table = pa.concat_tables(
                [table, _never_proposed(test, training.relations, unseen, table.schema)]
            )
    else:
        judge = Judge(model, scorer_for(model), test.evidence, precision=precision)
        table = verdicts_table(web, judge.verdicts(web, with_rules=True))[0]
        # Of a page that is in several crawls, only the last counts.
        is_last = find_first(web.key[::-1], web.key) == np.arange(len(web))[::-1]
        table = table.filter(
            np.repeat(is_last if fold.pages is None else is_last & fold.pages, len(model.targets))
        )
    table = table.append_column("fold", pa.repeat(fold.name, len(table)))
    return table, model if keep_model else None


def _never_proposed(
    test: Training, relations: Relations, sites: list[str], schema: pa.Schema
) -> pa.Table:
    """A site with no row at all would go unmeasured, so its labelled pairs get the score 0."""
    web = test.web
    pairs = relations.match(web.directory, web.site)
    rows = [
        {
            "source": web.url[source].as_py(),
            "target": web.url[target].as_py(),
            "site": web.site_names[web.site[source]],
            "relation": pairs.names[relation],
            "score": 0.0,
            "predicted": False,
        }
        for relation, source, target in zip(pairs.relation, pairs.source, pairs.target)
        if relation in test.targets and web.site_names[web.site[source]] in sites
    ]
    return pa.Table.from_pylist(rows, schema)
