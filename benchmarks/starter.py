"""Learn the starter model, or measure it by folds of whole sites.

usage: starter.py OUT MODEL.rules      starter.py OUT --measure
"""

import logging
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

import common
from hypertools import api
from hypertools.learn.folds import deal_sites
from hypertools.learn.learn import fit
from hypertools.learn.training import Training
from hypertools.rules.seen_pages import SeenPages
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.index import Index
from hypertools.tables.labels import Labels

# Each corpus's classes that are not among the starter's own.
RENAMED = {
    "blogs": {"post": "article", "tag": "listing", "page": "other"},
    "labs": {"news": "article", "publication": "article", "project": "other"},
    "docs7": dict.fromkeys(
        ("guide", "index", "reference", "release-notes", "source"), "documentation"
    ),
    "wcxb": {},
}
WITH_TWINS = ("blogs", "labs")
OPTIONS = api.LearnOptions(min_sites=5)
MOST_JUDGED = 25
FOLDS = 5


def labels_of(corpus):
    rows = pyarrow.csv.read_csv(corpus.labels)
    names = [RENAMED[corpus.name].get(name, name) for name in rows["label"].to_pylist()]
    return pa.table({"url": rows["url"], "label": names})


def learn(training):
    """Only some pages of each class on each site count in the calibration.

    Otherwise a few large sites would decide how likely each class is taken to be.
    """
    web, labels = training.web, training.labels
    cell = web.family[web.site] * len(labels.classes) + labels.positive.argmax(1)
    order = np.lexsort((web.key, ~labels.known, cell))
    rank = np.empty(len(web), int)
    rank[order] = np.arange(len(web)) - np.searchsorted(cell[order], cell[order])
    labels = replace(labels, implied=labels.known & (rank >= MOST_JUDGED))
    return fit(replace(training, labels=labels))


def training_of(corpora):
    """Each page of some corpora is there twice: in its site, and as if it had been saved alone.

    Shops and forums are known only from single pages. Without the twins, having links, a parent or
    a group would itself be learned as a sign of the other classes. Also returns each page's corpus,
    which is -1 for a twin.
    """
    given = [*corpora, *(corpus for corpus in corpora if corpus.name in WITH_TWINS)]
    indexes = [Index(corpus.index) for corpus in given]
    training = Training.open(indexes, [*map(labels_of, corpora)], None, OPTIONS)
    web = training.web
    sizes = [
        len(index.addresses(Labels(labels_of(corpus)).sites_in(index)))
        for corpus, index in zip(corpora, indexes)
    ]
    own = np.repeat([*range(len(corpora)), -1], [*sizes, len(web) - sum(sizes)])
    is_twin = own < 0
    is_first = is_twin | (np.diff(web.site, prepend=-1) > 0)
    alone = replace(
        web,
        site=np.cumsum(is_first) - 1,
        site_names=[web.site_names[site] for site in web.site[is_first]],
        links=replace(web.links, target=np.where(is_twin[web.links.source], -1, web.links.target)),
        markup=replace(web.markup, in_menu=web.markup.in_menu & ~is_twin),
    )
    kept = ~is_twin | training.labels.known
    return replace(training, web=alone.take_pages(kept), labels=training.labels.take(kept)), own[
        kept
    ]


def _is_right(training, sites):
    model, held = learn(training.take_sites(~sites)), training.take_sites(sites)
    best = WeightScorer(model).chances(held.web).argmax(1)
    return held.labels.positive[np.arange(len(best)), np.array(training.targets)[best]]


def measure(corpora):
    training, corpus_of = training_of(corpora)
    web, known = training.web, training.labels.known
    family, is_right = web.family[web.site], np.zeros(len(web), bool)
    fold = np.zeros(family.max() + 1, int)
    for number in range(len(corpora)):
        sites = np.unique(family[corpus_of == number])
        fold[sites] = deal_sites(np.zeros(len(sites)), FOLDS)
    folds = [fold[web.family] == number for number in range(FOLDS)]
    for sites, found in zip(folds, api.Workers(fork=True).map(partial(_is_right, training), folds)):
        is_right[sites[web.site]] = found
    rows = []
    for number, corpus in enumerate(corpora):
        pages = known & (corpus_of == number)
        by_site = [is_right[pages & (family == site)].mean() for site in np.unique(family[pages])]
        rows.append([corpus.name, float(np.mean(by_site)), float(is_right[pages].mean())])
    header = ["Corpus", "Mean of the sites", "All pages"]
    common.print_table("Accuracy of the starter model", header, rows)


def main(out, model):
    logging.getLogger("hypertools").setLevel(logging.ERROR)
    Path(out).mkdir(parents=True, exist_ok=True)
    corpora = [getattr(common, name)(Path(out)) for name in RENAMED]
    if model == "--measure":
        measure(corpora)
    else:  # not even a fingerprint of a training page's address is kept
        api.write_model(replace(learn(training_of(corpora)[0]), seen=SeenPages()), model)


if __name__ == "__main__":
    main(*sys.argv[1:])
