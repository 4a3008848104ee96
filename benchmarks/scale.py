"""From WARC to refined scores on large generated crawls. It needs about 25 GB of disk.

usage: scale.py OUT [PAGES:PAGES_PER_SITE]...
"""

import shutil
import sys
from pathlib import Path

import common
from common import hypertools
from generate import generate

SHAPES = ("100000:500", "1000000:500", "100000:2", "200000:200000")


def trained(out):
    crawl = generate(out / "crawl-2000-500", 2_000)
    corpus = common.prepared("training", crawl, out, labels=crawl.with_name("labels.csv"))
    hypertools("learn", corpus.index, "--labels", corpus.labels, "-o", out / "generated.rules")
    return out / "generated.rules"


def row(out, model, pages, per_site):
    crawl, work = generate(out / f"crawl-{pages}-{per_site}", pages, per_site), out / "scale"
    costs = [
        hypertools("ingest", crawl, "-o", work / "corpus"),
        hypertools("preprocess", work / "corpus", "-o", work / "index"),
        hypertools("score", model, work / "index", "-o", work / "scores.parquet"),
        hypertools("hubs", work / "scores.parquet", work / "index", "-o", work / "refined.parquet"),
    ]
    total = common.in_turn(*costs)
    disk = sum(path.stat().st_size for path in work.rglob("*.parquet"))
    shutil.rmtree(work)
    cells = (f"{cost.wall:.0f} s, {cost.memory:,.0f} MB" for cost in costs)
    per_page = (
        f"{1e6 * total.wall / pages:.0f}",
        f"{1e6 * total.cpu / pages:.0f}",
        f"{disk / pages / 1e3:.1f}",
    )
    return [f"{pages:,}", f"{pages // per_site:,}", *cells, *per_page]


if __name__ == "__main__":
    out = Path(sys.argv[1])
    model = trained(out)
    header = [
        "Pages",
        "Sites",
        "`ingest`",
        "`preprocess`",
        "`score`",
        "`hubs`",
        "Wall µs a page",
        "CPU µs a page",
        "Disk kB a page",
    ]
    common.print_table(
        "From WARC to refined scores",
        header,
        (row(out, model, *map(int, s.split(":"))) for s in sys.argv[2:] or SHAPES),
    )
