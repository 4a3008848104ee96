"""Rules in plain words."""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa

from hypertools.features.fields import FIELDS
from hypertools.features.places import PLACES
from hypertools.features.views import VIEWS
from hypertools.messages import listed
from hypertools.rules.clauses import ANY, Bayes, Clause, Has, IsA, LinkTo, Literal
from hypertools.store.web import Web


def literal_in_words(literal: Literal, spellings: Mapping[str, str]) -> str:
    """`spellings` gives a word to show for a stem or, for an invented predicate, its best words."""
    match literal:
        case Has(variable, "trait" | "link_trait", term, negated):
            return f"{variable} {'lacks' if negated else 'has'} the trait {term.replace('_', ' ')}"
        case Has(variable, name, term, negated):
            word = spellings.get(term, term)
            if view := FIELDS[name].view:
                found = view.source.in_words(term, spellings.get(term))
                verb = "lacks" if negated else "has"
                return f"{variable} {verb} {found} {FIELDS[name].says}".strip()
            return f'{variable} {"lacks" if negated else "has"} "{word}" {FIELDS[name].says}'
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
    """A rule's condition as a sentence. `spelling` is how some page writes the term."""
    found = VIEWS[view].source.in_words(term, spelling)
    if PLACES[place].is_plural and not VIEWS[view].source.is_open_ended:
        found = re.sub(r"\bits\b", "their", found)
    return f"{subject(place)} {found_in_words(place, view, [found])}"


def weights_in_words(web: Web, weights: pa.Table) -> dict[tuple[str, str, str], str]:
    """The sentence for each place, view and term, in the usual spellings of the web's pages."""
    conditions = {*zip(*(weights[name].to_pylist() for name in ("place", "view", "term")))}
    spellings = {
        name: VIEWS[name].source.usual_spellings(web, [t for _, v, t in conditions if v == name])
        for name in {view for _, view, _ in conditions}
    }
    return {
        (place, view, term): weight_in_words(place, view, term, spellings[view].get(term))
        for place, view, term in conditions
    }


def subject(place: str) -> str:
    where = PLACES[place]
    return f"{where.says} {'have' if where.is_plural else 'has'}"


def found_in_words(place: str, view: str, terms: Sequence[str]) -> str:
    """Some terms, which are in words already, and where on a page they are."""
    where = VIEWS[view].says.format("their" if PLACES[place].is_plural else "its")
    return f"{listed(terms)} {where}".strip()
