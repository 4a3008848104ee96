"""Time and memory of every command, beside the peers: docs/performance.md has the results.

usage: speed.py OUT [ingest|peers|floors|commands]...       PAGES sets the generated crawl's size
"""

import os
import statistics
import sys
from functools import partial
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pyarrow as pa
import pyarrow.parquet as pq

import common
from common import Cost, hypertools, in_turn, peer
from generate import generate
from hypertools import api
from hypertools.choices import HUB_ALGORITHMS
from hypertools.cli.main import main as run_here
from hypertools.methods import CLASS_METHODS, RELATION_METHODS
from hypertools.store.index import Index

PAGES = int(os.environ.get("PAGES", 10_000))
RUNS = 5


def side_by_side(*jobs, runs=RUNS):
    """The median cost of each job. They take turns, so that a busy moment hits all alike."""
    rounds = [[job() for job in jobs] for _ in range(runs)]
    return [
        Cost(*map(statistics.median, zip(*(vars(cost).values() for cost in costs))))
        for costs in zip(*rounds)
    ]


def compared(name, ours, theirs):
    cells = [f"{ours.wall:.2f}", f"{theirs.wall:.2f}"]
    return [
        name,
        *cells,
        *(
            f"{getattr(theirs, part) / getattr(ours, part):.2f}"
            for part in ("wall", "cpu", "memory")
        ),
    ]


def real_sources(out):
    return {
        "WebKB, archive": common.data_file("webkb-data.gtar.gz"),
        "WebKB, folder": common.unpacked("webkb-data.gtar.gz", out),
        "docs7, archive": common.data_file("docs7.tar.xz"),
        "docs7, folder": common.unpacked("docs7.tar.xz", out) / "mirror",
        "blogs, folder": common.unpacked("blogs.tar.xz", out) / "mirror",
        "wcxb, JSON Lines": common.unpacked("wcxb.tar.xz", out) / "pages.jsonl",
    }


def all_sources(out):
    generated = generate(out / f"crawl-{PAGES}-500", PAGES)
    return real_sources(out) | {f"{PAGES:,} generated pages": generated}


def against_readers(out):
    readers = {
        "selectolax": "Text and links",
        "markup": "With markup",
        "resiliparse": "Resiliparse",
    }
    rows = []
    for name, source in all_sources(out).items():
        read = partial(peer, "read_html.py", source, out / "peer")
        ours, *theirs = side_by_side(
            partial(hypertools, "ingest", source, "-o", out / "corpus"),
            *(partial(read, reader) for reader in readers),
        )
        theirs += [read("bs4")] if "folder" in name else []
        cells = [
            f"{c.wall:.2f} / {c.wall / ours.wall:.2f} / {c.cpu / ours.cpu:.2f}" for c in theirs
        ]
        rows.append([name, f"{ours.wall:.2f}", *cells, ""][: len(readers) + 3])
    common.print_table(
        "`ingest` beside the peers: seconds / wall ratio / CPU ratio",
        ["", "`ingest`", *readers.values(), "Beautiful Soup"],
        rows,
    )


def against_peers(out):
    corpus, rows = common.webkb(out), []
    rules, pickled = out / "model.rules", out / "svm.pickle"
    learning = side_by_side(
        lambda: hypertools(
            "learn", corpus.index, "--labels", corpus.labels, "--exclude-site=texas", "-o", rules
        ),
        lambda: peer("svm.py", "learn", corpus.corpus, corpus.labels, pickled, "texas"),
    )
    for name, source in all_sources(out).items():

        def ingest(source=source):
            return hypertools("ingest", source, "-o", out / "corpus")

        def to_scores():
            later = (
                ("preprocess", out / "corpus", "-o", out / "index"),
                ("score", rules, out / "index", "-o", out / "scores.parquet"),
            )
            return in_turn(ingest(), *(hypertools(*step) for step in later))

        if "archive" not in name:
            both = side_by_side(
                to_scores,
                lambda source=source: peer("svm.py", "apply", pickled, source, out / "svm.parquet"),
            )
            rows.append(compared(f"HTML to scores, and the SVM script: {name}", *both))
    rows.append(compared("`learn` and the SVM script: three universities", *learning))
    header = ["", "Ours, s", "Peer, s", "Wall ratio", "CPU ratio", "Memory ratio"]
    common.print_table("Beside the peers", header, sorted(rows))


