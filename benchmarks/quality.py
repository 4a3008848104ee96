"""How well the default method classifies, beside the SVM peer: docs/quality.md has the results.

usage: quality.py OUT [main|parts|harder|suggest]...
"""

import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pyarrow as pa
from sklearn.metrics import average_precision_score, f1_score

import common
from hypertools import api
from hypertools.features.views import VIEWS
from hypertools.learn.learn import fit
from hypertools.learn.training import Training
from hypertools.learn.weighted import design, learner
from hypertools.learn.weighted.term_selection import TermSelection
from hypertools.rules import calibration
from hypertools.score.scorers import scorer_for
from hypertools.store.index import Index
from hypertools.tables.labels import Labelled
from peers import svm

SEEDS = range(5)
# Forked workers see the constants that `parts` patches, and the functions of this script.
WORKERS = api.Workers(fork=True)


class Bench:
    """One corpus, in memory for both systems. Their pages are in the same order."""

    def __init__(self, corpus):
        self.corpus = corpus
        self.options = api.LearnOptions(classes=corpus.classes, without=corpus.without)
        self.training = Training.open(Index(corpus.index), corpus.labels, None, self.options)
        self.web, self.labels = self.training.web, self.training.labels
        self.classes = [self.labels.classes[target] for target in self.training.targets]
        self.truth = self.labels.positive[:, self.training.targets]
        self.pages, self.links = svm.read_corpus(corpus.corpus)
        assert self.pages["url"] == self.web.url.to_pylist()
        self.views = svm.Views(self.pages, self.links, "url" not in corpus.without)
        self.sites = range(len(self.web.site_names))

    def measure(self, *tables):
        found = api.evaluate(tables, self.corpus.labels, min_positives=self.corpus.min_positives)
        return [figure for one in found for figure in (one.map, one.f1)]

    def crossval(self, **options):
        options = replace(self.options, **options)
        return api.crossval(self.corpus.index, self.corpus.labels, options, workers=WORKERS)

    def ours(self, labels, sites):
        """A scorer learned from these labels, on these sites alone."""
        return scorer_for(fit(replace(self.training, labels=labels).take_sites(sites)))

    def theirs(self, labels):
        rows = np.flatnonzero(labels.known)
        return svm.Svm().fit(self.views, rows, labels.positive[rows][:, self.training.targets])

    def without_site(self, site, labels=None):
        labels, others = labels or self.labels, np.array(self.sites) != site
        hidden = Labelled(labels.classes, labels.positive, labels.known & others[self.web.site])
        return self.ours(labels, others), self.theirs(hidden)

    def on_site(self, site, systems):
        """Each system's scores for one site."""
        ours = systems[0].score(self.web.take_sites(np.array(self.sites) == site))
        return ours.score, systems[1].margins(self.views, np.flatnonzero(self.web.site == site))


def mean_ap(truth, score, least=1):
    return [
        average_precision_score(t, s) for t, s in zip(truth.T, score.T) if least <= t.sum() < len(t)
    ]


def macro_f1(truth, predicted):
    return np.mean([f1_score(t, p) for t, p in zip(truth.T, predicted.T) if t.any()])


def is_best(score):
    return score == score.max(1, keepdims=True)


def svm_fold(bench, site):
    return bench.on_site(site, bench.without_site(site))[1]


def main_rows(bench):
    margins = np.vstack(list(WORKERS.map(partial(svm_fold, bench), bench.sites)))
    table = svm.scores_table(bench.pages["url"], bench.pages["site"], bench.classes, margins)
    # The peer gets the better of its two ways to decide.
    ways = [
        table.append_column("predicted", pa.array(d.ravel()))
        for d in (margins > 0, is_best(margins))
    ]
    systems = {"Linear SVM, all views": max(ways, key=lambda way: bench.measure(way)[1])}
    systems |= {
        f"`{method}`": bench.crossval(method=method)
        for method in ("bayes", "knn", "foil", "hybrid", "pilfs", "weighted")
    }
    systems |= {f"`weighted --max-rules {n}`": bench.crossval(max_rules=n) for n in (300, 100, 20)}
    return {name: bench.measure(t, api.hubs(t, bench.corpus.index)) for name, t in systems.items()}


