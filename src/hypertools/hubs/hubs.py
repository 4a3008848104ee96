"""Refining any classifier's scores with the links of their sites, one shard at a time."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode, to_numpy
from hypertools.arrays.numeric import Ints, run_starts
from hypertools.errors import DataError
from hypertools.files import files
from hypertools.files.guard import guarding, note_input
from hypertools.files.paths import STANDARD, PathLike, absolute
from hypertools.hubs.options import HubOptions
from hypertools.hubs.shards import ShardJob, refine_shard, top_hubs_of_shard
from hypertools.rules.clauses import Clause, LinkTo, Page
from hypertools.store.index import Index
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.tables.names import name_key
from hypertools.tables.reader import TableSource, source_name
from hypertools.tables.scores import SCORES, are_probabilities, score_batches
from hypertools.tables.write_shards import scratch_folder, write_by_shard
from hypertools.tables.writer import check_table_path
from hypertools.urls.addresses import Addresses
from hypertools.urls.directory import Directory
from hypertools.urls.identity import page_keys
from hypertools.workers.dispatch import ALL_CORES, Workers

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Split:
    """The scratch files that hold each shard's rows. Shard -1 has the rows of no page."""

    paths: dict[int, list[str]]
    probabilities: bool
    was_refined: bool
    strays: int
    a_stray: str
    page_rows: int
    pages: int


def _with_pages(
    tables: Iterable[pa.Table], directory: Directory
) -> Iterator[tuple[pa.Table, Ints]]:
    """Batches of rows, and the page of each row or -1.

    Rows that name an alias come last, since they count only if their page has no rows of its own.
    """
    is_scored, waiting = np.zeros(len(directory.keys), bool), []
    for table in filter(len, tables):
        code, urls = dictionary_encode(table["url"])
        page = directory.find(keys := page_keys(urls))
        is_alias = directory.keys[page] != keys
        if len(odd := np.flatnonzero(is_alias)):  # or not spelled as we would spell them
            addresses = Addresses(urls.take(odd).to_pylist())
            page[odd] = addresses.find(directory)
            is_alias[odd] = (page[odd] >= 0) & ~addresses.are_own(directory, page[odd])
        is_scored[page[(page >= 0) & ~is_alias]] = True
        if is_alias.any():
            waiting.append(table.filter(is_alias[code]))
            table, code = table.filter(~is_alias[code]), code[~is_alias[code]]
        if len(table):
            yield table, page[code]
    if waiting:
        code, urls = dictionary_encode((table := pa.concat_tables(waiting))["url"])
        page = Addresses(urls.to_pylist()).find_once(directory)
        yield table, np.where(is_scored[page], -1, page)[code]


def _split(index: Index, folder: str, name: str, scores: TableSource) -> _Split:
    """Deal the rows out to the shards, each with its page's number within its shard."""
    shards = index.shards()
    sizes = [to_numpy(index.sites["pages"])[sites].sum() for sites in shards]
    shard_of = np.append(np.repeat(np.arange(len(shards)), sizes), -1)
    page_of = np.concatenate([*map(np.arange, sizes), [-1]])
    directory = index.directory()
    paths: dict[int, list[str]] = defaultdict(list)
    probabilities, strays, a_stray = True, 0, ""
    classes: set[str] = set()
    rows_of_page, was_refined = np.zeros(len(directory.keys) + 1, np.int32), False
    for number, (table, page) in enumerate(_with_pages(score_batches(scores, SCORES), directory)):
        a_stray = a_stray or next(iter(table["url"].filter(page < 0)[:1].to_pylist()), "")
        was_refined = "unrefined" in table.column_names
        probabilities &= are_probabilities(to_numpy(table["unrefined" if was_refined else "score"]))
        classes.update(table["class"].unique().to_pylist())
        np.add.at(rows_of_page, page, 1)
        shard = shard_of[page]
        strays += int((shard < 0).sum())
        table = table.append_column("page", pa.array(page_of[page]))
        by_shard = np.argsort(shard, kind="stable")
        for rows in np.split(by_shard, np.flatnonzero(run_starts(shard[by_shard]))[1:]):
            path = f"{folder}/scores-{number}-{shard[rows[0]]}"
            files.write_scratch(path, table.take(rows))
            paths[int(shard[rows[0]])].append(path)
    if rows_of_page[:-1].max() == 1 and len(classes) > 1:
        raise DataError(
            f"{name}: has only each page's best class, and hubs needs the scores of all classes;"
            " score without --best"
        )
    if set(paths) == {-1}:
        example = index.addresses(shards[0])["url"][0]
        raise DataError(
            f"{name}: scores no page of {index.name}; it has URLs like {a_stray},"
            f" and the index like {example}"
        )
    return _Split(
        dict(paths),
        probabilities,
        was_refined,
        strays,
        a_stray,
        int(rows_of_page[:-1].sum()),
        int(np.count_nonzero(rows_of_page[:-1])),
    )


