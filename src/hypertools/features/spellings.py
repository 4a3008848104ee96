"""How a page writes a stem or a shape, for showing a rule in the page's own words."""

from collections.abc import Sequence

import numpy as np

from hypertools.arrays.arrow import find_strings, strings
from hypertools.arrays.numeric import Ints
from hypertools.store.web import Web


def words_in(web: Web, text: str, row: int) -> Ints:
    """The words of one text of a page or, for `anchor` and `context`, of a link."""
    if text in web.words:
        return web.words[text].row(row)
    links = web.links
    snippets = links.context if text.startswith("context") else links.anchor
    if text == "list_headings":
        snippets = links.heading
    if text in ("anchor", "context"):
        return web.snippet_words.row(snippets[row])
    own = (links.source if text == "outgoing_anchors" else links.target) == row
    return web.snippet_words.take(snippets[own]).values


def commonest_spellings(web: Web, words: Ints, stems: Sequence[str]) -> dict[str, str]:
    """The commonest spelling among `words` of each stem that they have."""
    vocabulary = web.vocabulary
    is_wanted = np.isin(vocabulary.stem, find_strings(vocabulary.stems, strings(stems)))
    counts = np.bincount(words[is_wanted[words]])
    used = np.flatnonzero(counts)
    written = vocabulary.written.take(used).to_pylist()
    own_stems = vocabulary.stems.take(vocabulary.stem[used]).to_pylist()
    return {stem: word for _, word, stem in sorted(zip(counts[used].tolist(), written, own_stems))}


def as_written(
    web: Web, words: Ints, term: str, *, shapes: bool = False, most: int = 3
) -> list[str]:
    """The commonest spellings among `words` of a stem or shape, or of a pair of them."""
    vocabulary = web.vocabulary
    code, names = (
        (vocabulary.shape, vocabulary.shapes) if shapes else (vocabulary.stem, vocabulary.stems)
    )
    wanted = [names.index(part).as_py() for part in term.split(" ")]
    if len(words) < len(wanted):
        return []
    windows = np.lib.stride_tricks.sliding_window_view(words, len(wanted))
    found, counts = np.unique(windows[(code[windows] == wanted).all(1)], axis=0, return_counts=True)
    spellings = [" ".join(vocabulary.written.take(row).to_pylist()) for row in found]
    return [text for _, text in sorted(zip(-counts, spellings))[:most]]