def parts_rows(bench):
    def less(*names):
        def shares(view):
            return {p: share for p, share in view.shares.items() if not {p, view.name} & {*names}}

        return patch.dict(VIEWS, {name: replace(v, shares=shares(v)) for name, v in VIEWS.items()})

    removals = {
        "nothing": less(),
        **{
            f"`{name}`": less(name)
            for name in ("linking_pages", "linked_pages", "beside_pages", "mutual_pages")
        },
        "word shapes": less(*(view for view in VIEWS if "shape" in view and view != "url_shape")),
        "sizes and standing": less("size", "size_rank", "standing"),
        "opening words and pairs": less("opening", "opening_pairs", "title_pairs", "first_heading"),
        "the two-site rule for terms": patch.object(
            design, "TermSelection", lambda *a, **_: TermSelection(*a, across_sites=False)
        ),
        "centring on the site": patch.object(calibration, "_CENTRING", 0),
        "the site's own class mix": patch.object(learner, "_MOST_MIX_TRUST", 0),
    }
    rows = {}
    for name, removal in removals.items():
        with removal:
            rows[name] = bench.measure(bench.crossval())
    for view in ("text", "title", "headings", "url", "anchors", "links"):
        rows[f"`--without {view}`"] = bench.measure(
            bench.crossval(without=[*bench.corpus.without, view])
        )
    return rows


def few_labels(bench, task):
    """50 random labels of one site, tested on the rest of it, over the classes that were drawn."""
    site, seed = task
    own = bench.labels.known & (bench.web.site == site)
    drawn = np.isin(
        np.arange(len(own)), np.random.default_rng(seed).choice(np.flatnonzero(own), 50, False)
    )
    labels = Labelled(bench.labels.classes, bench.labels.positive & drawn[:, None], drawn)
    seen = bench.truth[drawn].any(0) & ~bench.truth[drawn].all(0)
    if not seen.any():
        return [], []
    scores = bench.on_site(
        site, (bench.ours(labels, np.array(bench.sites) == site), bench.theirs(labels))
    )
    rest = (own & ~drawn)[bench.web.site == site]
    return [mean_ap(bench.truth[own & ~drawn][:, seen], score[rest][:, seen]) for score in scores]


