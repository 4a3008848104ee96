"""Finding the hosts of paths that were given without one, as analytics tools export them."""

import logging
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hypertools.arrays.arrow import strings
from hypertools.errors import DataError
from hypertools.messages import some_of
from hypertools.urls.addresses import Addresses, match_patterns
from hypertools.urls.directory import Directory
from hypertools.urls.identity import host_of

_ANY_HOST = "http://host.invalid"

log = logging.getLogger(__name__)


def is_bare_path(typed: str) -> bool:
    return typed.startswith("/") and not typed.startswith("//")


def with_hosts(paths: Sequence[str], urls: Sequence[str], where: str) -> list[str]:
    """Each path or pattern as a URL among the pages' `urls`. One that names no page may stay.

    The paths belong to the one host that has them all. Failing that, each must be on only one.
    """
    hosts = [*map(host_of, urls)]
    holders = _holders(paths, urls, hosts)
    held = [own for own in holders if own]
    if not held and len({*hosts}) > 1:
        return list(paths)
    common = set.intersection(*held) if held else {*hosts}
    if len(common) == 1:
        holders = [common] * len(paths)
    for path, own in zip(paths, holders):
        if len(own) > 1:
            raise DataError(
                f"{where}: the path {path} is on several hosts ({some_of(own, 3)});"
                " give whole URLs or a column of hosts, or choose one with --site"
            )
    if len({*hosts}) > 1:
        log.info("%s: paths are taken as pages of %s", where, some_of(set().union(*holders)))
    return [f"http://{min(own)}{path}" if own else path for path, own in zip(paths, holders)]


def _holders(paths: Sequence[str], urls: Sequence[str], hosts: Sequence[str]) -> list[set[str]]:
    """The hosts that have a page at each path."""
    moved = [f"{_ANY_HOST}/{url.partition('://')[2].partition('/')[2]}" for url in urls]
    directory = Directory.of_urls(moved)
    keys = directory.keys
    found = Addresses([_ANY_HOST + path for path in paths]).find(directory)
    by_key: dict[int, set[str]] = defaultdict(set)
    for page in np.flatnonzero(np.isin(keys, keys[found[found >= 0]])).tolist():
        by_key[int(keys[page])].add(hosts[page])
    holders = [by_key[int(keys[page])] if page >= 0 else set() for page in found.tolist()]
    patterns = [n for n, path in enumerate(paths) if "*" in path and not holders[n]]
    covered = match_patterns(strings(moved), [_ANY_HOST + paths[n] for n in patterns])
    for number, pages in zip(patterns, covered):
        holders[number] = {hosts[page] for page in pages.tolist()}
    return holders
