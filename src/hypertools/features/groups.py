"""Groups: the pages of a site that are made alike, in the same kind of folder."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, find_strings, to_numpy
from hypertools.arrays.numeric import Bools, Ints, find_first, run_starts
from hypertools.arrays.runs import Runs
from hypertools.arrays.sparse import Sparse, as_matrix, unit_rows
from hypertools.store.web import Web
from hypertools.urls.folders import folders

# A page joins a group if the cosine of its element paths with the group's is at least this.
_LEAST_COSINE = 0.7
# At most this many groups are sought in one folder. Pages that fit none are groups of their own.
_ROUNDS = 24


def path_matrix(web: Web, cell: Ints) -> Sparse:
    """Pages by element paths, with rows of length 1. No two cells share a column."""
    assert web.markup
    paths = web.markup.paths
    column, keys = dictionary_encode(
        pa.array(cell.astype(np.int64)[paths.rows] << 32 | paths.values)
    )
    return unit_rows(as_matrix(Runs(paths.offsets, column), len(keys)))


def folder_kinds(web: Web) -> Ints:
    """Pages of one site share a number if their folders differ only in digits."""
    kinds = dictionary_encode(pc.replace_substring_regex(folders(web.url), "[0-9]+", "0"))[0]
    return np.unique(web.site.astype(np.int64) << 32 | kinds, return_inverse=True)[1]


def groups_by(web: Web, evidence: Collection[str]) -> Ints:
    """The groups that some kinds of evidence allow. Without markup, each page is its own."""
    return groups(web, by_folder="url" in evidence) if "markup" in evidence else np.arange(len(web))


def groups(web: Web, *, by_folder: bool = True) -> Ints:
    """For each page, the first page of its group."""
    return web.remember(("groups", by_folder), lambda: _groups(web, by_folder))


def _groups(web: Web, by_folder: bool) -> Ints:
    # A cell is the pages that may share a group. Each round finds one group in every cell.
    cell = folder_kinds(web) if by_folder else web.site
    group, left = np.arange(len(web)), np.arange(len(web))
    matrix = path_matrix(web, cell)
    for _ in range(_ROUNDS):
        if not len(left):
            break
        own = cell[left]
        centrality = np.round(matrix @ (matrix.T @ np.ones(len(left))), 4)
        order = np.lexsort((-centrality, own))
        is_leader = np.zeros(len(left), bool)
        is_leader[order[run_starts(own[order])]] = True
        members = is_leader | (
            np.round(matrix @ (matrix.T @ is_leader.astype(float)), 4) >= _LEAST_COSINE
        )
        # Then by the mean cosine with those, so that one odd leader does not decide.
        mean = matrix @ (matrix.T @ members.astype(float)) / np.bincount(own, members)[own]
        members = is_leader | (np.round(mean, 4) >= _LEAST_COSINE)
        group[left[members]] = left[members][find_first(own[members], own[members])]
        left, matrix = left[~members], matrix[np.flatnonzero(~members)]
    return group


def parents(web: Web) -> Ints:
    """For each page, the nearest page of its site up its URL's path, or -1."""
    return web.remember("parents", lambda: _parents(web))


def _bare(urls: pa.Array) -> pa.Array:
    """`/a/`, `/a.html` and `/a/index.php` all stand for `/a`."""
    return pc.replace_substring_regex(urls, r"(/index\.[a-z]+|\.html?|/)$", "")


def _parents(web: Web) -> Ints:
    # The site's number goes in front, since two sites may have pages on one host.
    addresses = pc.replace_substring_regex(web.url, r"^[a-z]+://(www\.)?", "")
    site = pa.array(web.site).cast(addresses.type)
    urls = _bare(pc.binary_join_element_wise(site, addresses, pa.scalar(" ", addresses.type)))
    parent, climbing, above = np.full(len(web), -1), np.arange(len(web)), urls
    while len(climbing):
        can_climb = to_numpy(pc.match_substring_regex(above, "[/?]"))
        climbing = climbing[can_climb]
        # The first step up drops a query, if there is one.
        above = _bare(
            pc.replace_substring_regex(
                above.filter(can_climb), r"\?.*$|/[^/?]*$", "", max_replacements=1
            )
        )
        found = find_strings(urls, above)
        parent[climbing] = found
        climbing, above = climbing[found < 0], above.filter(found < 0)
    return parent


def is_generated(web: Web, group: Ints) -> Bools:
    """For each page, whether most pages of its site have two others like them.

    If not, the site was written by hand, and pages that look alike need not be of one class.
    """
    generated: Bools = (web.site_means(np.bincount(group)[group] > 2) >= 0.5)[web.site]
    return generated
