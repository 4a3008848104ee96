"""Literals and clauses. Variables are names, and `_` is one that stands nowhere else."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeAlias

ANY = "_"


@dataclass(frozen=True)
class Page:
    variable: str


@dataclass(frozen=True)
class Has:
    """A page or a link has a stem in one of its fields.

    Where a typed `term` could be a word or a stem, `as_word` is that word's stem: either counts.
    """

    variable: str
    field: str
    term: str
    negated: bool = False
    as_word: str = ""


@dataclass(frozen=True)
class LinkTo:
    """With a `link` variable, each link between the two pages is a binding of its own."""

    source: str
    target: str
    link: str | None = None
    negated: bool = False


@dataclass(frozen=True)
class IsA:
    """A page has one of these classes."""

    variable: str
    classes: tuple[str, ...]
    negated: bool = False


@dataclass(frozen=True)
class Differ:
    left: str
    right: str


@dataclass(frozen=True)
class Bayes:
    """The log-odds of invented predicates, one for each page, add up to more than `threshold`.

    About a single page, it fails if the page has no word that the predicate knows.
    """

    variables: tuple[str, ...]
    predicates: tuple[str, ...]
    threshold: float
    negated: bool = False


Literal: TypeAlias = Page | Has | LinkTo | IsA | Differ | Bayes
Body: TypeAlias = tuple[Literal, ...]


@dataclass(frozen=True)
class Clause:
    """`head` is one page for a class, two for a relation, or a page and its hubs for a pattern.

    `covers` counts the positive and negative training examples, and is written as a comment.
    """

    head: tuple[str, ...]
    target: str
    confidence: float
    body: Body
    covers: tuple[int, int] | None = None
    line: int = 0


def is_negated(literal: Literal) -> bool:
    return not isinstance(literal, Page | Differ) and literal.negated


def variables_of(literal: Literal) -> tuple[str, ...]:
    match literal:
        case LinkTo(source, target, link):
            return (source, target) if link is None else (source, target, link)
        case Differ(left, right):
            return left, right
        case Bayes(variables):
            return variables
    return (literal.variable,)


def all_variables(body: Iterable[Literal]) -> list[str]:
    """In order of appearance, without `_`."""
    found = dict.fromkeys(name for literal in body for name in variables_of(literal))
    return [name for name in found if name != ANY]


def joins(body: Iterable[Literal]) -> list[LinkTo]:
    return [literal for literal in body if isinstance(literal, LinkTo) and not literal.negated]


def link_variables(body: Iterable[Literal]) -> list[str]:
    return [literal.link for literal in joins(body) if literal.link]


def page_variables(body: Body) -> list[str]:
    links = link_variables(body)
    return [name for name in all_variables(body) if name not in links]


def reachable(body: Body, start: str) -> set[str]:
    """The variables that links join to `start`."""
    reached, waiting = {start}, joins(body)
    while touching := [link for link in waiting if reached & {link.source, link.target}]:
        reached.update(all_variables(touching))
        waiting = [link for link in waiting if link not in touching]
    return reached


def renamed(literal: Literal, names: Mapping[str, str]) -> Literal:
    new = [names.get(name, name) for name in variables_of(literal)]
    match literal:
        case LinkTo():
            return LinkTo(new[0], new[1], new[2] if literal.link else None, literal.negated)
        case Differ():
            return Differ(*new)
        case Bayes():
            return replace(literal, variables=tuple(new))
    return replace(literal, variable=new[0])


def page_names() -> Iterator[str]:
    """A, B, C and so on. L is kept for links."""
    yield from "ABCDEFGHIJK"
    yield from (f"P{number}" for number in count(1))


def tidied(body: Body, head: tuple[str, ...]) -> Body:
    """The body with its other page variables named in order of appearance."""
    others = [name for name in page_variables(body) if name not in head]
    names = dict(zip(others, (name for name in page_names() if name not in head)))
    return tuple(renamed(literal, names) for literal in body)
