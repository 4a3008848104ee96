"""A name for each group of pages: the pattern of its URLs."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Ints
from hypertools.store.web import Web
from hypertools.urls.folders import folders


def _shared_start(one: str, other: str) -> str:
    return one[: next((n for n, (a, b) in enumerate(zip(one, other)) if a != b), len(one))]


def _pattern(first: str, last: str, folder: str, other_folder: str) -> str:
    """From the first and last of the group's sorted URLs, and their folders."""
    if folder != other_folder:  # they differ only in digits, such as the date
        steps = zip(folder.split("/"), other_folder.split("/"))
        shared = _shared_start(folder, other_folder).count("/")
        path = "/".join(
            a if n < shared else re.sub("[0-9]+", "*", a) for n, (a, _) in enumerate(steps)
        )
        return f"{'/'.join(first.split('/')[:3])}{path}*"
    # A shared beginning counts up to its last separator, so that no word is cut.
    return re.sub(r"[^/?=&_-]*$", "", _shared_start(first, last), count=1) + "*"


def group_names(web: Web, group: Ints) -> pa.Array:
    """For each page. A page alone goes by its URL, and groups with one pattern are numbered."""
    size = np.bincount(group, minlength=len(web))
    heads = np.flatnonzero(size > 1)
    heads = heads[np.argsort(-size[heads], kind="stable")]
    urls = pc.replace_substring_regex(web.url, r"^[a-z]+://(www\.)?", "http://")
    order = to_numpy(pc.sort_indices(urls))
    first, last = np.zeros((2, len(web)), np.int64)
    first[group[order[::-1]]], last[group[order]] = order[::-1], order
    ends = [urls.take(pages[heads]) for pages in (first, last)]
    columns = (column.to_pylist() for column in (*ends, *map(folders, ends)))
    names: list[str] = []
    used: Counter[tuple[int, str]] = Counter()
    for site, pattern in zip(web.site[heads].tolist(), map(_pattern, *columns)):
        used[site, pattern] += 1
        names.append(pattern if used[site, pattern] == 1 else f"{pattern} ({used[site, pattern]})")
    row = np.arange(len(web))
    row[heads] = len(web) + np.arange(len(heads))
    every = pa.concat_arrays([urls, strings(names)])
    return pc.replace_substring_regex(every.take(row[group]), "^[a-z]+://", "")
