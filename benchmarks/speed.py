"""Time and memory of every command, beside the peers: docs/performance.md has the results.

usage: speed.py OUT [TABLE]...        RUNS sets the number of turns, and PAGES the size of `growth`
"""

import os
import statistics
import sys
from collections import defaultdict
from functools import partial
from itertools import chain
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pyarrow as pa
import pyarrow.parquet as pq

import common
from common import Cost, hypertools, peer
from generate import generate
from hypertools import api
from hypertools.choices import HUB_ALGORITHMS
from hypertools.cli.main import main as run_here
from hypertools.methods import CLASS_METHODS, RELATION_METHODS
from hypertools.store.index import Index

PAGES = int(os.environ.get("PAGES", 10_000))
RUNS = int(os.environ.get("RUNS", 3))


def side_by_side(*jobs, runs=RUNS):
    """The median cost of each job. They take turns, so that a busy moment hits all alike."""
    rounds = [[job() for job in jobs] for _ in range(runs)]
    return [
        Cost(*map(statistics.median, zip(*(vars(cost).values() for cost in costs))))
        for costs in zip(*rounds)
    ]


def beside(ours, theirs):
    return f"{theirs.wall:.2f} / {theirs.wall / ours.wall:.2f} / {theirs.cpu / ours.cpu:.2f}"


def real_sources(out):
    return {
        "WebKB": common.unpacked("webkb-data.gtar.gz", out),
        "docs7": common.unpacked("docs7.tar.xz", out) / "mirror",
        "blogs": common.unpacked("blogs.tar.xz", out) / "mirror",
        "wcxb": common.unpacked("wcxb.tar.xz", out) / "pages.jsonl",
    }


def against_readers(out):
    readers = {
        "selectolax": "Text and links",
        "markup": "With markup",
        "resiliparse": "Resiliparse",
    }
    rows = []
    for name, source in real_sources(out).items():
        ours, *theirs = side_by_side(
            partial(hypertools, "ingest", source, "-o", out / "corpus"),
            *(partial(peer, "read_html.py", source, out / "peer", reader) for reader in readers),
        )
        rows.append([name, f"{ours.wall:.2f}", *(beside(ours, cost) for cost in theirs)])
    title = "`ingest` beside the peers: seconds / wall ratio / CPU ratio"
    common.print_table(title, ["", "`ingest`", *readers.values()], rows)


def svm_jobs(out, name):
    """Ours and the peer's: learning from all of a corpus's labels, and then reading its HTML."""
    corpus, source = getattr(common, name.lower())(out, reuse=True), real_sources(out)[name]
    rules, pickled = out / f"{name}.rules", out / f"{name}.pickle"
    return (
        partial(hypertools, "learn", corpus.index, "--labels", corpus.labels, "-o", rules),
        partial(peer, "svm.py", "learn", corpus.corpus, corpus.labels, pickled),
        partial(hypertools, "classify", source, "--model", rules, "-o", out / "pages.parquet"),
        partial(peer, "svm.py", "apply", pickled, source, out / "svm.parquet"),
    )


def against_the_svm(out):
    rows = []
    for name in real_sources(out):
        costs = side_by_side(*svm_jobs(out, name))
        pairs = ((f"{ours.wall:.2f}", beside(ours, svm)) for ours, svm in (costs[:2], costs[2:]))
        rows.append([name, *chain(*pairs)])
    title = "Beside the SVM script: seconds / wall ratio / CPU ratio"
    common.print_table(title, ["", "`learn`", "SVM, learning", "`classify`", "SVM, applied"], rows)


def many_classes(out):
    rows = []
    for classes, pages in ((300, 4_000), (50, 40_000)):
        crawl = generate(out / f"crawl-{pages}-{classes}-classes", pages, classes=classes)
        index = common.prepared(f"{classes}-classes", crawl, out, reuse=True).index
        labels = crawl.with_name("labels.csv")
        cost = hypertools("learn", index, "--labels", labels, "-o", out / "classes.rules")
        rows.append([classes, f"{pages:,}", f"{cost.wall:.1f}", f"{cost.memory:,.0f}"])
    common.print_table("`learn` with many classes", ["Classes", "Pages", "Seconds", "MB"], rows)