def floors(out):
    """One process, with libraries loaded: each step beside the least that it must do."""
    import turbohtml

    from peers.read_html import saved_items, saved_pages

    one, rows = api.Workers(1), []
    for name, folder in real_sources(out).items():
        if "archive" in name:
            continue
        reading = common.timed(list, saved_pages(str(folder), saved_items(str(folder))))
        texts = [html for _, _, html in saved_pages(str(folder), saved_items(str(folder)))]
        parsing = common.timed(all, (turbohtml.parse(text, positions=False) for text in texts))
        ingest = common.timed(api.ingest, [folder], out / "corpus", workers=one)
        words = pq.read_table(out / "corpus" / "pages")["text"].combine_chunks()
        splitting = common.timed(
            lambda words=words: (
                pa.compute.ascii_split_whitespace(words).flatten().dictionary_encode()
            )
        )
        preprocess = common.timed(api.preprocess, out / "corpus", out / "index", workers=one)
        corpus = common.webkb(out)
        model, index = api.learn(corpus.index, corpus.labels), Index(out / "index")
        loading = sum(common.timed(index.load, sites) for sites in index.shards())
        score = common.timed(api.score, model, out / "index", workers=one)
        times = reading, parsing, ingest, splitting, preprocess, loading, score
        rows.append([name.partition(",")[0], *(f"{seconds:.2f}" for seconds in times)])
    header = [
        "",
        "Read and decode",
        "Parse",
        "`ingest`",
        "Split and number words",
        "`preprocess`",
        "Load index",
        "`score`",
    ]
    common.print_table("Distance from the floor, in seconds", header, rows)


def steps(out, source, labels, relations, ingest_options=(), options=()):
    """Every command and method, in an order in which each finds its input."""
    index, scores, given = out / "index", out / "weighted.parquet", ("--labels", labels)
    model, patterns = out / "weighted.rules", out / "patterns.rules"
    yield "ingest", ("ingest", source, "-o", out / "corpus", *ingest_options)
    yield "preprocess", ("preprocess", out / "corpus", "-o", index)
    learn = "learn", index, *given
    for method in CLASS_METHODS:
        rules = out / f"{method}.rules"
        yield f"learn {method}", (*learn, "--method", method, *options, "-o", rules)
        yield f"score {method}", ("score", rules, index, "-o", out / f"{method}.parquet")
    with_patterns = "--method=foil", "--patterns", *options
    yield "learn foil --patterns", (*learn, *with_patterns, "-o", patterns)
    for algorithm in HUB_ALGORITHMS:
        own = [
            "--algorithm",
            algorithm,
            *["--model", patterns, "--patterns=all"] * (algorithm == "3"),
        ]
        yield f"hubs {algorithm}", ("hubs", scores, index, *own, "-o", out / "hubs.parquet")
    pairs, classes = ("--relations", relations), ("--classes", labels)
    for method in RELATION_METHODS:
        rules = out / "pairs.rules"
        yield f"learn {method}, pairs", (*learn, *pairs, "--method", method, "-o", rules)
        yield f"score {method}, pairs", ("score", rules, index, *classes, "-o", out / "pairs.csv")
    yield "crossval", ("crossval", index, *given, *options, "-o", out / "folds.parquet")
    yield "crossval, pairs", ("crossval", index, *given, *pairs, *classes, "-o", out / "pairs.csv")
    yield "evaluate", ("evaluate", scores, *given)
    yield "evaluate --plot", ("evaluate", scores, *given, "--plot", out / "curves.svg")
    yield "evaluate, pairs", ("evaluate", out / "pairs.csv", *pairs)
    yield "explain", ("explain", model, index, pq.read_table(scores)["url"][50].as_py())
    yield "suggest", ("suggest", index, "-o", out / "next.csv")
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
            real_sources(out)["docs7, folder"],
            docs7.labels,
            made_up_relation(docs7, out / "refers.csv"),
            [],
            docs7.options,
        ),
    }
    for pages in (PAGES // 10, PAGES):
        # The same number of sites, so that the labelled ones grow tenfold too.
        crawl = generate(out / f"crawl-{pages}-{pages // 20}", pages, pages // 20)
        inputs[f"{pages:,} pages"] = (
            crawl,
            crawl.with_name("labels.csv"),
            crawl.with_name("relations.csv"),
        )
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
    [helping] = side_by_side(lambda: hypertools("--help"))
    title = f"Seconds as a process / as a call / peak MB. `--help`: {helping.wall:.2f} s"
    common.print_table(title, ["", *inputs], ([name, *cells] for name, cells in rows.items()))


TABLES = {"ingest": against_readers, "peers": against_peers, "floors": floors, "commands": commands}

if __name__ == "__main__":
    for name in sys.argv[2:] or TABLES:
        TABLES[name](Path(sys.argv[1]))
