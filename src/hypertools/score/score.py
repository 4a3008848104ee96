"""Applying a model to an index, one shard at a time."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.numeric import Ints
from hypertools.errors import DataError, UsageError
from hypertools.files.guard import guarding
from hypertools.files.paths import STANDARD, PathLike
from hypertools.methods import Form
from hypertools.rules.file.reader import load_model
from hypertools.rules.model import Model
from hypertools.score.bayes_scorer import BayesScorer
from hypertools.score.clause_scorer import ClauseScorer, fields_of
from hypertools.score.evidence import Scorer
from hypertools.score.knn_scorer import KnnScorer
from hypertools.score.pair_scorer import PairScorer
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.index import Index
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.stems import INSTALLED_STEMMER
from hypertools.store.web import Web
from hypertools.tables.membership import Membership
from hypertools.tables.reader import TableSource, source_name
from hypertools.tables.scores import Scored, scores_table
from hypertools.tables.write_shards import write_by_shard
from hypertools.tables.writer import check_table_path
from hypertools.workers.dispatch import ALL_CORES, Workers

log = logging.getLogger(__name__)


_SCORERS: dict[Form, Callable[[Model], Scorer]] = {
    Form.WEIGHTS: WeightScorer,
    Form.LOG_ODDS: BayesScorer,
    Form.EXAMPLES: KnnScorer,
    Form.CLAUSES: ClauseScorer,
}


def scorer_for(model: Model) -> Scorer:
    return _SCORERS[model.form](model)


def fields_needed(model: Model) -> set[str]:
    return fields_of(model) if model.form is Form.CLAUSES else scorer_for(model).fields


def score_pages(scorer: Scorer, web: Web) -> Scored:
    """A page without text keeps its scores, but is predicted no class."""
    scored, has_text = scorer.score(web), web.has_text[:, None]
    for site in np.flatnonzero(web.site_means(web.has_text) < 0.5):
        log.warning(
            "%s: most pages have no text, and get no class; if scripts fill them in, crawl the site"
            " with a browser, as Browsertrix or Playwright does",
            web.site_names[site],
        )
    return replace(scored, predicted=scored.predicted & has_text)


def open_model(source: Model | PathLike, index: Index) -> Model:
    """A model that can be used on this index: their words must have been cut and stemmed alike."""
    model = load_model(source)
    name = "the model" if isinstance(source, Model) else source_name(source)
    if not model.targets:
        raise DataError(f"{name}: holds only hub patterns; use it with `hypertools hubs --model`")
    # The default method reads every word, so stop words make no difference to it.
    for key in ("language",) if model.form is Form.WEIGHTS else ("language", "stop_words"):
        own, other = model.settings.get(key, index.settings[key]), index.settings[key]
        if own != other:
            raise DataError(
                f"{name}: was learned with {key} {own}, but {index.name} has {other};"
                f" preprocess both with the same --{key.replace('_', '-')}"
            )
    _agree_on_stems(model, name, index)
    if not index.has("markup") and "markup" in fields_needed(model):
        raise DataError(
            f"{name}: reads markup, which {index.name} lacks; ingest and preprocess the crawl again"
        )
    return model


def _agree_on_stems(model: Model, name: str, index: Index) -> None:
    wanted = model.settings.get("stemmer")
    if wanted == INSTALLED_STEMMER:
        index.use_installed_stemmer()
    elif wanted is None and index.stemmer and "language" in model.settings:
        log.info(
            "%s: does not name its stemmer; if that was not %s, a few rules will not fire until you"
            " learn again",
            name,
            index.stemmer,
        )
    elif wanted not in (None, index.stemmer):
        log.warning(
            "%s: has the stems of %s, which is not installed, so a few rules may not fire; learn"
            " again",
            name,
            wanted,
        )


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


def _with_label_seen(table: pa.Table, column: str, model: Model, web: Web) -> pa.Table:
    """A model that does not say what it was trained on gives no such column."""
    if not len(model.seen.fingerprints):
        return table
    seen = web.url.filter(model.seen.include(web.key))
    return table.append_column("label_seen", pc.is_in(table[column], seen))


def _score_pages(index: Index, model: Model, scorer: Scorer, best: bool, sites: Ints) -> pa.Table:
    web = index.load(sites, scorer.fields, quotes=False)
    table = scores_table(web, model.targets, score_pages(scorer, web), best=best)
    return _with_label_seen(table, "url", model, web)


def _score_pairs(index: Index, scorer: PairScorer, membership: Membership, sites: Ints) -> pa.Table:
    web = index.load(sites, scorer.fields)
    table = scorer.score(web, membership.of(web.url, web.directory))
    return _with_label_seen(table, "source", scorer.model, web)


def _prepare(
    source: Model | PathLike,
    index: Index,
    classes: TableSource | None,
    best: bool,
    output: PathLike = STANDARD,
) -> Callable[[Ints], pa.Table]:
    model = open_model(source, index)
    if (membership := membership_for(model, classes)) is None:
        check_table_path(output, index.page_count * (1 if best else len(model.targets)))
        return partial(_score_pages, index, model, scorer_for(model), best)
    if best:
        raise UsageError("--best is for a model of classes; a pair already has one row")
    membership.require_pages_of(index)
    return partial(_score_pairs, index, PairScorer(model), membership)


def score(
    model: Model | PathLike,
    index: PathLike,
    *,
    best: bool = False,
    classes: TableSource | None = None,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> pa.Table:
    """Score every page for every class or, given the pages' `classes`, find the related pairs."""
    opened = Index(index, sites)
    return pa.concat_tables(
        workers.map(_prepare(model, opened, classes, best), opened.shards(), "scoring")
    )


@guarding()
def score_to_file(
    model: Model | PathLike,
    index: PathLike,
    output: PathLike,
    *,
    best: bool = False,
    classes: TableSource | None = None,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> int:
    """As `score`, but holding only a few shards at a time. Returns the number of rows written."""
    opened = Index(index, sites)
    return write_by_shard(
        _prepare(model, opened, classes, best, output), opened.shards(), output, workers, "scoring"
    )