def wrong_labels(bench, task):
    """A tenth of the labelled pages get another class, drawn evenly."""
    site, seed = task
    chance, positive = np.random.default_rng(seed), bench.labels.positive.copy()
    known = np.flatnonzero(bench.labels.known)
    for page in chance.choice(known, len(known) // 10, False):
        positive[page] = np.roll(positive[page], chance.integers(1, positive.shape[1]))
    scores = bench.on_site(site, bench.without_site(site, replace(bench.labels, positive=positive)))
    own = bench.web.site == site
    test = bench.labels.known[own]
    return [
        mean_ap(bench.truth[own][test], score[test], bench.corpus.min_positives) for score in scores
    ]


def thinned(bench, site):
    """For each class with 18 pages or more, the site loses pages until that class is 90% of it."""
    ours, theirs = bench.without_site(site)
    own, results = bench.labels.known & (bench.web.site == site), []
    for seed in SEEDS:
        chance = np.random.default_rng(seed)
        for column in bench.truth.T:
            major, minor = np.flatnonzero(own & column), np.flatnonzero(own & ~column)
            if (few := min(len(major) // 9, len(minor))) < 2:
                continue
            pages = np.sort(
                [*chance.choice(major, 9 * few, False), *chance.choice(minor, few, False)]
            )
            scored = ours.score(bench.web.take_pages(np.isin(np.arange(len(own)), pages)))
            kept = {name: [values[page] for page in pages] for name, values in bench.pages.items()}
            urls = set(kept["url"])
            on = [n for n, source in enumerate(bench.links["source"]) if source in urls]
            links = {name: [values[n] for n in on] for name, values in bench.links.items()}
            margins = theirs.margins(
                svm.Views(kept, links, "url" in bench.views.stems), np.arange(len(pages))
            )
            truth = bench.truth[pages]
            aps = (np.mean(mean_ap(truth, score)) for score in (scored.score, margins))
            results.append(
                [
                    *aps,
                    *(
                        macro_f1(truth, d)
                        for d in (scored.predicted, margins > 0, is_best(margins))
                    ),
                ]
            )
    return results


def harder_rows(bench):
    tasks, rows = [(site, seed) for site in bench.sites for seed in SEEDS], {}
    for name, setting in (
        ("50 labels of one site: mAP", few_labels),
        ("A tenth of the labels wrong: mAP", wrong_labels),
    ):
        rows[name] = [
            np.concatenate(aps).mean() for aps in zip(*WORKERS.map(partial(setting, bench), tasks))
        ]
    means = np.mean(
        [row for own in WORKERS.map(partial(thinned, bench), bench.sites) for row in own], 0
    )
    return rows | {
        "One class is 90% of the site: mAP": means[:2],
        "The same: macro F1": [means[2], means[3:].max()],
    }


def labelling(bench, task):
    """Macro F1 on a site's other pages after 60 labels: suggested in rounds of 20, and random.

    Shown a page that has no label in the corpus, the simulated user calls it `other`.
    """
    site, seed = task
    own = np.flatnonzero(bench.web.site == site)
    page_of = dict(zip(bench.web.url.take(own).to_pylist(), own))
    only = api.Sites([bench.web.site_names[site]])

    def labels(urls):
        names = [
            [*np.array(bench.labels.classes)[bench.labels.positive[page_of[url]]], "other"][0]
            for url in urls
        ]
        return pa.table({"url": urls, "label": names})

    def result(urls):
        model = api.learn(
            bench.corpus.index,
            labels(urls),
            api.LearnOptions(without=bench.corpus.without),
            sites=only,
        )
        scored = scorer_for(model).score(bench.web.take_sites(np.array(bench.sites) == site))
        predicted = np.array(
            [
                scored.predicted[:, model.targets.index(c)] if c in model.targets else own < 0
                for c in bench.classes
            ]
        ).T
        rest = bench.labels.known[own] & ~np.isin(own, [page_of[url] for url in urls])
        common_classes = bench.truth[own].sum(0) >= 5
        return macro_f1(
            bench.truth[own][rest][:, common_classes], predicted[rest][:, common_classes]
        )

    chosen = []
    for _ in range(3):
        given = labels(chosen) if chosen else None
        chosen += api.suggest(
            bench.corpus.index, given, 20, without=bench.corpus.without, seed=seed, sites=only
        )["url"].to_pylist()
    return result(chosen), result(
        np.random.default_rng(seed).choice([*page_of], 60, False).tolist()
    )


def suggest_rows(bench):
    tasks = [(site, seed) for site in bench.sites for seed in SEEDS]
    return {
        "Macro F1 after 60 labels": np.mean(list(WORKERS.map(partial(labelling, bench), tasks)), 0)
    }


TABLES = {
    "main": ("Sites never seen", main_rows, ("mAP", "F1", "mAP, hubs", "F1, hubs")),
    "parts": ("The default method without each part", parts_rows, ("mAP", "F1")),
    "harder": ("Harder settings", harder_rows, ("ours", "SVM")),
    "suggest": ("Choosing what to label", suggest_rows, ("`suggest`", "random")),
}

if __name__ == "__main__":
    out = Path(sys.argv[1])
    benches = [Bench(common.webkb(out)), Bench(common.docs7(out))]
    for title, rows_of, columns in (TABLES[name] for name in sys.argv[2:] or TABLES):
        results = [rows_of(bench) for bench in benches]
        header = ["", *(f"{bench.corpus.name} {column}" for bench in benches for column in columns)]
        common.print_table(
            title,
            header,
            ([name, *(float(x) for rows in results for x in rows[name])] for name in results[0]),
        )
