"""The last pass of `ingest`: gather one part's pages, resolve their links, and write them."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.crawl.chunks import ROWS_PER_BATCH
from hypertools.store import files
from hypertools.store.arrays import (
    Bools,
    Ints,
    encode,
    find_sorted,
    numbers,
    offsets_of,
    strings,
    whole,
)
from hypertools.store.folders import Build
from hypertools.store.identity import page_keys, page_url

# These run code or hold data; they lead nowhere.
_NOT_LINKS = "^($|javascript:|data:|about:|blob:)"
# Links that the URL standard leaves exactly as they are written.
_SEGMENT = r"[A-Za-z0-9_~+,=%@-][A-Za-z0-9_~+,=%@.-]*"
_PLAIN_LINK = rf"^(https?://([a-z0-9-]+\.)+[a-z]+/|mailto:|/|{_SEGMENT}(/|$))({_SEGMENT}(/|$))*$"
_NEEDS_PARSER = r"index\.html$|xn--|%2[eE]"
_KEEPS_THE_PATH = r"(?i)^[\x00- ]*([a-z]+:)?[\x00- ]*(\?|$)"


@lru_cache(1)
def _directory(scratch: str, _run: str) -> tuple[pa.Table, pa.Table]:
    return files.read_scratch(f"{scratch}/directory"), files.read_scratch(f"{scratch}/urls")


def write_part(build: Build, run: str, part: int, first_page: int) -> int:
    """Returns the number of links. `run` is unique to this run."""
    plan = files.read_scratch(f"{build.scratch}/{part}.plan")
    content = _gather(build, plan)
    directory, corpus = _directory(build.scratch, run)

    source = numbers(pc.list_parent_indices(content["href"]))
    declared = pc.if_else(plan["obeys_base"], content["base"], "")
    bases = [*map(_base, plan["location"].to_pylist(), declared.to_pylist())]
    target, urls = _resolve(bases, source, whole(content["href"]).flatten())
    is_link = ~numbers(pc.match_substring_regex(urls, _NOT_LINKS))
    found = find_sorted(numbers(directory["key"]), page_keys(urls.to_pylist()))
    page = np.where(found >= 0, numbers(directory["page"])[found], -1)
    spelled = pc.if_else(
        page >= 0, whole(corpus["url"]).take(np.maximum(page, 0)).cast(pa.string()), urls
    )
    kept = np.flatnonzero(is_link[target])
    source, target = source[kept], target[kept]
    site, target_page = numbers(corpus["site"]), page[target]
    links = pa.table(
        {
            "source": plan["url"].take(source),
            "target": spelled.take(target),
            "anchor": whole(content["anchor"]).flatten().take(kept),
            "context": whole(content["context"]).flatten().take(kept),
            "source_page": first_page + source,
            "target_page": pa.array(target_page, mask=target_page < 0),
            "same_site": (target_page >= 0) & (site[target_page] == site[first_page + source]),
        }
    )
    pages = pa.table(
        {"url": plan["url"], "site": plan["site"]}
        | {name: content[name] for name in ("title", "headings", "text")}
    )
    build.write("pages", part, pages, ["site"])
    build.write("links", part, links, ["source"])
    return len(links)


def _gather(build: Build, plan: pa.Table) -> pa.Table:
    """The content of the plan's pages, reading only the batches that hold them."""
    chunk, names = encode(plan["chunk"])
    batch, row = np.divmod(numbers(plan["row"]), ROWS_PER_BATCH)
    order = np.lexsort((batch, chunk))
    pairs, counts = np.unique(np.stack([chunk, batch], 1), axis=0, return_counts=True)
    bounds = offsets_of(counts)
    pieces, opened = [], -1
    for (number, place), start, stop in zip(pairs.tolist(), bounds, bounds[1:]):
        if number != opened:
            reader, opened = files.open_scratch(f"{build.scratch}/{names[number]}.content"), number
        pieces.append(reader.get_batch(place).take(row[order[start:stop]]))
    gathered = pa.Table.from_batches(pieces).combine_chunks()
    return gathered if (np.diff(order) > 0).all() else gathered.take(np.argsort(order))


def _base(location: str, declared: str) -> str:
    base = page_url(declared, location) if declared else None
    return base if base and "://" in base else location


def _resolve(bases: list[str], page: Ints, hrefs: pa.Array) -> tuple[Ints, pa.Array]:
    """A code for each link, and the URL of each code (empty if it has none).

    Most links repeat once the part of the base that they ignore is dropped, and each distinct
    pair is joined only once. Most need no parser: their URL is that part of the base, and the link.
    """
    href, spellings = encode(hrefs)
    folders = [base.partition("?")[0].rpartition("/")[0] + "/" for base in bases]
    roots = ["/".join(folder.split("/", 3)[:3]) for folder in folders]
    base, base_urls = encode(strings([*bases, *folders, *roots, *[""] * len(bases)]))

    def fit(pattern: str) -> Bools:
        return numbers(pc.match_substring_regex(spellings, pattern))

    is_plain = fit(_PLAIN_LINK) & ~fit(_NEEDS_PARSER)
    is_whole, from_root = is_plain & fit("^(https?|mailto):"), fit("^/")
    keeps = np.select([is_whole, from_root, fit(_KEEPS_THE_PATH)], [3, 2, 0], 1)
    pair = base[keeps[href] * len(bases) + page].astype(np.int64) * len(spellings) + href
    code, pairs = encode(pa.array(pair))
    base, href = np.divmod(numbers(pairs), max(len(spellings), 1))
    urls = pc.binary_join_element_wise(base_urls.take(base), spellings.take(href), "")
    odd = ~(is_plain[href] & (is_whole[href] | numbers(pc.starts_with(base_urls, "http"))[base]))
    parsed = map(
        page_url, spellings.take(href[odd]).to_pylist(), base_urls.take(base[odd]).to_pylist()
    )
    return code, pc.replace_with_mask(urls, odd, strings([url or "" for url in parsed]))
