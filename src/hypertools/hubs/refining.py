"""Refining any classifier's scores with the links of their sites, one shard at a time."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from hypertools.errors import DataError
from hypertools.hubs.shards import HubOptions, ShardJob, refine_shard, top_hubs_of_shard
from hypertools.store import files
from hypertools.store.addresses import Addresses
from hypertools.store.arrays import Ints, encode, find_sorted, numbers, run_starts
from hypertools.store.identity import page_keys
from hypertools.store.index import Index
from hypertools.store.scores import SCORES, are_probabilities, score_batches
from hypertools.store.sheets import Source, source_name
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.spreading import scratch_folder, write_by_shard
from hypertools.workers import ALL_CORES, Workers

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Split:
    """The scratch files that hold each shard's rows. Shard -1 has the rows of no page."""

    paths: dict[int, list[str]]
    probabilities: bool
    was_refined: bool
    strays: int
    a_stray: str


def _split(index: Index, folder: str, name: str, scores: Source) -> _Split:
    """Deal the rows out to the shards, each with its page's number within its shard."""
    shards = index.shards()
    keys_by_shard = [numbers(index.addresses(sites, ["key"])["key"]) for sites in shards]
    sizes = [len(keys) for keys in keys_by_shard]
    shard_of = np.append(np.repeat(np.arange(len(shards)), sizes), -1)
    page_of = np.concatenate([*map(np.arange, sizes), [-1]])
    keys = np.concatenate(keys_by_shard)
    order = np.append(np.argsort(keys), -1)
    sorted_keys = keys[order[:-1]]
    paths: dict[int, list[str]] = defaultdict(list)
    probabilities, strays, a_stray = True, 0, ""
    classes: set[str] = set()
    rows_of_page, was_refined = np.zeros(len(keys) + 1, np.int32), False
    for number, table in enumerate(score_batches(scores, SCORES)):
        if not len(table):
            continue
        code, urls = encode(table["url"])
        page = order[find_sorted(sorted_keys, page_keys(urls))]
        if len(missing := np.flatnonzero(page < 0)):  # not spelled as we would spell them
            page[missing] = Addresses(urls.take(missing).to_pylist()).find(keys)
            a_stray = a_stray or next(iter(urls.filter(page < 0).to_pylist()), "")
        was_refined = "unrefined" in table.column_names
        probabilities &= are_probabilities(numbers(table["unrefined" if was_refined else "score"]))
        classes.update(table["class"].unique().to_pylist())
        np.add.at(rows_of_page, page[code], 1)
        shard = shard_of[page][code]
        strays += int((shard < 0).sum())
        table = table.append_column("page", pa.array(page_of[page][code]))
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
    return _Split(dict(paths), probabilities, was_refined, strays, a_stray)


@contextmanager
def _shards(
    scores: Source,
    path: files.PathLike,
    options: HubOptions | None,
    sites: Sites,
    workers: Workers,
    output: files.PathLike,
) -> Iterator[tuple[ShardJob, Sequence[tuple[Ints, list[str]]]]]:
    options = options or HubOptions()
    patterns, index, name = options.patterns_by_class(), Index(path, sites), source_name(scores)
    with scratch_folder(output, workers) as folder:
        if isinstance(scores, pa.Table) or scores == files.STANDARD or not workers.scheduler:
            split = _split(index, folder, name, scores)
        else:
            files.note_input(scores)
            split = workers.call(partial(_split, index, folder, name), files.absolute(scores))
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
        yield ShardJob(index, name, options, patterns, split.probabilities), tasks


def hubs(
    scores: Source,
    index: files.PathLike,
    options: HubOptions | None = None,
    *,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> pa.Table:
    """Refine scores with First-Order Hubs, and update the decisions to match."""
    with _shards(scores, index, options, sites, workers, files.STANDARD) as (job, tasks):
        return pa.concat_tables(workers.map(partial(refine_shard, job), tasks, "refining"))


@files.guarding()
def hubs_to_file(
    scores: Source,
    index: files.PathLike,
    output: files.PathLike,
    options: HubOptions | None = None,
    *,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> int:
    """As `hubs`, but holding only a few shards at a time. Returns the number of rows written."""
    files.check_writable(output)
    with _shards(scores, index, options, sites, workers, output) as (job, tasks):
        return write_by_shard(partial(refine_shard, job), tasks, output, workers, "refining")


def top_hubs(
    scores: Source,
    index: files.PathLike,
    count: int = 5,
    options: HubOptions | None = None,
    *,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> pa.Table:
    """The best hub pages of each site and class, with their titles."""
    local = replace(workers, scheduler=None)
    with _shards(scores, index, options, sites, local, files.STANDARD) as (job, tasks):
        with_pages = [task for task in tasks if len(task[0])]
        return pa.concat_tables(
            local.map(partial(top_hubs_of_shard, job, count), with_pages, "finding hubs")
        )
