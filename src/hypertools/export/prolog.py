"""An index as Prolog facts."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Floats
from hypertools.arrays.sparse import per_entry
from hypertools.export.lines import as_text, joined_lines, write_lines
from hypertools.features.fields import FIELDS
from hypertools.files import files
from hypertools.files.guard import guarding
from hypertools.files.paths import PathLike
from hypertools.rules.facts import LEAST_MEMBERSHIP, Facts
from hypertools.rules.file.prolog import atoms
from hypertools.store.index import Index
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.web import PLAIN_FIELDS, Web
from hypertools.tables.membership import Membership
from hypertools.tables.names import name_key
from hypertools.tables.reader import TableSource

_FACTS = "page/1, no_text/1, site/2, label/3, link_to/2, link_to/3, has/3, repeats/4"
_PROLOG_HEADER = f"""\
% Facts for rules files of hypertools. Pages are their URLs, and links are numbers.
:- encoding(utf8).
:- dynamic {_FACTS}.
:- discontiguous {_FACTS}.
is_a(Page, Classes) :-
    page(Page),
    findall(P, (member(Class, Classes), label(Page, Class, P)), Probabilities),
    sum_list(Probabilities, Total),
    Total >= {LEAST_MEMBERSHIP}.
bayes(Pages, Predicates, Threshold) :-
    findall(Odds, (
        nth1(N, Pages, Page), nth1(N, Predicates, Predicate),
        weight(Predicate, page, Field, Term, Weight), has(Page, Field, Term),
        (repeats(Page, Field, Term, Times) -> Odds is Times * Weight ; Odds = Weight)
    ), Evidence),
    % A test of one page fails if the page has none of the predicate's terms.
    (Pages = [_] -> Evidence = [_|_] ; true),
    sum_list(Evidence, Total),
    round(Total * 1.0e6) / 1.0e6 > Threshold.
"""


@guarding()
def export_prolog(
    index: PathLike,
    output: PathLike,
    *,
    labels: TableSource | None = None,
    sites: Sites = ALL_SITES,
) -> None:
    """Facts on which Prolog gives a rules file's clauses the meaning that `score` gives them.

    `labels` is a labels or scores file, whose classes `is_a` then tests.
    """
    files.check_writable(output)
    opened = Index(index, sites)
    membership = None if labels is None else Membership(labels)
    if membership:
        membership.require_pages_of(opened)

    def pieces() -> Iterator[str]:
        yield _PROLOG_HEADER
        first_link = 0
        for shard in opened.shards():
            web = opened.load(
                shard, (*PLAIN_FIELDS, "markup") if opened.has("markup") else PLAIN_FIELDS
            )
            chances = membership.of(web.url, web.directory) if membership else {}
            classes = {
                name: chances[name_key(name)] for name in (membership.classes if membership else ())
            }
            yield from _prolog_facts(web, classes, first_link)
            first_link += len(web.links.source)

    write_lines(output, pieces())


def _prolog_facts(web: Web, classes: dict[str, Floats], first_link: int) -> Iterator[str]:
    def facts(name: str, *columns: pa.Array | str) -> str:
        return joined_lines(f"{name}(", columns, ", ", ").")

    pages, graph, links = atoms(web.url), web.graph, web.link_graph
    link_names = as_text(first_link + np.arange(len(web.links.source)))
    yield facts("page", pages)
    yield facts("no_text", pages.filter(~web.has_text))
    yield facts("site", pages, atoms(strings(web.site_names)).take(web.site))
    for name, chance in classes.items():
        rows = np.flatnonzero(chance)
        values = strings(
            [f"{value:.15f}".rstrip("0").rstrip(".") for value in chance[rows].tolist()]
        )
        yield facts("label", pages.take(rows), atoms(strings([name]))[0].as_py(), values)
    yield facts("link_to", pages.take(graph.start), pages.take(graph.end))
    yield facts(
        "link_to", link_names.take(links.link), pages.take(links.start), pages.take(links.end)
    )
    known = Facts(web)
    for field in (name for name in FIELDS if web.markup or not FIELDS[name].view):
        reading = known.counts_of(field)
        row, term = (
            per_entry(reading.counts, np.arange(reading.counts.shape[0])),
            reading.counts.indices,
        )
        if FIELDS[field].of_link:
            row, term = (column[web.links.target[row] >= 0] for column in (row, term))
        owners = link_names if FIELDS[field].of_link else pages
        terms = atoms(reading.terms)
        yield facts("has", owners.take(row), field, terms.take(term))
        if not FIELDS[field].of_link:
            often = np.flatnonzero(reading.counts.data > 1)
            times = as_text(reading.counts.data[often].astype(np.int64))
            yield facts("repeats", pages.take(row[often]), field, terms.take(term[often]), times)
