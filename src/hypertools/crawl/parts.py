"""The last pass of `ingest`: gather one part's pages, resolve their links, and write them."""

from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, strings, to_numpy
from hypertools.arrays.numeric import Ints
from hypertools.crawl import scratch
from hypertools.crawl.gather import gather
from hypertools.crawl.html.content import contexts
from hypertools.crawl.links import LinkFollower
from hypertools.crawl.template import SiteBlocks, find_template, sampled_pages
from hypertools.store.folders import Build
from hypertools.store.regions import REGION_NAMES
from hypertools.store.schemas import STYLE_COLUMNS


@lru_cache(1)
def _directory(build: Build, _run: str) -> tuple[pa.RecordBatch, pa.RecordBatch]:
    """Read once by each worker. `_run` keeps a later run from getting this one's tables."""
    return scratch.DIRECTORY.open(build).get_batch(0), scratch.PAGES.open(build).get_batch(0)


def write_part(build: Build, run: str, part: int, first_page: int) -> int:
    """Returns the number of links. `run` is unique to this run."""
    plan = scratch.PLAN.read(build, str(part))
    content = gather(build, plan)
    directory, corpus = _directory(build, run)

    blocks = _with_template(build, corpus, content, first_page)
    _write_structure(build, part, first_page, content, blocks)
    source = to_numpy(pc.list_parent_indices(content["links"]))
    found_links = combine_chunks(content["links"]).flatten()
    follower = LinkFollower(directory, corpus, plan, first_page)
    targets = follower.follow(content["base"], source, found_links.field("href"))
    kept = np.flatnonzero(to_numpy(targets.url.is_valid()))
    source, found_links = source[kept], found_links.take(kept)
    site, target_page = to_numpy(corpus["site"]), targets.page[kept]
    links = pa.table(
        {
            "source": plan["url"].take(source),
            "target": targets.url.take(kept),
            "anchor": found_links.field("anchor"),
            "context": contexts(combine_chunks(content["text"]), source, found_links),
            "source_page": first_page + source,
            "target_page": pa.array(target_page, mask=target_page < 0),
            "same_site": (target_page >= 0) & (site[target_page] == site[first_page + source]),
            **_link_regions(found_links, source, blocks),
        }
    )
    pages = pa.table(
        {"url": plan["url"], "site": plan["site"]}
        | {name: content[name] for name in ("title", "headings", "text", "language", "metadata")}
        | {"main_text": blocks.main_text}
    )
    build.write("pages", part, pages, ["site", "language"])
    build.write("links", part, links, ["source", "region"])
    return len(links)


def _with_template(
    build: Build, corpus: pa.RecordBatch, content: pa.Table, first_page: int
) -> SiteBlocks:
    site, own = to_numpy(corpus["site"]), first_page + np.arange(len(content))
    sample = sampled_pages(site, own[0], own[-1] + 1)
    elsewhere = sample[(sample < own[0]) | (sample > own[-1])]
    table = content.select(["text", "blocks"])
    if len(elsewhere):
        rows = corpus.select(["batch", "row"]).take(elsewhere)
        table = pa.concat_tables([table, gather(build, rows, table.column_names)])
    pages = np.concatenate([own, elsewhere])
    return find_template(table, site[pages] - site[own[0]], np.isin(pages, sample), len(own))


def _write_structure(
    build: Build, part: int, first_page: int, content: pa.Table, blocks: SiteBlocks
) -> None:
    def rows(name: str) -> dict[str, Any]:
        lists = combine_chunks(content[name])
        fields = pa.Table.from_struct_array(lists.flatten())
        page = first_page + to_numpy(pc.list_parent_indices(lists))
        return {"page": page, **dict(zip(fields.column_names, fields.columns))}

    elements, styles = rows("elements"), combine_chunks(content["styles"])
    style = to_numpy(styles.offsets)[elements["page"] - first_page] + to_numpy(elements["style"])
    for name in STYLE_COLUMNS:
        elements[name] = styles.values.field(name).dictionary_encode().take(style)
    build.write("elements", part, pa.table(elements), ["page", "tag", "classes", "region"])
    known = {"region": blocks.region, "template": blocks.is_template}
    build.write("blocks", part, pa.table(rows("blocks") | known), ["page", "region"])


def _link_regions(links: pa.StructArray, source: Ints, blocks: SiteBlocks) -> dict[str, Any]:
    """A link that has words belongs where their block does."""
    block = to_numpy(links.field("block"))
    row = np.where(block < 0, -1, np.searchsorted(blocks.page, source) + block)
    region = np.where(
        block < 0, to_numpy(links.field("region")), np.append(blocks.region, [0])[row]
    )
    return {
        "region": strings(REGION_NAMES).take(region),
        "list": links.field("list"),
        "block": pa.array(block, mask=block < 0),
        "template": np.append(blocks.is_template, [False])[row],
    }
