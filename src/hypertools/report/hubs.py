"""The page of each site that most clearly lists each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Ints, run_starts
from hypertools.report.pages import Pages
from hypertools.store.web import Web

# For a hub: its class, and how many pages of that class it links to, of how many on its site.
HUB_COLUMNS = {"hub_of": "", "listed": 0, "listable": 0}
LEAST_LISTED = 5
_LEAST_COVERAGE = 1 / 3
_MOST_SHOWN = 200


def hub_columns(web: Web, classes: Sequence[str], decided: Ints) -> dict[str, Any]:
    """Most of a hub's links lead to one class. Of several, the best has many links, and pure."""
    is_of = (decided[:, None] == np.arange(len(classes))).astype(np.float32)
    links, pages = web.graph.matrix, np.arange(len(web))
    # A menu would make any page a hub, so pages that half the site links to do not count.
    counts_as_link = 2 * np.bincount(web.graph.end, minlength=len(web)) <= web.site_sizes[web.site]
    counts = links @ (is_of * counts_as_link[:, None])
    target, strength = counts.argmax(1), counts.max(1)
    listed, listable = (links @ is_of)[pages, target], web.site_sums(is_of)[web.site, target]
    purity = strength / np.maximum(links @ counts_as_link.astype(np.float32), 1)
    is_long = strength >= np.maximum(LEAST_LISTED, _LEAST_COVERAGE * listable)
    strong = pages[is_long & (purity > 0.5)]
    cell = web.site.astype(np.int64) * len(classes) + target
    strong = strong[np.lexsort((-(strength * purity)[strong], cell[strong]))]
    is_hub = np.isin(pages, strong[run_starts(cell[strong])])
    return {
        "hub_of": strings(["", *classes]).take((target + 1) * is_hub),
        "listed": listed.astype(np.int64) * is_hub,
        "listable": listable.astype(np.int64) * is_hub,
    }


def hubs_section(pages: Pages, findings: pa.Table) -> dict[str, Any]:
    every = np.flatnonzero(to_numpy(pc.not_equal(findings["hub_of"], "")))
    shown = every[np.argsort(-to_numpy(findings["listed"])[every], kind="stable")[:_MOST_SHOWN]]
    shown = shown[np.argsort(pages.site[shown], kind="stable")]
    table = findings.select(["title", *HUB_COLUMNS]).take(shown)
    table = table.append_column("url", pages.urls.take(shown))
    table = table.append_column("site", strings(pages.sites).take(pages.site[shown]))
    return {"shown": table.to_pylist(), "count": len(every), "least": LEAST_LISTED}