def start(out):
    crawl = generate(out / "crawl-100-100", 100, 100)
    jobs = {
        "`import click`": partial(common.measure, sys.executable, "-c", "import click"),
        "`--help`": partial(common.measure, sys.executable, "-m", "hypertools", "--help"),
        "`classify`, 100 pages": partial(hypertools, "classify", crawl),
    }
    costs = side_by_side(*jobs.values(), runs=3 * RUNS)
    common.print_table("Starting, in seconds", jobs, [[cost.wall for cost in costs]])


def floors(out):
    """One process, with libraries loaded: each step beside the parser alone."""
    import turbohtml

    from peers.read_html import saved_items, saved_pages

    one, rows = api.Workers(1), []
    for name, source in real_sources(out).items():
        pages = saved_pages(str(source), saved_items(str(source)))
        reading = common.timed((texts := []).extend, (html for _, _, html in pages))
        parsing = common.timed(all, (turbohtml.parse(text, positions=False) for text in texts))
        steps = (
            common.timed(api.ingest, [source], out / "corpus", workers=one),
            common.timed(api.preprocess, out / "corpus", out / "index", workers=one),
            common.timed(api.classify, out / "index", workers=one),
        )
        cells = (f"{seconds:.2f} / {seconds / (reading + parsing):.1f}" for seconds in steps)
        rows.append([name, f"{reading:.2f}", f"{parsing:.2f}", *cells])
    header = ["", "Read and decode", "Parse", "`ingest`", "`preprocess`", "`classify` of the index"]
    common.print_table("Seconds / times the cost of reading and parsing", header, rows)


def steps(out, source, labels, relations, ingest_options=(), options=()):
    """Every command and method, in an order in which each finds its input."""
    index, scores, given = out / "index", out / "weighted.parquet", ("--labels", labels)
    model, patterns = out / "weighted.rules", out / "patterns.rules"
    yield "ingest", ("ingest", source, "-o", out / "corpus", *ingest_options)
    yield "preprocess", ("preprocess", out / "corpus", "-o", index)
    yield "classify", ("classify", source, "-o", out / "pages.csv", *ingest_options)
    yield "groups", ("groups", index, "-o", out / "groups.csv")
    learn = "learn", index, *given
    for method in CLASS_METHODS:
        rules = out / f"{method}.rules"
        yield f"learn {method}", (*learn, "--method", method, *options, "-o", rules)
        yield f"score {method}", ("score", rules, index, "-o", out / f"{method}.parquet")
    with_patterns = "--method=foil", "--patterns", *options
    yield "learn foil --patterns", (*learn, *with_patterns, "-o", patterns)
    for algorithm in HUB_ALGORITHMS:
        own = ["--algorithm", algorithm]
        if algorithm == "3":
            if "\npattern(" not in patterns.read_text():  # a generated crawl may teach none
                continue
            own += ["--model", patterns, "--patterns=all"]
        yield f"hubs {algorithm}", ("hubs", scores, index, *own, "-o", out / "hubs.parquet")
    pairs, classes = ("--relations", relations), ("--classes", labels)
    for method in RELATION_METHODS:
        rules = out / "pairs.rules"
        yield f"learn {method}, pairs", (*learn, *pairs, "--method", method, "-o", rules)
        yield f"score {method}, pairs", ("score", rules, index, *classes, "-o", out / "pairs.csv")
    yield "score --labels", ("score", model, index, *given, "-o", out / "answered.parquet")
    yield "crossval", ("crossval", index, *given, *options, "-o", out / "folds.parquet")
    yield "crossval, pairs", ("crossval", index, *given, *pairs, *classes, "-o", out / "pairs.csv")
    yield "evaluate", ("evaluate", scores, *given)
    yield "evaluate --plot", ("evaluate", scores, *given, "--plot", out / "curves.svg")
    yield "evaluate, pairs", ("evaluate", out / "pairs.csv", *pairs)
    yield "explain", ("explain", model, index, pq.read_table(scores)["url"][50].as_py())
    yield "suggest", ("suggest", index, "-o", out / "next.csv")
    yield "suggest --model", ("suggest", index, "--model", model, "--per-site=5")
    yield "suggest --labels", ("suggest", index, *given, "-o", out / "next.csv")
    yield "suggest --check", ("suggest", index, *given, "--check")
    explained = "--model", model, "--index", index
    yield "report", ("report", scores, *given, *explained, "-o", out / "report.html")
    task = "--format=foil", *given, "--class", pq.read_table(scores)["class"][0].as_py()
    yield "export foil", ("export", index, *task, "-o", out / "task.d")
    yield "export prolog", ("export", index, "--format=prolog", "-o", out / "facts.pl")
    yield "export ntriples", ("export", scores, "--format=ntriples", "-o", out / "facts.nt")
    yield "info", ("info", scores)


