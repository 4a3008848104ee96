"""Few labels, wrong labels and a lopsided site, for the default method and for the SVM.

A system is a function from some labels and a mask of sites to a classifier. That is a function
from a mask of pages, which are taken as all that was crawled, to their scores and one or more
ways to decide.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from hypertools.tables.labels import Labelled
from peers import svm
from quality_tables.bench import SEEDS, WORKERS, average_precisions, is_best, macro_f1


def ours(bench, labels, sites):
    scorer = bench.ours(labels, sites)

    def classify(pages):
        scored = scorer.score(bench.web.take_pages(pages))
        return scored.score, [scored.predicted]

    return classify


def theirs(bench, labels, sites):
    given = sites[bench.web.site]
    if sites.sum() > 1:
        machine = bench.svm(labels, given)
    else:  # the same, without the cost of reading the other sites
        rows, positive = np.flatnonzero(labels.known[given]), labels.positive[labels.known & given]
        machine = svm.Svm().fit(bench.svm_views(given), rows, positive[:, bench.training.targets])

    def classify(pages):
        margins = machine.margins(bench.svm_views(pages), np.arange(pages.sum()))
        return margins, [margins > 0, is_best(margins)]

    return classify


def few_labels(bench, system, site):
    """50 random labels of one site, tested on the rest of it, over the classes that were drawn."""
    on_site, truth = bench.web.site == site, bench.truth
    own = bench.labels.known & on_site
    for seed in SEEDS:
        drawn = np.zeros(len(own), bool)
        drawn[np.random.default_rng(seed).choice(np.flatnonzero(own), 50, False)] = True
        if (seen := truth[drawn].any(0) & ~truth[drawn].all(0)).any():
            labels = Labelled(bench.labels.classes, bench.labels.positive & drawn[:, None], drawn)
            score, rest = system(bench, labels, bench.sites == site)(on_site)[0], own & ~drawn
            yield from average_precisions(truth[rest][:, seen], score[rest[on_site]][:, seen])


def wrong_labels(bench, system, site):
    """A tenth of the labelled pages get another class, drawn evenly."""
    on_site, known = bench.web.site == site, bench.labels.known
    for seed in SEEDS:
        chance, positive = np.random.default_rng(seed), bench.labels.positive.copy()
        for page in chance.choice(np.flatnonzero(known), known.sum() // 10, False):
            positive[page] = np.roll(positive[page], chance.integers(1, positive.shape[1]))
        classify = system(bench, replace(bench.labels, positive=positive), bench.sites != site)
        score = classify(on_site)[0][known[on_site]]
        yield from average_precisions(
            bench.truth[on_site & known], score, bench.corpus.min_positives
        )


def thinned(bench, system, site):
    """For each class with 18 pages or more, the site loses pages until that class is 90% of it.

    Yields the mAP, and the macro F1 of each way to decide.
    """
    classify = system(bench, bench.labels, bench.sites != site)
    own = bench.labels.known & (bench.web.site == site)
    for seed in SEEDS:
        chance = np.random.default_rng(seed)
        for column in bench.truth.T:
            major, minor = np.flatnonzero(own & column), np.flatnonzero(own & ~column)
            if (few := min(len(major) // 9, len(minor))) < 2:
                continue
            kept = np.zeros(len(own), bool)
            kept[[*chance.choice(major, 9 * few, False), *chance.choice(minor, few, False)]] = True
            (score, ways), truth = classify(kept), bench.truth[kept]
            yield np.mean(average_precisions(truth, score)), *(macro_f1(truth, way) for way in ways)


def _listed(setting, bench, system, site):
    return [*setting(bench, system, site)]


def mean(setting, bench, system):
    by_site = WORKERS.map(partial(_listed, setting, bench, system), bench.sites)
    return np.mean([row for rows in by_site for row in rows], 0)


def _column(bench, system):
    lopsided = mean(thinned, bench, system)
    return {
        "50 labels of one site: mAP": mean(few_labels, bench, system),
        "A tenth of the labels wrong: mAP": mean(wrong_labels, bench, system),
        "One class is 90% of the site: mAP": lopsided[0],
        "The same: macro F1": lopsided[1:].max(),
    }


def harder_settings(bench):
    peer = bench.of_svm("harder", partial(_column, bench, theirs))
    return {name: (figure, peer[name]) for name, figure in _column(bench, ours).items()}
