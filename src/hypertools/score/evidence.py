"""The parts of an explanation, and the interface of a method that scores pages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from hypertools.store.web import Web
from hypertools.tables.scores import Scored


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
    """A model made ready for use. `fields` are what `Index.load` must load for it."""

    fields: set[str]

    def score(self, web: Web) -> Scored: ...

    def explain(self, web: Web, pages: Sequence[int], top: int) -> Iterator[list[Account]]:
        """For each page, an account of each class, with `top` reasons for and as many against."""


def witness(
    web: Web, page: int, words: list[str] | None = None, role: str = "", anchor: str = ""
) -> Witness:
    return Witness(web.url[page].as_py(), web.title[page].as_py(), words or [], role, anchor)
