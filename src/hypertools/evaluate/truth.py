"""Scores set beside the truth, for pages or for pairs."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode, dictionary_encode_sorted, strings, to_numpy
from hypertools.arrays.numeric import Bools, Floats, Ints, find_first
from hypertools.errors import DataError, UsageError
from hypertools.messages import counted, some_of
from hypertools.tables.labels import Labels
from hypertools.tables.names import choose_names, encode_names, find_name
from hypertools.tables.relations import Relations
from hypertools.tables.score_matrix import ScoreMatrix, refuse_repeats
from hypertools.tables.scores import decisions, has_only_best, rounds
from hypertools.urls.addresses import Addresses
from hypertools.urls.directory import ALIASES, Directory, renumbered
from hypertools.urls.identity import host_of, typed_url

log = logging.getLogger(__name__)
# A site with fewer labelled pages is too small to rank by itself.
LEAST_PAGES_TO_RANK = 10


@dataclass(frozen=True)
class Truth:
    """One row for each example and class.

    An example is a page or a pair, in one fold. `group` is its site, within that fold. A labelled
    example that was never scored for a class has the score minus infinity.
    """

    classes: list[str]
    groups: list[str]
    group_weights: Floats
    group: Ints
    example: Ints
    target: Ints
    score: Floats
    predicted: Bools
    positive: Bools
    urls: pa.Array | None = None  # of the examples, if they are pages
    is_ranked: bool = True  # false if each page has a score for its best class only
    is_training_fit: bool = False  # true if the model had learned from every example
    seen_left_out: int = 0  # labelled examples left out, since the model learned from them


def _hosts(urls: Sequence[str]) -> list[str]:
    return [host_of(typed_url(url) or "") for url in urls]


def _columns_of(names: Sequence[str], classes: Sequence[str]) -> Ints:
    return np.array([-1 if (n := find_name(classes, name)) is None else n for name in names])


def sites_of(table: pa.Table, column: str) -> pa.Array:
    if "site" in table.column_names:
        return table["site"].cast(pa.string())
    code, urls = dictionary_encode(table[column])
    return strings(_hosts(urls.to_pylist())).take(code)


def _groups(table: pa.Table, column: str, example: Ints) -> tuple[Ints, list[str]]:
    """A site that was scored several times counts once for each."""
    site, sites = dictionary_encode_sorted(sites_of(table, column))
    key = site.astype(np.int64) << 32 | rounds(table, site, example)
    _, first, group = np.unique(key, return_index=True, return_inverse=True)
    names = sites.take(site[first]).to_pylist()
    if len(names) > len(sites):
        names = [f"{s} ({f})" for s, f in zip(names, table["fold"].take(first).to_pylist())]
    return group, names


def _pooled(group: Ints, names: list[str]) -> tuple[Ints, list[str], Floats]:
    """The pages' groups with the small sites as one, their names, and their weights in a mean.

    The pool weighs as much as the sites of usual size that its pages would fill.
    """
    sizes = np.bincount(group, minlength=len(names))
    is_small = (sizes > 0) & (sizes < LEAST_PAGES_TO_RANK)
    if is_small.sum() < 2:
        return group, names, np.ones(len(names))
    usual = sizes[sizes >= LEAST_PAGES_TO_RANK]
    weight = max(sizes[is_small].sum() / usual.mean(), 1) if len(usual) else 1
    return (
        np.where(is_small[group], len(names), group),
        [*names, f"({is_small.sum():,} small sites)"],
        np.append(np.ones(len(names)), weight),
    )


def _label_seen(table: pa.Table) -> Bools:
    given = "label_seen" in table.column_names
    return to_numpy(table["label_seen"]) if given else np.zeros(len(table), bool)


def scored_directory(scored: Addresses, index: Directory | None) -> Directory:
    """A directory of the scored URLs. A scores file has no aliases, so they come from the index."""
    own = Directory.of_urls(scored.urls)
    if index is None:
        return own
    page = scored.find_once(index)
    # A URL that was scored may itself be an alias, so the index's pages count as aliases too.
    pages = np.arange(len(index.keys))
    as_aliases = pa.table([pa.repeat("", len(pages)), index.keys, pages], schema=ALIASES)
    known = pa.concat_tables([as_aliases, index.aliases])
    known = renumbered(known, find_first(page, to_numpy(known["page"])))
    return Directory(own.keys, pa.concat_tables([known, own.aliases]))


def _scored_pages(urls: pa.Array, index: Directory | None) -> tuple[Directory, Ints, Ints]:
    """The distinct pages among some URLs, the first URL of each, and the page of each URL."""
    addresses = Addresses(urls.to_pylist())
    _, first, page = np.unique(addresses.keys, return_index=True, return_inverse=True)
    directory = scored_directory(addresses, index)
    aliases = renumbered(directory.aliases, page[to_numpy(directory.aliases["page"])])
    return Directory(directory.keys[first], aliases), first, page


def _suggest_the_index(labels: Labels, directory: Directory, urls: pa.Array, name: str) -> None:
    if missed := labels.without_a_page(directory):
        hosts = set(_hosts(urls.to_pylist()))
        if missed := [url for url in missed if host_of(url) in hosts]:
            log.info(
                "%s: has no row for %s on its hosts, such as %s; add --index to follow redirects",
                *(name, counted(len(missed), "label"), missed[0]),
            )


def truth_of_pages(
    table: pa.Table,
    name: str,
    labels: Labels,
    wanted: Sequence[str],
    *,
    unlabelled_negative: bool,
    index: Directory | None,
) -> Truth:
    if "url" not in table.column_names:
        raise UsageError(f"{name}: scores pairs of pages; measure it with --relations")
    spelling, urls = dictionary_encode(table["url"])
    directory, first, page_of = _scored_pages(urls, index)
    urls, page = urls.take(first), page_of[spelling]
    labelled = labels.match(urls, directory)
    if index is None:
        _suggest_the_index(labels, directory, urls, name)
    group, groups = _groups(table, "url", page)
    if unlabelled_negative:
        site = np.zeros(len(urls), np.int64)
        site[page] = group
        labelled = labelled.with_the_rest_negative(site)
    examples, example = np.unique(group.astype(np.int64) * len(urls) + page, return_inverse=True)
    matrix = ScoreMatrix.of_rows(table, name, example, len(examples))
    names = matrix.classes
    shared = [c for c in names if find_name(labels.classes, c) is not None]
    if not shared:
        raise DataError(
            f"{name}: scores {some_of(names)}, but {labels.name} has {some_of(labels.classes)}"
        )
    # With one row to a page, a class that never came first is missing, yet is to be measured.
    is_exhaustive = has_only_best(table) and bool(matrix.predicted.any(1).all())
    offered = labels.classes if wanted or is_exhaustive else shared
    classes = [
        offered[n]
        for n in choose_names(offered, wanted, f"{labels.name}: no page has the class {{}}")
    ]
    if len(table) > len(examples):
        choose_names(names, wanted, f"{name}: has no scores for the class {{}}")
    # A class with no rows gets the column -1, which is added here. No score ranks last.
    columns, padding = _columns_of(classes, names), ((0, 0), (0, 1))
    score = np.pad(matrix.score, padding, constant_values=np.nan)[:, columns]
    score, predicted = (
        np.nan_to_num(score, nan=-np.inf),
        np.pad(matrix.predicted, padding)[:, columns],
    )
    group, page = np.divmod(examples, len(urls))
    known, seen = labelled.known[page], np.zeros(len(examples), bool)
    seen[example] = _label_seen(table)
    is_training_fit = not (known & ~seen).any()
    kept = np.flatnonzero(known if is_training_fit else known & ~seen)
    group, groups, weights = _pooled(group[kept], groups)
    positive = labelled.positive[page[kept]][:, _columns_of(classes, labels.classes)]
    row, target = np.divmod(np.arange(positive.size), len(classes))
    scores, decided = score[kept].ravel(), predicted[kept].ravel()
    return Truth(
        classes,
        groups,
        weights,
        group[row],
        row,
        target,
        scores,
        decided,
        positive.ravel(),
        urls.take(page[kept]),
        is_ranked=not has_only_best(table),
        is_training_fit=is_training_fit,
        seen_left_out=int(known.sum()) - len(kept),
    )


def truth_of_pairs(
    table: pa.Table, name: str, relations: Relations, wanted: Sequence[str], index: Directory | None
) -> Truth:
    """A labelled pair that was never proposed, or has the score 0, counts as missed."""
    if "relation" not in table.column_names:
        raise UsageError(f"{name}: scores pages, not pairs; measure it with --labels")
    chosen = choose_names(relations.names, wanted, f"{relations.name}: has no relation {{}}")
    classes = [relations.names[n] for n in chosen]
    scored_as, names = encode_names(table["relation"], name)
    spelling, urls = dictionary_encode(
        pa.chunked_array([*table["source"].chunks, *table["target"].chunks])
    )
    directory, _, page = _scored_pages(urls, index)
    keys = directory.keys
    source, target = np.split(page[spelling], 2)
    pair = np.unique(source * len(keys) + target, return_inverse=True)[1]
    group, groups = _groups(table, "source", pair)
    _, cell = np.unique(np.stack([group, scored_as, source, target]), axis=1, return_inverse=True)
    refuse_repeats(cell.ravel(), table["source"], name)
    relation = _columns_of(names, classes)[scored_as]
    proposed = list(
        zip(group.tolist(), relation.tolist(), keys[source].tolist(), keys[target].tolist())
    )

    hosts = _hosts(urls.to_pylist())
    scored_hosts = {
        (hosts[url], number) for url, number in zip(spelling.tolist(), np.tile(group, 2).tolist())
    }
    true = _labelled_pairs(relations, chosen, directory, scored_hosts)
    if not true:
        raise DataError(f"{relations.name}: has no pair on the sites of {name}")
    seen_groups = set(group[_label_seen(table)].tolist())
    unseen = {pair for pair in true if pair[0] not in seen_groups}
    seen_left_out, true = len(true) - len(unseen) if unseen else 0, unseen or true
    # A site with no pair of a relation was not labelled for it.
    labelled = {pair[:2] for pair in true}
    kept = np.flatnonzero([pair[:2] in labelled for pair in proposed])
    missed = np.array([pair[:2] for pair in sorted(true.difference(proposed))], np.int64).reshape(
        -1, 2
    )
    score = to_numpy(table["score"])[kept]
    return Truth(
        classes,
        groups,
        np.ones(len(groups)),
        np.append(group[kept], missed[:, 0]),
        np.arange(len(kept) + len(missed)),
        np.append(relation[kept], missed[:, 1]),
        np.append(np.where(score == 0, -np.inf, score), np.full(len(missed), -np.inf)),
        np.append(decisions(table)[kept], np.zeros(len(missed), bool)),
        np.array([*(proposed[row] in true for row in kept.tolist()), *[True] * len(missed)], bool),
        is_training_fit=not unseen,
        seen_left_out=seen_left_out,
    )


def _labelled_pairs(
    relations: Relations,
    chosen: list[int],
    directory: Directory,
    scored_hosts: set[tuple[str, int]],
) -> set[tuple[int, int, int, int]]:
    """The group, relation and two keys of each labelled pair on a scored site.

    A pair lies within one site, so pairs also show which unscored hosts belong to it.
    """
    groups: dict[str, set[int]] = defaultdict(set)
    for host, number in scored_hosts:
        groups[host].add(number)
    ends = list(zip(_hosts(relations.sources), _hosts(relations.targets)))
    while open_ends := [(a, b) for a, b in set(ends) if bool(groups[a]) != bool(groups[b])]:
        for a, b in sorted(open_ends):
            groups[a], groups[b] = groups[a] or groups[b], groups[b] or groups[a]
    true, elsewhere = set(), 0
    for (a, b), relation, source, target in zip(
        ends, relations.relation.tolist(), *relations.keys_among(directory)
    ):
        if relation in chosen and source != target:
            elsewhere += not groups[a]
            true |= {
                (n, chosen.index(relation), source, target)
                for n in groups[a] & groups[b] or groups[a]
            }
    if true and elsewhere:
        log.info(
            "%s: %d pairs are on sites that were not scored, and are not measured",
            relations.name,
            elsewhere,
        )
    return true
