"""A page apart from its words: its sizes, its standing in its site, and its URL's shape."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hypertools.rules.counts import Sparse, tally
from hypertools.store.arrays import Array, Floats, encode_sorted, run_starts, strings
from hypertools.store.web import Web

# The view that each measure is read from. All others are read from the links.
MEASURE_VIEWS = {"text_words": "text", "title_words": "title", "anchor_words": "anchors"}
_BINS = 16
_RANK_STEPS = 6
_PAGERANK_ROUNDS = 20
_DAMPING = 0.85
_SIZES = ("links_in", "links_out", "links_both_ways", "text_words", "title_words", "anchor_words")
_STANDINGS = (
    *(
        f"most_links_{way}_a_{page}_page"
        for page in ("linking", "linked")
        for way in ("out_of", "into")
    ),
    *("links_to_dead_ends", "pages_only_it_links_to", "share_of_links_given"),
    *("share_of_links_received", "pagerank"),
)
_BINS_PER_DOUBLING = {"share_of_links_given": 2, "share_of_links_received": 3, "pagerank": 2}
_RANK_BINS = [f"percentile_{round(100 * n / _RANK_STEPS)}" for n in range(_RANK_STEPS + 1)]


def _logarithmic_bins(measure: str) -> list[str]:
    steps = _BINS_PER_DOUBLING.get(measure, 1)
    return [f"near_{round(2 ** (n / steps) - 1, 1):g}" for n in range(_BINS)]


def _any_of(terms: Iterable[str]) -> str:
    return f"^({'|'.join(map(re.escape, terms))})$"


# What the terms of each view look like.
TERM_PATTERNS = {
    "size": _any_of(f"{m}_{name}" for m in _SIZES for name in _logarithmic_bins(m)),
    "size_rank": _any_of(f"{m}_{name}" for m in _SIZES for name in _RANK_BINS),
    "standing": _any_of(f"{m}_{name}" for m in _STANDINGS for name in _logarithmic_bins(m)),
    "url_shape": "^(depth:[0-9]+$|ending:|(name|path):[^b-zB-Z1-9]*$)",
}


def _sizes(web: Web) -> dict[str, Array]:
    graph, links = web.graph, web.links
    returned = graph.has(graph.end, graph.start)
    return {
        "links_in": graph.reversed.degree,
        "links_out": graph.degree,
        "links_both_ways": np.bincount(graph.start[returned], minlength=len(web)),
        "text_words": web.words["text"].lengths,
        "title_words": web.words["title"].lengths,
        "anchor_words": np.bincount(
            links.source, web.snippet_words.lengths[links.anchor], len(web)
        ),
    }


def _binned(
    positions: Mapping[str, Array], labels: Mapping[str, list[str]]
) -> tuple[Sparse, pa.Array]:
    """Each measure is shared between the two bins that it lies between, so it changes smoothly."""
    names: list[str] = []
    columns, shares = [], []
    for measure, position in positions.items():
        position = np.minimum(position, len(labels[measure]) - 1.001)
        lower = np.floor(position)
        columns += [len(names) + lower, len(names) + lower + 1]
        shares += [1 - (position - lower), position - lower]
        names += [f"{measure}_{label}" for label in labels[measure]]
    data = np.stack(shares, 1, dtype=np.float32, casting="same_kind") / np.float32(
        np.sqrt(len(positions))
    )
    offsets = np.arange(len(data) + 1, dtype=np.int32) * data.shape[1]
    indices = np.stack(columns, 1).astype(np.int32).ravel()
    matrix = csr_array((data.ravel(), indices, offsets), (len(data), len(names)))
    matrix.eliminate_zeros()
    return matrix, strings(names)


def _logarithmic(measures: Mapping[str, Array]) -> tuple[Sparse, pa.Array]:
    positions, labels = {}, {}
    for name, values in measures.items():
        positions[name] = _BINS_PER_DOUBLING.get(name, 1) * np.log2(1 + values)
        labels[name] = _logarithmic_bins(name)
    return _binned(positions, labels)


def size(web: Web) -> tuple[Sparse, pa.Array]:
    return _logarithmic(web.remember("sizes", lambda: _sizes(web)))


def size_rank(web: Web) -> tuple[Sparse, pa.Array]:
    """Where each size ranks among the pages of the site."""
    sizes = web.remember("sizes", lambda: _sizes(web))
    positions = {name: _RANK_STEPS * _percentiles(web, values) for name, values in sizes.items()}
    return _binned(positions, dict.fromkeys(sizes, _RANK_BINS))


def _percentiles(web: Web, values: Array) -> Floats:
    key = web.site.astype(np.int64) << 32 | values.astype(np.int64)
    order = np.argsort(key)
    starts = np.flatnonzero(run_starts(key[order]))
    ties = np.diff(starts, append=len(key))
    middle = np.empty(len(key))
    middle[order] = np.repeat(starts + ties / 2, ties)
    percentiles: Floats = (middle - web.site_offsets[web.site]) / web.site_sizes[web.site]
    return percentiles


def standing(web: Web) -> tuple[Sparse, pa.Array]:
    """The page's place in its site's structure: is it on a long list, or the only way to others?"""
    outgoing, incoming = web.graph, web.graph.reversed
    out_share, in_share = 1 / np.maximum(outgoing.degree, 1), 1 / np.maximum(incoming.degree, 1)
    pagerank = np.ones(len(web))
    for _ in range(_PAGERANK_ROUNDS):
        pagerank = 1 + _DAMPING * (incoming.matrix @ (pagerank * out_share))
    measures = {
        "most_links_out_of_a_linking_page": incoming.best_of_ends(outgoing.degree),
        "most_links_into_a_linking_page": incoming.best_of_ends(incoming.degree),
        "most_links_out_of_a_linked_page": outgoing.best_of_ends(outgoing.degree),
        "most_links_into_a_linked_page": outgoing.best_of_ends(incoming.degree),
        "links_to_dead_ends": outgoing.matrix @ (outgoing.degree == 0).astype(float),
        "pages_only_it_links_to": outgoing.matrix @ (incoming.degree == 1).astype(float),
        "share_of_links_given": outgoing.matrix @ in_share,
        "share_of_links_received": incoming.matrix @ out_share,
        "pagerank": pagerank - 1,
    }
    return _logarithmic({name: np.maximum(values, 0) for name, values in measures.items()})


_URL_SHAPES = bytes.maketrans(
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ",
    b"a" * 26 + b"A" * 26 + b"0" * 10 + b"_",
)
_REPEATS = re.compile(rb"(?<=a)a+|(?<=A)A+|(?<=0)0+")


def url_shape(web: Web) -> tuple[Sparse, pa.Array]:
    """`/people/~ann/cv2.html` has `depth:2`, `ending:html`, `name:a0.a` and `path:a/~a/a0.a`."""
    paths = [url.split("/", 3)[-1] for url in web.url.to_pylist()]
    shapes = (
        _REPEATS.sub(b"", "\n".join(paths).encode().translate(_URL_SHAPES)).decode().split("\n")
    )
    terms = []
    for path, shape in zip(paths, shapes):
        folders, _, name = path.partition("?")[0].rpartition("/")
        ending = (
            "?"
            if "?" in path
            else name.rpartition(".")[2][:8]
            if "." in name
            else ""
            if name
            else "/"
        )
        last = shape.rstrip("/").rpartition("/")[2]
        depth = folders.count("/") + bool(folders)
        terms += [f"depth:{depth}", f"ending:{ending}", f"name:{last[:24]}", f"path:{shape[:40]}"]
    code, names = encode_sorted(strings(terms))
    return tally(np.arange(len(code)) // 4, code, (len(web), len(names))), names