def _patterns_by_class(options: HubOptions) -> dict[str, list[Clause]]:
    """The patterns that algorithm 3 is to use."""
    if options.model is None:
        return {}
    from hypertools.rules.file.reader import load_model

    found: dict[str, list[Clause]] = {}
    for pattern in sorted(
        load_model(options.model).patterns, key=lambda pattern: -pattern.confidence
    ):
        if not all(isinstance(literal, LinkTo | Page) for literal in pattern.body):
            raise DataError(
                f"{options.model}: line {pattern.line}: a pattern is made of link_to alone"
            )
        found.setdefault(name_key(pattern.target), []).append(pattern)
    if not found:
        raise DataError(f"{options.model}: holds no pattern; learn with --patterns, or write one")
    return {name: own if options.patterns == "all" else own[:1] for name, own in found.items()}


@contextmanager
def _shards(
    scores: TableSource,
    path: PathLike,
    options: HubOptions | None,
    sites: Sites,
    workers: Workers,
    output: PathLike,
    best: bool = False,
    titles: bool = False,
) -> Iterator[tuple[ShardJob, Sequence[tuple[Ints, list[str]]]]]:
    options = options or HubOptions()
    options.check()
    patterns, index, name = _patterns_by_class(options), Index(path, sites), source_name(scores)
    with scratch_folder(output, workers) as folder:
        if isinstance(scores, pa.Table) or scores == STANDARD or not workers.scheduler:
            split = _split(index, folder, name, scores)
        else:
            note_input(scores)
            split = workers.call(partial(_split, index, folder, name), absolute(scores))
        rows = split.pages if best else split.page_rows
        check_table_path(output, rows + (split.strays if sites == ALL_SITES else 0))
        tasks = [(own, split.paths[n]) for n, own in enumerate(index.shards()) if n in split.paths]
        if split.was_refined:
            log.info("%s: was refined before; starting again from its unrefined scores", name)
        if split.strays and sites == ALL_SITES:
            log.warning(
                "%s: %s rows name no page of the index and stay as they are, such as %s",
                name,
                f"{split.strays:,}",
                split.a_stray,
            )
            tasks.append((np.zeros(0, np.int64), split.paths[-1]))
        yield ShardJob(index, name, options, patterns, split.probabilities, best, titles), tasks


def hubs(
    scores: TableSource,
    index: PathLike,
    options: HubOptions | None = None,
    *,
    best: bool = False,
    titles: bool = False,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> pa.Table:
    """Refine scores with First-Order Hubs, and update the decisions to match."""
    with _shards(scores, index, options, sites, workers, STANDARD, best, titles) as (job, tasks):
        return pa.concat_tables(workers.map(partial(refine_shard, job), tasks, "refining"))


@guarding()
def hubs_to_file(
    scores: TableSource,
    index: PathLike,
    output: PathLike,
    options: HubOptions | None = None,
    *,
    best: bool = False,
    titles: bool = False,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> int:
    """As `hubs`, but holding only a few shards at a time. Returns the number of rows written."""
    check_table_path(output)
    with _shards(scores, index, options, sites, workers, output, best, titles) as (job, tasks):
        return write_by_shard(partial(refine_shard, job), tasks, output, workers, "refining")


def top_hubs(
    scores: TableSource,
    index: PathLike,
    count: int = 5,
    options: HubOptions | None = None,
    *,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> pa.Table:
    """The best hub pages of each site and class, with their titles."""
    local = replace(workers, scheduler=None)
    with _shards(scores, index, options, sites, local, STANDARD) as (job, tasks):
        with_pages = [task for task in tasks if len(task[0])]
        return pa.concat_tables(
            local.map(partial(top_hubs_of_shard, job, count), with_pages, "finding hubs")
        )
