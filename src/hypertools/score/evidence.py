"""The parts of an explanation, and the interface of a method that scores pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from hypertools.store.arrays import Ints
from hypertools.store.scores import Scored
from hypertools.store.web import Web


@dataclass(frozen=True)
class Witness:
    """A page that supplied evidence, with its own words. `anchor` is that of the link used."""

    url: str
    title: str
    words: list[str] = field(default_factory=list)
    role: str = ""
    anchor: str = ""


@dataclass(frozen=True)
class Reason:
    """One rule's part in a score: a weight's contribution, or a clause's confidence."""

    line: int
    rule: str
    says: str
    amount: float
    pages: list[Witness] = field(default_factory=list)


@dataclass(frozen=True)
class Account:
    """Why a page or pair has its score for one class or relation, the weightiest reason first.

    For a method of weights, `bias`, the reasons' amounts and `rest` add up to `total`, the score
    before calibration. For clauses, `total` is None and the first reason's amount is the score.
    """

    target: str
    score: float
    predicted: bool
    reasons: list[Reason]
    bias: float = 0.0
    rest: float = 0.0
    total: float | None = None


class Scorer(Protocol):
    """A model made ready for use. `views` are those whose words it needs loaded."""

    views: set[str]

    def score(self, web: Web) -> Scored: ...

    def explain(self, web: Web, pages: Sequence[int], top: int) -> Iterator[list[Account]]:
        """For each page, an account of each class, with `top` reasons for and as many against."""


def witness(
    web: Web, page: int, words: list[str] | None = None, role: str = "", anchor: str = ""
) -> Witness:
    return Witness(web.url[page].as_py(), web.title[page].as_py(), words or [], role, anchor)


def words_in(web: Web, view: str, row: int) -> Ints:
    """The words of one view of a page or, for `anchor` and `context`, of a link."""
    if view in web.words:
        return web.words[view].row(row)
    links = web.links
    snippets = links.context if view.startswith("context") else links.anchor
    if view in ("anchor", "context"):
        return web.snippet_words.row(snippets[row])
    own = (links.source if view == "outgoing_anchors" else links.target) == row
    return web.snippet_words.take(snippets[own]).values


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
