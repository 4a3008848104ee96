"""Choosing the pages most worth labelling, and the labels most worth a second look."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Array, Bools, Floats, Ints
from hypertools.choices import DEFAULT_SUGGESTIONS
from hypertools.errors import DataError
from hypertools.files.paths import PathLike
from hypertools.learn.folds import deal_pages
from hypertools.learn.learn import fit
from hypertools.learn.options import LearnOptions
from hypertools.learn.training import Training
from hypertools.learn.weighted.design import design
from hypertools.learn.weighted.term_selection import TermSelection
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.index import Index
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.web import ALL_FIELDS, PLAIN_FIELDS, Web
from hypertools.suggest.clusters import embed, representatives
from hypertools.tables.labels import Labelled, Labels, LabelSource
from hypertools.workers.dispatch import ONE_CORE, Workers

# Of a larger index, shards are drawn at random until they have this many pages.
POOL_PAGES = 20_000
_CANDIDATES_PER_PICK = 3
# The first round chooses among this share of the pages, drawn by how many pages link to them.
_FIRST_SHARE = 0.3
_LEAST_FIRST_CANDIDATES = 100
# Doubt is judged as if classes were nearer in size, or the largest would be in every question.
_EVENING = 0.75
_CHECKING_FOLDS = 4


def _table(web: Web, pages: Ints, label: pa.Array, names: Sequence[str], score: Array) -> pa.Table:
    columns = {
        "url": web.url.take(pages),
        "label": label,
        "title": web.title.take(pages),
        "site": strings(web.site_names).take(web.site[pages]),
    }
    if names:
        columns["guess"] = strings(names).take(score[pages].argmax(1))
        columns["chance"] = pa.array(score[pages].max(1, initial=0).round(3))
    return pa.table(columns)


def _doubt(score: Array, *, exclusive: bool) -> Floats:
    if not exclusive:  # each class is a question of its own
        nearness: Floats = -np.abs(score - 0.5).min(1)
        return nearness
    evened = score / np.maximum(score.mean(0), 1e-9) ** _EVENING
    second, first = np.sort(evened, axis=1)[:, -2:].T
    doubt: Floats = (second - first) / evened.sum(1)
    return doubt


def suggest(
    index: PathLike,
    labels: LabelSource | None = None,
    count: int = DEFAULT_SUGGESTIONS,
    *,
    without: Sequence[str] = (),
    seed: int = 0,
    sites: Sites = ALL_SITES,
) -> pa.Table:
    """Pages to label, with an empty `label` column.

    With no labels they cover the kinds of page. With some, they are those that a model of the
    labels is least sure of, and `guess` and `chance` give its opinion.
    """
    opened, options = Index(index, sites), LearnOptions(without=without)
    opened.use_installed_stemmer()
    method = options.method_for(relations=False)
    shards, random = opened.shards(), np.random.default_rng(seed)
    drawn = [shards[n] for n in random.permutation(len(shards))]
    if not opened.has("markup"):
        options = replace(options, without=[*without, "markup"])
    fields = PLAIN_FIELDS if "markup" in options.without else ALL_FIELDS
    web = opened.load(opened.first_sites(POOL_PAGES, np.concatenate(drawn)), fields)
    rows = None if labels is None else Labels(labels, allow_empty=True)
    known: Array = np.zeros(len(web), bool)
    score: Array = np.zeros((len(web), 0))
    model = None
    if labels is not None and rows and rows.urls:
        rows.place_paths(opened)
        known = rows.match(web.url, web.directory, required=False).known
        training = Training.open(opened, labels, None, options)
        if len(training.targets) > 1:
            model = fit(training)
            score = WeightScorer(model).chances(web)
    candidates, most = np.flatnonzero(~known), _CANDIDATES_PER_PICK * count
    if model:
        worth = _doubt(score, exclusive=model.exclusive)
    else:
        worth = (web.graph.reversed.degree + 0.3) / random.exponential(size=len(web))
        most = max(most, _LEAST_FIRST_CANDIDATES, int(_FIRST_SHARE * len(candidates)))
    candidates = np.sort(candidates[np.argsort(-worth[candidates], kind="stable")[:most]])
    everything = Labelled([], np.zeros((len(web), 0), bool), np.ones(len(web), bool))
    unlabelled = Training(web, everything, None, [], method, options, {}, "")
    features = design(
        unlabelled, TermSelection(web, everything, across_sites=len(web.site_names) > 1)
    )
    pages = representatives(
        embed(features), web.site, candidates, np.flatnonzero(known), count, seed
    )
    return _table(web, pages, pa.repeat("", len(pages)), model.targets if model else (), score)


def _scored_without(training: Training, held: Bools) -> Floats:
    """The scores of some pages, from the labels of the others."""
    scores: Floats = WeightScorer(fit(training.without_labels_of(held))).chances(training.web)[held]
    return scores


def doubtful_labels(
    index: PathLike,
    labels: LabelSource,
    count: int = DEFAULT_SUGGESTIONS,
    *,
    without: Sequence[str] = (),
    sites: Sites = ALL_SITES,
    workers: Workers = ONE_CORE,
) -> pa.Table:
    """Labelled pages that a model, learned without them, confidently gives another class."""
    training = Training.open(Index(index, sites), labels, None, LearnOptions(without=without))
    web, truth = training.web, training.labels
    pages = np.flatnonzero(truth.known)
    if (truth.positive.sum(0) >= 2).sum() < 2:
        raise DataError(
            f"{training.labels_name}: checking needs two classes with two or more labels each"
        )
    positive = truth.positive[:, training.targets]
    folds = deal_pages(web, truth.known, positive.argmax(1), _CHECKING_FOLDS)
    score = np.zeros(positive.shape)
    held_out = [folds == fold for fold in range(_CHECKING_FOLDS)]
    for held, found in zip(
        held_out, workers.map(partial(_scored_without, training), held_out, "learning")
    ):
        score[held] = found
    doubt = (score * ~positive).max(1) - (score * positive).max(1)
    pages = pages[np.argsort(-doubt[pages], kind="stable")][:count]
    pages = pages[doubt[pages] > 0]
    names = [truth.classes[target] for target in training.targets]
    return _table(web, pages, strings(names).take(positive[pages].argmax(1)), names, score)
