"""Addresses that differ in a route, such as `#/cart`, are different pages if their text differs."""

import numpy as np

from hypertools.arrays.numeric import Array, Ints, find_first
from hypertools.crawl.catalogue.entries import Entries, replaced
from hypertools.crawl.records import Kind
from hypertools.urls.identity import page_keys


def _without_routes(entries: Entries, rows: Ints) -> list[str]:
    return [url.partition("#")[0] for url in entries.urls(rows)]


def keys_without_routes(entries: Entries, rows: Ints) -> Array:
    return page_keys(_without_routes(entries, rows))


def _in_apps(entries: Entries, rows: Ints) -> tuple[Ints, Array]:
    """Those of the entries that have a route, or the address of such a one, and that address."""
    has_route = entries.url_matches(rows, "#")
    app = entries.key[rows]
    app[has_route] = keys_without_routes(entries, rows[has_route])
    inside = np.isin(app, app[has_route])
    return rows[inside], app[inside]


def drop_idle_routes(entries: Entries) -> None:
    """Where all routes of an address show the same, they are captures of that address."""
    rows, app = _in_apps(entries, np.flatnonzero(entries.kind == Kind.PAGE))
    digest = entries.text_digest[rows]
    is_idle = ~np.isin(app, app[digest != digest[find_first(app, app)]])
    if len(rows := rows[is_idle]):
        entries.aliases += entries.urls(rows)
        entries.alias_entries += rows.tolist()
        entries.url = replaced(entries.url, rows, _without_routes(entries, rows))
        entries.key[rows] = app[is_idle]


def merge_routes(entries: Entries, pages: Ints) -> None:
    """Of the routes that show the same, keep the shortest. It also stands for the bare address."""
    rows, app = _in_apps(entries, pages)
    order = np.argsort([*map(len, entries.urls(rows))], kind="stable")
    rows, app = rows[order], app[order]
    shown = app ^ entries.text_digest[rows]
    first = rows[find_first(shown, shown)]
    entries.merge(rows[first != rows], first[first != rows], "a route that shows another's page")
    entrances = rows[np.unique(app, return_index=True)[1]]
    entries.aliases += _without_routes(entries, entrances)
    entries.alias_entries += entrances.tolist()
