"""A page's position in its site's hierarchy."""

import numpy as np

from hypertools.arrays.numeric import Bools, Ints
from hypertools.features.groups import groups, parents
from hypertools.features.measures import Measure
from hypertools.store.web import Web


def _child_pages(web: Web) -> Ints:
    parent = parents(web)
    return np.bincount(parent[parent >= 0], minlength=len(web))


def _pages_like_it(web: Web) -> Ints:
    group = groups(web)
    return np.bincount(group)[group] - 1


def _menu_entries(web: Web) -> Bools:
    """A menu that holds most of a site says nothing of any page."""
    assert web.markup
    entries: Bools = web.markup.in_menu & (web.site_means(web.markup.in_menu) <= 0.5)[web.site]
    return entries


HIERARCHY = (
    Measure("child_pages", "url", _child_pages, "{} page{s} below it in the site", 0.5),
    Measure(
        "pages_like_it", "url", _pages_like_it, "{} similar page{s} in its section of the site", 4.5
    ),
    Measure(
        "menu_entries",
        "links",
        _menu_entries,
        "{} place in the site's menus",
        0.5,
        1,
        None,
        ("a", "no"),
    ),
)
