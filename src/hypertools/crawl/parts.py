"""The last pass of `ingest`: gather one part's pages, resolve their links, and write them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import Ints, find_sorted, offsets_of, run_starts
from hypertools.crawl import scratch
from hypertools.crawl.html.content import contexts
from hypertools.crawl.template import SiteBlocks, find_template, sampled_pages
from hypertools.store.folders import Build
from hypertools.store.regions import REGION_NAMES
from hypertools.urls.identity import page_keys, page_url
from hypertools.urls.resolution import join_links

# These run code or hold data; they lead nowhere.
_NOT_LINKS = "^($|javascript:|data:|about:|blob:)"


@lru_cache(1)
def _directory(build: Build, _run: str) -> tuple[pa.Table, pa.Table]:
    """Read once by each worker. `_run` keeps a later run from getting this one's tables."""
    return scratch.DIRECTORY.read(build), scratch.PAGES.read(build)


def write_part(build: Build, run: str, part: int, first_page: int) -> int:
    """Returns the number of links. `run` is unique to this run."""
    plan = scratch.PLAN.read(build, str(part))
    content = _gather(build, plan)
    directory, corpus = _directory(build, run)

    blocks = _with_template(build, corpus, content, first_page)
    _write_structure(build, part, first_page, content, blocks)
    source = to_numpy(pc.list_parent_indices(content["links"]))
    found_links = combine_chunks(content["links"]).flatten()
    declared = pc.if_else(plan["obeys_base"], content["base"], "")
    bases = [*map(_base, plan["location"].to_pylist(), declared.to_pylist())]
    target, urls = join_links(bases, source, found_links.field("href"))
    is_link = ~to_numpy(pc.match_substring_regex(urls, _NOT_LINKS))
    found = find_sorted(to_numpy(directory["key"]), page_keys(urls))
    page = np.where(found >= 0, to_numpy(directory["page"])[found], -1)
    spelled = pc.if_else(
        page >= 0, combine_chunks(corpus["url"]).take(np.maximum(page, 0)).cast(pa.string()), urls
    )
    kept = np.flatnonzero(is_link[target])
    source, target, found_links = source[kept], target[kept], found_links.take(kept)
    site, target_page = to_numpy(corpus["site"]), page[target]
    links = pa.table(
        {
            "source": plan["url"].take(source),
            "target": spelled.take(target),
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
    build: Build, corpus: pa.Table, content: pa.Table, first_page: int
) -> SiteBlocks:
    site, own = to_numpy(corpus["site"]), first_page + np.arange(len(content))
    sample = sampled_pages(site, own[0], own[-1] + 1)
    elsewhere = sample[(sample < own[0]) | (sample > own[-1])]
    table = content.select(["text", "blocks"])
    if len(elsewhere):
        rows = corpus.select(["batch", "row"]).take(elsewhere)
        table = pa.concat_tables([table, _gather(build, rows, table.column_names)])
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

    build.write("elements", part, pa.table(rows("elements")), ["page", "tag", "classes", "region"])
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


def _gather(
    build: Build, plan: pa.Table, columns: Sequence[str] = scratch.CONTENT.schema.names
) -> pa.Table:
    """The content of the plan's pages, reading only the blocks that hold them."""
    batch, names = dictionary_encode(plan["batch"])
    block, row = np.divmod(to_numpy(plan["row"]), scratch.ROWS_PER_BLOCK)
    order = np.lexsort((block, batch))
    batch, block, row = batch[order], block[order], row[order]
    starts = np.flatnonzero(run_starts(batch) | run_starts(block))
    lowest, highest = (extreme.reduceat(row, starts) for extreme in (np.minimum, np.maximum))
    taken, opened = [], -1
    for start, stop, low, high in zip(starts, [*starts[1:], len(row)], lowest, highest):
        if batch[start] != opened:
            opened = batch[start]
            reader = scratch.CONTENT.open(build, names[opened].as_py())
        rows = reader.get_batch(block[start]).select(columns)
        # Wanted rows mostly lie together, and a slice copies nothing.
        if high - low < 2 * (stop - start):
            taken.append(rows.slice(low, high + 1 - low))
            row[start:stop] -= low
        else:
            taken.append(rows.take(row[start:stop]))
            row[start:stop] = np.arange(stop - start)
    firsts = offsets_of(np.array([len(rows) for rows in taken]))[:-1]
    place = np.empty(len(row), np.int64)
    place[order] = row + np.repeat(firsts, np.diff(starts, append=len(row)))
    gathered = pa.Table.from_batches(taken).combine_chunks()
    in_order = np.array_equal(place, np.arange(len(gathered)))
    return gathered if in_order else gathered.take(place)


def _base(location: str, declared: str) -> str:
    base = page_url(declared, location) if declared else None
    return base if base and "://" in base else location
