"""How often each page or link has each stem, as the methods of the papers read it."""

import numpy as np

from hypertools.arrays.numeric import Array
from hypertools.arrays.sparse import Sparse, count, tally
from hypertools.store.web import Web


def incoming(web: Web, snippet: Array) -> Sparse:
    """Pages by snippets: how often a link to the page has that anchor, or that context."""
    inside = web.links.target >= 0
    return tally(web.links.target[inside], snippet[inside], (len(web), len(web.snippets)))


def content_counts(web: Web, field: str) -> Sparse:
    """Pages by stems, or links by stems for `anchor` and `context`, without stop words."""

    def compute() -> Sparse:
        vocabulary = web.vocabulary
        columns = np.where(vocabulary.stop, -1, vocabulary.stem)
        if field == "snippets":
            return count(web.snippet_words, columns, len(vocabulary.stems))
        if field in web.words:
            return count(web.words[field], columns, len(vocabulary.stems))
        snippets = content_counts(web, "snippets")
        if field == "anchors":
            return incoming(web, web.links.anchor) @ snippets
        return snippets[web.links.anchor if field == "anchor" else web.links.context]

    return web.remember(("content", field), compute)