def made_up_relation(corpus, path):
    """For docs7: a guide refers to the reference pages that it reaches through two links."""
    from hypertools.tables.labels import Labels

    web = Index(corpus.index).load(views=())
    labels = Labels(corpus.labels).match(web.url, web.directory)
    guide, reference = (
        labels.positive[:, labels.classes.index(name)] for name in ("guide", "reference")
    )
    source, target = (
        web.graph.matrix * guide[:, None] @ (web.graph.matrix * reference) > 2
    ).nonzero()
    api.write_table(
        pa.table(
            {
                "relation": ["refers_to"] * len(source),
                "source": web.url.take(source),
                "target": web.url.take(target),
            }
        ),
        path,
    )
    return path


def in_this_process(arguments):
    with open(os.devnull, "w") as nowhere:
        before, sys.stdout = sys.stdout, nowhere
        try:
            return common.timed(run_here, ["--quiet", *map(str, arguments)])
        finally:
            sys.stdout = before


def commands(out):
    museums, docs7 = common.ROOT / "examples" / "museums", common.docs7(out)
    work, webkb = out / "work", common.webkb(out)
    inputs = {
        "Demo": (museums / "sites", museums / "labels.csv", museums / "relations.csv"),
        "WebKB": (
            common.data_file("webkb-data.gtar.gz"),
            webkb.labels,
            common.data_file("webkb-relations.csv"),
            ["--exclude-site=misc"],
        ),
        "docs7": (
            real_sources(out)["docs7"],
            docs7.labels,
            made_up_relation(docs7, out / "refers.csv"),
            [],
            docs7.options,
        ),
    }
    rows = {}
    for given in inputs.values():
        for name, arguments in steps(work, *given):
            [cost] = side_by_side(
                lambda arguments=arguments: hypertools(*arguments),
                runs=RUNS if given[0].name == "sites" else 1,
            )
            rows.setdefault(f"`{name}`", []).append(
                f"{cost.wall:.2f} / {in_this_process(arguments):.2f} / {cost.memory:.0f}"
            )
    title = "Seconds as a process / as a call / peak MB"
    common.print_table(title, ["", *inputs], ([name, *cells] for name, cells in rows.items()))


def growth(out):
    costs = defaultdict(list)
    for pages in (PAGES // 10, PAGES):
        # The same number of sites, so that the labelled ones grow tenfold too.
        crawl = generate(out / f"crawl-{pages}-{pages // 20}", pages, pages // 20)
        tables = crawl.with_name("labels.csv"), crawl.with_name("relations.csv")
        for name, arguments in steps(out / "work", crawl, *tables):
            costs[f"`{name}`"].append(hypertools(*arguments))
    rows = (
        [name, *(f"{c.cpu:.1f} / {c.memory:.0f}" for c in both), f"{both[1].cpu / both[0].cpu:.1f}"]
        for name, both in costs.items()
        if len(both) == 2
    )
    header = ["", f"{PAGES // 10:,} pages", f"{PAGES:,} pages", "CPU ratio"]
    common.print_table("At ten times the input: CPU seconds / peak MB", header, rows)


TABLES = {
    "ingest": against_readers,
    "svm": against_the_svm,
    "classes": many_classes,
    "start": start,
    "floors": floors,
    "growth": growth,
    "commands": commands,
}

if __name__ == "__main__":
    for name in sys.argv[2:] or TABLES:
        TABLES[name](Path(sys.argv[1]))
