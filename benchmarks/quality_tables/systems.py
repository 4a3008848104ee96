"""Each system on sites that it has never seen, before and after `hubs`."""

from functools import partial

import numpy as np
import pyarrow as pa

from hypertools import api
from hypertools.crossval.folds import make_folds
from peers import svm, trees
from quality_tables.bench import WORKERS, is_best


def _rows(bench, systems):
    corpus, rows = bench.corpus, {}
    for name, scores in systems.items():
        rows[name] = corpus.figures(scores)
        rows[f"{name}, then `hubs`"] = corpus.figures(api.hubs(scores, corpus.index))
    return rows


def _svm_fold(bench, tested):
    return bench.svm(bench.labels, ~tested).margins(bench.whole_svm_views, np.flatnonzero(tested))


def _trees_fold(bench, evidence, tested):
    learned = trees.Trees(evidence, bench.labels.known & ~tested, bench.labels.positive)
    return learned.probabilities(tested)[:, bench.training.targets]


def _peer_scores(bench, score_fold, *ways_to_decide):
    """By the folds of `crossval`. The peer gets the best of its ways to decide."""
    web = bench.web
    folds = [fold.sites[web.site] for fold in make_folds(bench.training, bench.corpus.folds, None)]
    score = np.zeros(bench.truth.shape)
    for tested, own in zip(folds, WORKERS.map(score_fold, folds)):
        score[tested] = own
    sites = np.array(web.site_names)[web.site]
    table = svm.scores_table(web.url.to_pylist(), sites, bench.classes, score)
    ways = (table.append_column("predicted", pa.array(d(score).ravel())) for d in ways_to_decide)
    return max(ways, key=lambda way: bench.corpus.figures(way)[1])


def _is_likeliest(chances):
    """Unless the classes that are not measured are likelier."""
    return is_best(chances) & (chances > 1 - chances.sum(1, keepdims=True))


def beside_the_peers(bench):
    linear = partial(_peer_scores, bench, partial(_svm_fold, bench), lambda m: m > 0, is_best)
    boosted = partial(_trees_fold, bench, trees.Evidence(bench.web, bench.training.evidence))
    systems = {
        "Linear SVM": bench.of_svm("scores", linear),
        "Boosted trees": _peer_scores(bench, boosted, _is_likeliest, lambda p: p > 0.25),
        "hypertools": bench.default_scores,
    }
    return _rows(bench, systems)


def small_models(bench):
    crossval = partial(bench.corpus.crossval, workers=WORKERS)
    return _rows(bench, {f"`--max-rules {n}`": crossval(max_rules=n) for n in (300, 100, 50, 20)})


def other_methods(bench):
    crossval = partial(bench.corpus.crossval, workers=WORKERS)
    systems = {f"`{name}`": crossval(name) for name in ("bayes", "knn", "foil", "hybrid", "pilfs")}
    systems["`foil --with markup`"] = crossval("foil", with_views=["markup"])
    return _rows(bench, systems)
