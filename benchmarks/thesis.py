"""The tables and figures of `make webkb` that no single command gives.

usage: thesis.py JOB FOLDER LABELS OUTPUT [ARGUMENT]
"""

import io
import os
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pyarrow as pa

from common import WEBKB_CLASSES, print_table
from hypertools import api
from hypertools.choices import WEIGHTINGS
from hypertools.features.stem_counts import content_counts
from hypertools.files.files import write_text
from hypertools.learn.clauses.candidates import frequent_words
from hypertools.learn.learn import fit
from hypertools.learn.training import Training
from hypertools.rules.facts import Facts
from hypertools.rules.file.writer import clause_text
from hypertools.rules.matcher import covered
from hypertools.score.knn_scorer import KnnScorer
from hypertools.store.index import Index

SITES = ("cornell", "texas", "washington", "wisconsin")


def scores(folder, name):
    return api.read_scores(folder / "scores" / f"{name}.parquet")


def model(folder, system, fold):
    return api.load_model(folder / "models" / system / f"{fold}.rules")


def patterns(folder, _labels, output, use):
    options = (
        api.HubOptions("3", model=model(folder, "foil", site), patterns=use) for site in SITES
    )
    tables = (
        api.hubs(scores(folder, "foil"), folder / "index", o, sites=api.Sites([s]))
        for s, o in zip(SITES, options)
    )
    api.write_table(pa.concat_tables(tables), output)


def halves(folder, labels):
    """FOIL and hubs, measured apart on the pages that a clause matched and on the others."""
    systems = {name: scores(folder, name) for name in ("foil", "foil-hubs2")}
    is_matched = np.array(systems["foil"]["score"]) > 0
    for (half, rows), name in product(
        {"matched": is_matched, "unmatched": ~is_matched}.items(), WEBKB_CLASSES
    ):
        rows = rows & (np.array(systems["foil"]["class"]) == name)
        # Plus one, since a curve ends at the score 0, and FOIL's flat line is the point here.
        own = {
            s: t.set_column(3, "score", pa.array(np.array(t["score"]) + 1)).filter(rows)
            for s, t in systems.items()
        }
        yield f"{name}, {half}", api.evaluate(own, labels)


def matched(folder, labels, output):
    tables = []
    for title, evaluations in halves(folder, labels):
        table = api.curves(evaluations, ["macro"])
        tables.append(table.set_column(2, "class", pa.repeat(title, len(table))))
    api.plot(pa.concat_tables(tables), output)


def knn_setting(training, test, setting):
    """The nearest 100 are found once, and serve every k."""
    weighting, words = setting
    options = api.LearnOptions("knn", weighting=weighting, features=words, neighbours=100)
    scorer = KnnScorer(fit(replace(training, options=options)))
    nearest, truth, rows = (
        scorer.nearest(test.web, np.arange(len(test.web))),
        test.labels.positive,
        [],
    )
    for k in (1, 2, 5, 8, 10, 15, 20, 30, 50, 100):
        votes = np.einsum(
            "pk,pkc->pc", nearest.cosine[:, :k], scorer.labels[nearest.example[:, :k]]
        )
        best = votes.argmax(1)[:, None] == np.arange(votes.shape[1])
        right, total = (best & truth).sum(0), best.sum(0) + truth.sum(0)
        rows.append(
            [k, weighting, words, 2 * right.sum() / total.sum(), (2 * right / total).mean()]
        )
    return rows


def knn(folder, labels, _output):
    training = Training.open(Index(folder / "index"), labels, None, api.LearnOptions("knn"))
    is_test = np.array(training.web.site_names) == "wisconsin"
    one = partial(knn_setting, training.take_sites(~is_test), training.take_sites(is_test))
    settings = list(product(WEIGHTINGS, (50, 100, 250, 500, 1000, 2000, 4000, 6000, 8000)))
    rows = [row for own in api.Workers(fork=True).map(one, settings) for row in own]
    best = [
        ["Best micro F1", *max(rows, key=lambda row: row[3])],
        ["Best macro F1", *max(rows, key=lambda row: row[4])],
    ]
    best += [
        ["The thesis's", *row] for row in rows if row[:3] in ([30, "bn", 4000], [5, "bn", 8000])
    ]
    print_table(
        f"Table 3.5: {len(rows)} settings of kNN, tested on Wisconsin",
        ["", "k", "Weighting", "Words", "Micro F1", "Macro F1"],
        best,
    )


def on_test_site(training, site, rules):
    """For each clause: the positives and negatives that it covers on the site, and its F1."""
    test = training.take_sites(np.array(training.web.site_names) == site)
    facts = Facts(test.web, rules.weights)
    for clause in rules.clauses:
        fired, positive = (
            covered(facts, clause.body, "A"),
            test.labels.positive[:, test.labels.classes.index(clause.target)],
        )
        right = int((fired & positive).sum())
        yield right, int(fired.sum()) - right, 2 * right / (fired.sum() + positive.sum())


