"""Cross-validation that leaves whole sites out."""

import os
from functools import partial
from itertools import combinations
from math import comb
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from hypertools.errors import DataError, UsageError
from hypertools.learn.learning import Study
from hypertools.learn.options import LearnOptions
from hypertools.rules.model import Model
from hypertools.rules.writer import numbered, write_model
from hypertools.score.pairs import PairScorer
from hypertools.score.scoring import scorer_for
from hypertools.store import files
from hypertools.store.index import Index
from hypertools.store.labels import LabelSource
from hypertools.store.membership import Membership, certain
from hypertools.store.relations import Relations
from hypertools.store.scores import scores_table
from hypertools.store.sheets import Source
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.workers import ALL_CORES, Workers

MOST_FOLDS = 1_000


def model_file(folder: files.PathLike, fold: str) -> str:
    """Where `crossval --models` puts the model that was learned without the sites of `fold`."""
    return os.path.join(folder, quote(fold, safe="+") + ".rules")


def crossval(
    index: files.PathLike,
    labels: LabelSource,
    options: LearnOptions | None = None,
    *,
    relations: Source | None = None,
    classes: Source | None = None,
    leave_out: int = 1,
    models: files.PathLike | None = None,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> pa.Table:
    """Score each labelled site with a model learned from the others.

    The `fold` column names the sites that were left out. For relations, `classes` gives the
    scored pages' classes; without it, their labels do.
    """
    if classes is not None and relations is None:
        raise UsageError("--classes needs --relations; to choose the classes to learn, use --class")
    opened = Index(index, sites)
    study = Study.open(opened, labels, relations, options or LearnOptions())
    count = len(study.web.site_names)
    if not 0 < leave_out < count:
        raise DataError(
            f"{study.labels_name}: has labels on {count} of the sites, and leaving {leave_out} out"
            " needs at least one more; label another site, or check --site-by of ingest"
        )
    if comb(count, leave_out) > MOST_FOLDS:
        raise UsageError(
            f"--leave-out {leave_out} of {count} sites is over the limit of {MOST_FOLDS:,} folds"
        )
    membership = None if classes is None else Membership(classes)
    if membership:
        membership.require_pages_of(opened)
    if models is not None:
        files.check_writable(model_file(models, "any"))
    folds = list(combinations(range(count), leave_out))
    results = list(
        workers.map(partial(_fold, study, membership, models is not None), folds, "learning")
    )
    for fold, _, model in results:
        if models is not None and model is not None:
            write_model(model, model_file(models, fold))
    return pa.concat_tables(table for _, table, _ in results)


def _fold(
    study: Study, membership: Membership | None, keep_model: bool, left_out: tuple[int, ...]
) -> tuple[str, pa.Table, Model | None]:
    is_test = np.isin(np.arange(len(study.web.site_names)), left_out)
    model = numbered(study.take_sites(~is_test).learn())
    test = study.take_sites(is_test)
    web = test.web
    if study.relations:
        scorer = PairScorer(model)
        if membership:
            membership.require(scorer.types)
        table = scorer.score(
            web, membership.of(web.url, web.key) if membership else certain(test.labels)
        )
        if unseen := sorted({*web.site_names} - {*table["site"].unique().to_pylist()}):
            table = pa.concat_tables(
                [table, _never_proposed(test, study.relations, unseen, table.schema)]
            )
    else:
        table = scores_table(web, model.targets, scorer_for(model).score(web))
    fold = "+".join(web.site_names)
    return (
        fold,
        table.append_column("fold", pa.repeat(fold, len(table))),
        model if keep_model else None,
    )


def _never_proposed(
    test: Study, relations: Relations, sites: list[str], schema: pa.Schema
) -> pa.Table:
    """A site with no row at all would go unmeasured, so its labelled pairs get the score 0."""
    web = test.web
    pairs = relations.match(web.key, web.site)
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
