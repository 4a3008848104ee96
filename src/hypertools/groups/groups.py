"""The table of a site's groups, whose rows can serve as labels."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode_sorted, strings
from hypertools.arrays.numeric import Floats, Ints, offsets_of, ranges
from hypertools.errors import DataError
from hypertools.features.groups import groups as find_groups
from hypertools.files.paths import PathLike
from hypertools.groups.patterns import group_names
from hypertools.preparation import Preparation, prepared
from hypertools.store.index import Index
from hypertools.store.web import Web
from hypertools.tables.labels import GROUP_SCOPE
from hypertools.tables.reader import TableSource, source_name
from hypertools.tables.scores import SCORES, decisions, read_scores
from hypertools.urls.addresses import Addresses
from hypertools.workers.dispatch import ALL_CORES, Workers

EXAMPLE_TITLES = 3


def _predictions(scores: TableSource, index: Index) -> pa.Table:
    """The `url` and `class` of each row that is predicted."""
    table = read_scores(scores, SCORES)
    if (index.sites_of(table["url"].unique().to_pylist()) < 0).all():
        raise DataError(f"{source_name(scores)}: scores no page of {index.name}")
    return table.filter(decisions(table)).select(["url", "class"])


def _majority(web: Web, group: Ints, predicted: pa.Table) -> tuple[pa.Array, Floats]:
    """For each group, by its first page: its commonest class, and how many pages have it."""
    page = Addresses(predicted["url"].to_pylist()).find(web.directory)
    code, names = dictionary_encode_sorted(predicted["class"].cast(pa.string()))
    votes = np.zeros((len(web), len(names) + 1))
    pairs = np.unique(np.column_stack([page, code])[page >= 0], axis=0)
    np.add.at(votes, (group[pairs[:, 0]], pairs[:, 1] + 1), 1)
    return pa.concat_arrays([strings([""]), names]).take(votes.argmax(1)), votes.max(1)


def _groups_of_shard(index: Index, predicted: pa.Table | None, sites: Ints) -> pa.Table:
    web = index.load(sites, ["markup"], quotes=False)
    group = find_groups(web)
    size = np.bincount(group, minlength=len(web))
    heads = np.flatnonzero(size)
    heads = heads[np.lexsort((-size[heads], web.site[heads]))]
    members, starts = np.argsort(group, kind="stable"), offsets_of(size)[heads]
    shown = np.minimum(size[heads], EXAMPLE_TITLES)
    step = (
        ranges(np.zeros(len(heads), int), shown)
        * np.repeat(size[heads], shown)
        // np.repeat(shown, shown)
    )
    titles = web.title.take(members[np.repeat(starts, shown) + step])
    columns = {
        "site": strings(web.site_names).take(web.site[heads]),
        "group": group_names(web, group).take(heads),
        "pages": size[heads],
        "class": pa.repeat("", len(heads)),
        "titles": pc.binary_join(
            pa.ListArray.from_arrays(offsets_of(shown).astype(np.int32), titles), " | "
        ),
        "url": web.url.take(heads),
        "scope": pa.repeat(GROUP_SCOPE, len(heads)),
    }
    if predicted is not None:
        names, votes = _majority(web, group, predicted)
        columns |= {"class": names.take(heads), "agreement": (votes[heads] / size[heads]).round(3)}
    return pa.table(columns)


def groups(
    sources: PathLike | Sequence[PathLike],
    scores: TableSource | None = None,
    *,
    preparation: Preparation | None = None,
    workers: Workers = ALL_CORES,
) -> pa.Table:
    """A row for each group of pages that are made alike, each site's largest first.

    Given `scores`, `class` is the group's commonest. A row with a class labels its whole group.
    """
    with prepared(sources, preparation or Preparation(), workers) as ready:
        index = ready.index
        if not index.has("markup"):
            raise DataError(f"{index.name}: has no markup; ingest and preprocess the crawl again")
        predicted = None if scores is None else _predictions(scores, index)
        return pa.concat_tables(
            workers.map(partial(_groups_of_shard, index, predicted), index.shards(), "grouping")
        )
