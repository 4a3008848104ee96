"""Rules in plain words."""

import re
from collections.abc import Mapping

from hypertools.rules.clauses import ANY, Bayes, Clause, Has, IsA, LinkTo, Literal
from hypertools.rules.features import WORD_VIEWS
from hypertools.rules.places import IN_WORDS

_NUMBER = re.compile("0[0.]*")
_DIGITS = ("one digit", "two digits", "three digits", "four digits or more")
_SHAPES = {
    "a": "a word in lower case",
    "Aa": "a capitalised word",
    "A": "a single capital",
    "AA": "a word in capitals",
}
_WHERE = {
    "text": "in its text",
    "title": "in its title",
    "headings": "in its headings",
    "url": "in its URL",
    "anchors": "in the anchors that lead to it",
    "anchor": "in its anchor",
    "context": "around it",
}


def literal_in_words(literal: Literal, spellings: Mapping[str, str]) -> str:
    """`spellings` gives a word to show for a stem or, for an invented predicate, its best words."""
    match literal:
        case Has(variable, "trait" | "link_trait", term, negated):
            return f"{variable} {'lacks' if negated else 'has'} the trait {term.replace('_', ' ')}"
        case Has(variable, view, term, negated):
            word = spellings.get(term, term)
            return f'{variable} {"lacks" if negated else "has"} "{word}" {_WHERE[view]}'
        case LinkTo(source, target, _, True) if ANY in (source, target):
            return f"no page links to {target}" if source == ANY else f"{source} links to no page"
        case LinkTo(source, target, link, negated):
            source, target = ("some page" if name[0] == ANY else name for name in (source, target))
            by = f" by {link}" if link and link[0] != ANY else ""
            return f"{source} {'does not link' if negated else 'links'} to {target}{by}"
        case IsA(variable, classes, negated):
            return f"{variable} is {'no' if negated else 'a'} {' or '.join(classes)} page"
        case Bayes(variables, predicates, _, negated):
            verb = "does not read" if negated else "reads"
            words = (spellings.get(name, name) for name in predicates)
            return ", ".join(f'{page} {verb} like "{w}"' for page, w in zip(variables, words))
    return ""


def clause_in_words(clause: Clause, spellings: Mapping[str, str]) -> str:
    parts = filter(None, (literal_in_words(literal, spellings) for literal in clause.body))
    return "; ".join(parts) or "every page"


def weight_in_words(place: str, view: str, term: str, spelling: str | None = None) -> str:
    """`spelling` is how some page writes the term."""
    where = IN_WORDS[place]
    if view == "url_shape":
        part, _, shape = term.partition(":")
        return f'the URL {part} "{shape}", for {where}'
    if view not in WORD_VIEWS:
        return f"{term.replace('_', ' ')}, for {where}"
    reading, parts = WORD_VIEWS[view], term.split(" ")
    if not reading.shapes and not any(map(_NUMBER.fullmatch, parts)):
        return f'"{spelling or term}" {reading.says} {where}'
    # The rule is about a kind of word, of which the page's own is only an example.
    words = zip(parts, (spelling or term).split(" "))
    kinds = (
        _shape_in_words(p) if reading.shapes or _NUMBER.fullmatch(p) else f'"{w}"' for p, w in words
    )
    example = f' (such as "{spelling}")' if spelling else ""
    return f"{' and then '.join(kinds)}{example} {reading.says} {where}"


def _shape_in_words(shape: str) -> str:
    if shape.strip("0") == "":
        return f"a number of {_DIGITS[min(len(shape), len(_DIGITS)) - 1]}"
    kind = "a number" if _NUMBER.fullmatch(shape) else "a word"
    return _SHAPES.get(shape, f"{kind} shaped like {shape.replace('a', 'x').replace('A', 'X')}")
