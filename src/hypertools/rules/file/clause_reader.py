"""From a parsed sentence to a clause that means the same here as it does in Prolog."""

from collections import Counter
from collections.abc import Iterator
from itertools import count

from hypertools.features.fields import FIELDS
from hypertools.rules.clauses import (
    ANY,
    Bayes,
    Body,
    Clause,
    Differ,
    Has,
    IsA,
    LinkTo,
    Literal,
    Page,
    all_variables,
    is_negated,
    joins,
    link_variables,
    reachable,
    renamed,
    variables_of,
)
from hypertools.rules.file.prolog import Compound, PrologError, Sentence, Term, Variable

MOST_LITERALS = 200
MOST_LINKS = 12


def read_clause(sentence: Sentence) -> Clause:
    line = sentence.line
    match sentence.head:
        case Compound("class", (Variable(page), str(target), float(confidence))):
            head: tuple[str, ...] = (page,)
        case Compound("relation", (Variable(a), Variable(b), str(target), float(confidence))):
            head = (a, b)
        case Compound("pattern", (Variable(page), str(target), [_, *_] as hubs, float(confidence))):
            head = (page, *_names(hubs, line))
        case _:
            raise PrologError(
                line,
                "a head is class(A, name, Confidence), relation(A, B, name, Confidence) or"
                " pattern(A, name, [Hub], Coverage)",
            )
    if sentence.head.name != "pattern" and not 0 <= confidence <= 1:
        raise PrologError(line, "a confidence lies between 0 and 1")
    if len(sentence.body) > MOST_LITERALS:
        raise PrologError(line, f"more literals than the limit of {MOST_LITERALS}")
    fresh = (f"_{number}?" for number in count())
    body = tuple(_literal(term, line, fresh) for term in sentence.body)
    body = _anonymous_where_unbound(head, body)
    _check_variables(head, body, line)
    return Clause(head, target, confidence, body, line=line)


def _names(terms: list[Term], line: int) -> tuple[str, ...]:
    names = tuple(term.name for term in terms if isinstance(term, Variable))
    if len(names) < len(terms):
        raise PrologError(line, "expected a list of variables")
    return names


def _atoms(terms: list[Term], line: int) -> tuple[str, ...]:
    names = tuple(term for term in terms if isinstance(term, str))
    if len(names) < len(terms):
        raise PrologError(line, "expected a list of names")
    return names


def _literal(term: Term, line: int, fresh: Iterator[str], negated: bool = False) -> Literal:
    if isinstance(term, Compound) and term.name != "\\+":
        # Each `_` is a variable of its own.
        named = (Variable(next(fresh)) if a == Variable(ANY) else a for a in term.arguments)
        term = Compound(term.name, tuple(named))
    match term:
        case Compound("\\+" | "not", (inner,)) if not negated:
            return _literal(inner, line, fresh, negated=True)
        case Compound("page", (Variable(page),)) if not negated:
            return Page(page)
        case Compound("\\==", (Variable(left), Variable(right))) if not negated:
            return Differ(left, right)
        case Compound("has", (Variable(variable), str(field), str(word))):
            if field not in FIELDS:
                fields = ", ".join(FIELDS)
                raise PrologError(line, f"{field[:40]!r} is not one of the fields {fields}")
            return Has(variable, field, word, negated)
        case Compound("link_to", (Variable(source), Variable(target))):
            return LinkTo(source, target, None, negated)
        case Compound("link_to", (Variable(link), Variable(source), Variable(target))):
            if negated:
                raise PrologError(line, "negate link_to(From, To), without the link")
            return LinkTo(source, target, link)
        case Compound("is_a", (Variable(page), list(classes))):
            return IsA(page, _atoms(classes, line), negated)
        case Compound("bayes", ([_, *_] as pages, list(names), float(threshold))):
            if len(pages) == len(names):
                return Bayes(_names(list(pages), line), _atoms(names, line), threshold, negated)
    name = term.name if isinstance(term, Compound) else "this"
    raise PrologError(
        line,
        f"{name[:40]!r} is not a known literal with these arguments; the literals are page(A),"
        " has(A, field, word), link_to(A, B), link_to(Link, A, B), is_a(A, [class]), A \\== B and"
        " bayes([A], [predicate], Threshold)",
    )


def _anonymous_where_unbound(head: tuple[str, ...], body: Body) -> Body:
    uses = Counter([*head, *(name for literal in body for name in variables_of(literal))])
    lonely = {name: ANY for name, times in uses.items() if times == 1}
    return tuple(
        renamed(literal, lonely) if isinstance(literal, LinkTo) and literal.negated else literal
        for literal in body
    )


def _check_variables(head: tuple[str, ...], body: Body, line: int) -> None:
    links = link_variables(body)
    if len(joins(body)) > MOST_LINKS:
        raise PrologError(line, f"more links in one clause than the limit of {MOST_LINKS}")
    if len({*head, *links}) < len(head) + len(links):
        raise PrologError(line, "a variable of the head, or a link variable, is introduced twice")
    bound: set[str] = set()
    for literal in body:
        names = [name for name in variables_of(literal) if name != ANY]
        is_test = is_negated(literal) or isinstance(literal, Differ | Bayes)
        if is_test and not (names and bound.issuperset(names)):
            raise PrologError(line, "a test uses a variable that no earlier literal binds")
        bound.update(names)
        on_link = isinstance(literal, Has) and FIELDS[literal.field].of_link
        for name in [literal.source, literal.target] if isinstance(literal, LinkTo) else names:
            if (name in links) != on_link:
                raise PrologError(line, f"{name} is used both as a page and as a link")
    if unbound := [name for name in head if name not in bound]:
        raise PrologError(
            line, f"no literal binds {unbound[0]}; start the body with page({unbound[0]})"
        )
    joined = reachable(body, head[0])
    if apart := [name for name in all_variables(body) if name not in joined]:
        raise PrologError(line, f"no chain of link_to joins {apart[0].rstrip('?')} to {head[0]}")