def rule_tables(folder, training):
    from scipy.stats import ttest_1samp

    best, changes = [], {name: [] for name in WEBKB_CLASSES}
    for site in SITES:
        foil, hybrid = model(folder, "foil", site), model(folder, "simple-hybrid", site)
        for old, new, before, after in zip(
            foil.clauses, hybrid.clauses, *(on_test_site(training, site, m) for m in (foil, hybrid))
        ):
            best.append(
                [old.target, site, *before[:2], f"`{clause_text(old).partition(':- ')[2]}`"]
            )
            if old.body != new.body:
                changes[old.target].append(100 * (after[2] - before[2]))
    best.sort(key=lambda row: row[3] - row[2])
    rows = [row for name in WEBKB_CLASSES for row in [r for r in best if r[0] == name][:3]]
    print_table(
        "Tables 3.2 and 3.3: the best rules on their test sites",
        ["Class", "Site", "Right", "Wrong", "Body"],
        rows,
    )
    rows = [
        [
            name,
            *(int((np.sign(own) == sign).sum()) for sign in (-1, 0, 1)),
            float(np.mean(own)),
            float(ttest_1samp(own, 0).pvalue),
        ]
        for name, own in changes.items()
        if own
    ]
    print_table(
        "Table 4.2: each rule's test F1 after the Simple Hybrid",
        ["Class", "Worse", "Same", "Better", "Mean rise, times 100", "p"],
        rows,
    )


def tables(folder, labels, _output):
    training = Training.open(Index(folder / "index"), labels, None, api.LearnOptions("foil"))
    web, counts = training.web, training.web.site_sums(training.labels.positive).astype(int)
    print_table(
        "Table 2.1: pages",
        ["Class", *SITES],
        ([name, *row] for name, row in zip(training.labels.classes, counts.T.tolist())),
    )
    words = content_counts(web, "text")
    sizes = [
        len(frequent_words(words[np.flatnonzero(web.site != site)])) for site in range(len(SITES))
    ]
    print_table("Table 3.1: words, by the site left out", SITES, [sizes])

    systems = api.evaluate(sorted((folder / "scores").glob("*.parquet")), labels)
    rows = [
        [s.name, s.map, s.f1, *(s.measures["classes"][name]["ap"] for name in WEBKB_CLASSES)]
        for s in systems
    ]
    print_table("Every system, with each class's AP", ["System", "mAP", "F1", *WEBKB_CLASSES], rows)
    rows = [
        [
            s.name,
            *(
                "{recall:.0%} / {precision:.0%}".format(**s.measures["classes"][name])
                for name in WEBKB_CLASSES
            ),
        ]
        for s in systems
        if s.name.startswith(("bayes", "foil-words", "pilfs")) or s.name == "foil"
    ]
    print_table("The 1998 paper's Table 1: recall / precision", ["System", *WEBKB_CLASSES], rows)
    rule_tables(folder, training)

    two_out = scores(folder, "foil-two-out")
    own = two_out.filter(
        (np.array(two_out["fold"]) == "cornell+texas") & (np.array(two_out["class"]) == "faculty")
    )
    hubs = api.top_hubs(own, folder / "index", 3, api.HubOptions("2")).to_pylist()
    print_table(
        "Table 5.2: the top hubs of faculty pages",
        ["Site", "Score", "Title"],
        ([h["site"], h["score"], h["title"]] for h in hubs),
    )
    rows = [
        [site, f"`{clause_text(p, pattern=True)}`"]
        for site in SITES
        for p in model(folder, "foil", site).patterns
    ]
    print_table("Tables 5.4 and 5.5: rule patterns", ["Site left out", "Pattern"], rows)
    rows = [[title, *(e.map for e in evaluations)] for title, evaluations in halves(folder, labels)]
    print_table(
        "Figures 5.6 and 5.7: mAP on matched and unmatched pages",
        ["Pages", "FOIL", "FOIL, then hubs"],
        rows,
    )


def relations(folder, pairs, _output):
    names = [
        f"{classes}-{method}"
        for classes in ("true", "predicted")
        for method in ("foil", "foil-m", "path-mcp")
    ]
    systems = api.evaluate(
        [folder / "relations" / f"{name}.parquet" for name in names], relations=pairs
    )
    rows = [
        [
            *s.name.split("-", 1),
            *(
                "{recall:.1%} / {precision:.1%} / {f1:.2f}".format(**own)
                for own in s.measures["classes"].values()
            ),
        ]
        for s in systems
    ]
    print_table(
        "The 1998 paper's Table 3: recall / precision / F1",
        ["Classes", "Method", *systems[0].measures["classes"]],
        rows,
    )


if __name__ == "__main__":
    job, folder, labels, output, *more = sys.argv[1:]
    jobs = {job.__name__: job for job in (patterns, matched, knn, tables, relations)}
    with redirect_stdout(io.StringIO()) as printed:
        jobs[job](Path(folder), labels, output, *more)
    if printed.getvalue():
        write_text(output, printed.getvalue())
