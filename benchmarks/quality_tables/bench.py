"""One corpus in memory, for our learner and for the peers, and the measures that tables share."""

import pickle
from dataclasses import replace
from functools import cached_property

import numpy as np
from sklearn.metrics import average_precision_score, f1_score

from hypertools import api
from hypertools.learn.learn import fit
from hypertools.learn.training import Training
from hypertools.score.scorers import scorer_for
from hypertools.store.index import Index
from peers import svm

SEEDS = range(5)
# Forked workers share the corpus that is in memory.
WORKERS = api.Workers(fork=True)


class Bench:
    """Pages have the same numbers for every system. Sets of pages or sites are masks."""

    def __init__(self, corpus):
        self.corpus = corpus
        options = corpus.learn_options()
        self.training = Training.open(Index(corpus.index), corpus.labels, None, options)
        self.web, self.labels = self.training.web, self.training.labels
        self.classes = self.training.names
        self.truth = self.labels.positive[:, self.training.targets]
        self.sites = np.arange(len(self.web.site_names))

    @cached_property
    def default_scores(self):
        return self.corpus.crossval(workers=WORKERS)

    def ours(self, labels, sites):
        """A scorer learned from these labels, on these sites alone."""
        return scorer_for(fit(replace(self.training, labels=labels).take_sites(sites)))

    @cached_property
    def _texts(self):
        pages, links = svm.read_corpus(self.corpus.corpus)
        number = {url: n for n, url in enumerate(pages["url"])}
        return pages, links, [number[url] for url in self.web.url.to_pylist()]

    def svm_views(self, pages):
        """What the SVM reads, if only these pages had been crawled."""
        columns, links, rows = self._texts
        rows = np.compress(pages, rows)
        kept = {name: [values[row] for row in rows] for name, values in columns.items()}
        urls = set(kept["url"])
        on = [n for n, source in enumerate(links["source"]) if source in urls]
        links = {name: [values[n] for n in on] for name, values in links.items()}
        return svm.Views(kept, links, "url" not in self.corpus.without)

    @cached_property
    def whole_svm_views(self):
        return self.svm_views(np.ones(len(self.web), bool))

    def svm(self, labels, pages):
        """The SVM, learned from the labels of these pages."""
        rows = np.flatnonzero(labels.known & pages)
        positive = labels.positive[rows][:, self.training.targets]
        return svm.Svm().fit(self.whole_svm_views, rows, positive)

    def of_svm(self, name, compute):
        """A result of the SVM. It is slow and depends on the corpus alone, so it is saved."""
        file = self.corpus.index.with_name(f"{self.corpus.name}-svm-{name}.pickle")
        is_current = file.exists() and file.stat().st_mtime > self.corpus.index.stat().st_mtime
        if not is_current:
            assert self.whole_svm_views  # made once, before the workers fork
            file.write_bytes(pickle.dumps(compute()))
        return pickle.loads(file.read_bytes())


def average_precisions(truth, score, least=1):
    return [
        average_precision_score(t, s) for t, s in zip(truth.T, score.T) if least <= t.sum() < len(t)
    ]


def macro_f1(truth, predicted):
    return np.mean([f1_score(t, p) for t, p in zip(truth.T, predicted.T) if t.any()])


def is_best(score):
    return score == score.max(1, keepdims=True)
