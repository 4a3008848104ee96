"""Yes-or-no properties of pages and links, which rules test as they test words."""

import numpy as np
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, find_strings, strings, to_numpy
from hypertools.arrays.numeric import Bools
from hypertools.arrays.runs import Runs
from hypertools.arrays.sparse import as_matrix, presence, row_sums
from hypertools.features.stem_counts import content_counts
from hypertools.store.web import Web

# A path that forks at a page with more links than this joins too many pairs to mean anything.
MANY_LINKS = 200
URL_TRAITS = ("same_folder", "leads_down", "leads_up")
PAGE_TRAITS = ("many_links_in", "many_links_out")
LINK_TRAITS = (
    "all_words_capitalised",
    "alphanumeric_word",
    "names_its_target",
    "returned",
    *URL_TRAITS,
)


def page_traits(web: Web) -> dict[str, Bools]:
    outgoing, incoming = web.graph.degree, web.graph.reversed.degree
    return {
        "many_links_in": incoming > MANY_LINKS,
        "many_links_out": outgoing > MANY_LINKS,
    }


def link_traits(web: Web) -> dict[str, Bools]:
    links, shapes = web.links, web.vocabulary.shapes
    words = web.snippet_words.mapped(web.vocabulary.shape)

    def anchors_with(pattern: str) -> Bools:
        fits = to_numpy(pc.match_substring_regex(shapes, pattern)).astype(np.float32)
        found: Bools = (as_matrix(words, len(shapes)) @ fits > 0)[links.anchor]
        return found

    inside = links.target >= 0
    target = np.maximum(links.target, 0)
    anchors = presence(content_counts(web, "anchor"))
    shared = row_sums(anchors.multiply(presence(content_counts(web, "title"))[target]))
    return {
        "all_words_capitalised": anchors_with("^A") & ~anchors_with("^a"),
        "alphanumeric_word": anchors_with("[aA]0|0[aA]"),
        "names_its_target": inside & (shared > 0) & (2 * shared >= row_sums(anchors)),
        "returned": inside & web.graph.has(target.astype(np.int64), links.source),
        **{name: inside & holds for name, holds in _folder_traits(web).items()},
    }


def _folder_traits(web: Web) -> dict[str, Bools]:
    """How a link moves among the folders of the URLs."""
    folder, folders = dictionary_encode(
        pc.replace_substring_regex(web.url, r"[^/]*(\?.*)?$", "", max_replacements=1)
    )
    names = folders.to_pylist()
    above = [[name[: n + 1] for n, c in enumerate(name[:-1]) if c == "/"][2:] for name in names]
    ancestors = Runs(
        np.cumsum([0, *map(len, above)]),
        find_strings(folders, strings([a for row in above for a in row])),
    )
    known = ancestors.values >= 0
    pairs = ancestors.rows[known].astype(np.int64) * len(names) + ancestors.values[known]
    source, target = (
        folder[web.links.source].astype(np.int64),
        folder[web.links.target].astype(np.int64),
    )
    down, up = (
        np.isin(target * len(names) + source, pairs),
        np.isin(source * len(names) + target, pairs),
    )
    return dict(zip(URL_TRAITS, (source == target, down, up)))
