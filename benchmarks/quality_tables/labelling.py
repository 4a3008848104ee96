"""Labels that `suggest` asks for, beside labels drawn at random."""

from functools import partial

import numpy as np
import pyarrow as pa

from hypertools import api
from hypertools.score.scorers import scorer_for
from quality_tables.bench import SEEDS, WORKERS, macro_f1


def _labelling(bench, task):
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
        scored = scorer_for(model).score(bench.web.take_sites(bench.sites == site))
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


def after_60_labels(bench):
    tasks = [(site, seed) for site in bench.sites for seed in SEEDS]
    suggested, drawn = np.mean([*WORKERS.map(partial(_labelling, bench), tasks)], 0)
    return {"From `suggest`": [suggested], "At random": [drawn]}
