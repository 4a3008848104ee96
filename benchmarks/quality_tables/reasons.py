"""How much of a decision the sentences of `explain` account for."""

from functools import partial

import numpy as np

from hypertools.crossval.folds import make_folds
from hypertools.explain.explain import ENOUGH, MOST_KINDS
from hypertools.explain.why import reasons
from hypertools.score.verdicts import Judge
from quality_tables.bench import WORKERS


def _of_fold(bench, sites):
    """Shape (2, pages with text): the share that is shown, and in how many sentences."""
    scorer, web = bench.ours(bench.labels, ~sites), bench.web.take_sites(sites)
    judge, pages = (
        Judge(scorer.model, scorer, bench.training.evidence),
        np.flatnonzero(web.has_text),
    )
    found = reasons(judge, web, judge.verdicts(web), pages, MOST_KINDS, ENOUGH)
    row, share, amount = (found[name].to_numpy() for name in ("row", "share", "amount"))
    return np.array([np.bincount(row, share * (amount > 0)), np.bincount(row)])


def coverage(bench):
    folds = [fold.sites for fold in make_folds(bench.training, bench.corpus.folds, None)]
    share, sentences = np.hstack([*WORKERS.map(partial(_of_fold, bench), folds)])
    return {
        "Pages with 80% of the evidence shown": [float((share >= 0.8).mean())],
        "Sentences: median / most": [int(np.median(sentences)), int(sentences.max())],
    }
