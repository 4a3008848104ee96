"""`classify` on large generated crawls. A million pages need about 40 GB of disk.

usage: scale.py OUT [PAGES:PAGES_PER_SITE]...
"""

import sys
from pathlib import Path

import common
from generate import generate

SHAPES = ("100000:500", "1000000:500", "200000:200000")


def row(out, pages, per_site):
    crawl = generate(out / f"crawl-{pages}-{per_site}", pages, per_site)
    cost = common.hypertools("classify", crawl, "-o", out / "pages.parquet")
    numbers = cost.wall, 1e6 * cost.wall / pages, 1e6 * cost.cpu / pages, cost.memory
    return [f"{number:,.0f}" for number in (pages, pages // per_site, *numbers)]


if __name__ == "__main__":
    common.print_table(
        "`classify`, from WARC to a table",
        ["Pages", "Sites", "Seconds", "Wall µs a page", "CPU µs a page", "MB"],
        (row(Path(sys.argv[1]), *map(int, shape.split(":"))) for shape in sys.argv[2:] or SHAPES),
    )
