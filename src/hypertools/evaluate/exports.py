"""Pages and results in other programs' formats: Quinlan's FOIL, Prolog and N-Triples."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.choices import NAMESPACE
from hypertools.errors import DataError, UsageError
from hypertools.learn.counter import frequent_words
from hypertools.learn.options import LearnOptions
from hypertools.rules.clauses import LINK_READINGS, PAGE_READINGS
from hypertools.rules.counts import content_counts, per_entry
from hypertools.rules.facts import LEAST_MEMBERSHIP, Facts
from hypertools.rules.prolog import atoms
from hypertools.store import files
from hypertools.store.arrays import Array, Floats, encode, strings
from hypertools.store.identity import page_url, typed_url
from hypertools.store.index import Index
from hypertools.store.labels import Labels, LabelSource, choose_names, name_key
from hypertools.store.membership import Membership
from hypertools.store.scores import decisions, read_scores
from hypertools.store.sheets import Source, source_name
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.web import Web

_RDF_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_IRI_SAFE = "%:/?@!$&'()*+,;=~"
# Brackets belong around an IPv6 address and nowhere else, and there is only one `#`.
_IRI_PARTS = re.compile(r"(?s)([^/]*//(?:[^/?#]*@)?\[[\w:.]+\]|)([^#]*)(#?)(.*)")
_BARE_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})")
_TRIPLES_AT_ONCE = 1 << 16
_PROLOG_HEADER = f"""\
% Facts for rules files of hypertools. Pages are their URLs, and links are numbers.
:- encoding(utf8).
:- dynamic page/1, site/2, label/3, link_to/2, link_to/3, has/3.
:- discontiguous page/1, site/2, label/3, link_to/2, link_to/3, has/3.
is_a(Page, Classes) :-
    page(Page),
    findall(P, (member(Class, Classes), label(Page, Class, P)), Probabilities),
    sum_list(Probabilities, Total),
    Total >= {LEAST_MEMBERSHIP}.
"""


def _write(output: files.PathLike, pieces: Iterable[str]) -> None:
    with files.writing(output) as stream:
        for piece in pieces:
            stream.write(piece.encode())


def _lines(before: str, columns: Sequence[pa.Array | str], between: str, after: str) -> str:
    cells = pc.binary_join_element_wise(*columns, between)
    return "".join(pc.binary_join_element_wise(before, cells, f"{after}\n", "").to_pylist())


def _as_text(values: Array) -> pa.Array:
    return pa.array(values).cast(pa.string())


@files.guarding()
def export_prolog(
    index: files.PathLike,
    output: files.PathLike,
    *,
    labels: Source | None = None,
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
            web = opened.load(shard)
            chances = membership.of(web.url, web.key) if membership else {}
            classes = {
                name: chances[name_key(name)] for name in (membership.classes if membership else ())
            }
            yield from _prolog_facts(web, classes, first_link)
            first_link += len(web.links.source)

    _write(output, pieces())


def _prolog_facts(web: Web, classes: dict[str, Floats], first_link: int) -> Iterator[str]:
    def facts(name: str, *columns: pa.Array | str) -> str:
        return _lines(f"{name}(", columns, ", ", ").")

    pages, graph, links = atoms(web.url), web.graph, web.link_graph
    link_names = _as_text(first_link + np.arange(len(web.links.source)))
    yield facts("page", pages)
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
    for view in (*PAGE_READINGS, *LINK_READINGS):
        reading = known.reading(view)
        row, term = (
            per_entry(reading.counts, np.arange(reading.counts.shape[0])),
            reading.counts.indices,
        )
        if view in LINK_READINGS:
            row, term = (column[web.links.target[row] >= 0] for column in (row, term))
        owners = link_names if view in LINK_READINGS else pages
        yield facts("has", owners.take(row), view, atoms(reading.terms).take(term))


@files.guarding()
def export_foil(
    index: files.PathLike,
    output: files.PathLike,
    *,
    labels: LabelSource,
    target: str,
    without: Sequence[str] = (),
    test_sites: Sequence[str] = (),
    sites: Sites = ALL_SITES,
) -> None:
    """One class as a task for Quinlan's FOIL 6, with the thesis's words and links.

    Pages are p1, p2 and so on, in the index's order. Those of `test_sites` become test cases.
    """
    files.check_writable(output)
    opened, rows = Index(index, sites), Labels(labels)
    views = LearnOptions(without=without).views(
        LearnOptions("foil", without=without).method_for(relations=False)
    )
    web = opened.load(rows.sites_in(opened), ["text"])
    labelled = rows.match(web.url, web.key)
    [column] = choose_names(rows.classes, [target], f"{rows.name}: no page has the class {{}}")
    trains = np.array(Sites(exclude=test_sites).choose(web.site_names, opened.name))[web.site]
    positive = labelled.positive[:, column]
    if not (positive & trains).any():
        raise DataError(f"{rows.name}: no training page has the class {target}")
    names = pc.binary_join_element_wise("p", _as_text(np.arange(1, len(web) + 1)), "")
    relation = f"{_foil_name(rows.classes[column])}_page"

    def tuples(pages: Array, after: str = "") -> str:
        return _lines(
            "", [names.filter(pages) if pages.dtype == bool else names.take(pages)], "", after
        )

    def pieces() -> Iterator[str]:
        yield "#page: " + ",\n".join(names.to_pylist()) + ".\n\n"
        examples = labelled.known & trains
        yield f"{relation}(page)\n{tuples(examples & positive)};\n{tuples(examples & ~positive)}.\n"
        if "links" in views:
            edges = _lines("", [names.take(web.graph.start), names.take(web.graph.end)], ",", "")
            yield f"*link_to(page,page)\n{edges}.\n"
        if "text" in views:
            counts = content_counts(web, "text")
            words = frequent_words(counts[np.flatnonzero(trains)])
            by_word = counts[:, words].tocsc()
            for n, stem in enumerate(web.vocabulary.stems.take(words).to_pylist()):
                having = by_word.indices[by_word.indptr[n] : by_word.indptr[n + 1]]
                yield f"*has_{_foil_name(stem)}(page)\n{tuples(having)}.\n"
        if (tests := labelled.known & ~trains).any():
            cases = tuples(tests & positive, ": +") + tuples(tests & ~positive, ": -")
            yield f"\n{relation}\n{cases}.\n"

    _write(output, pieces())


def _foil_name(text: str) -> str:
    """FOIL reads ASCII names of under 100 characters."""
    return re.sub(r"[^A-Za-z0-9]", lambda other: f"_{ord(other[0]):x}_", text)[:80]


@files.guarding()
def export_ntriples(
    scores: Sequence[Source], output: files.PathLike, *, namespace: str = NAMESPACE
) -> None:
    """The predicted classes as `rdf:type`, and the predicted relations as properties."""
    is_plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>\"{}|^`\\]*", namespace)
    if not (is_plain and page_url(f"{namespace}name")):
        raise UsageError(
            f"--namespace {namespace}: not the start of an IRI, like https://a.example/"
        )
    triples = (_triples(source, _iri(namespace)) for source in scores)
    _write(output, chain.from_iterable(triples))


def _iri(url: str) -> str:
    """A URL as RFC 3987 allows it, which is stricter than browsers are."""
    [(host, path, mark, fragment), *_] = _IRI_PARTS.findall(_BARE_PERCENT.sub("%25", url))
    return (
        f"{quote(host, f'{_IRI_SAFE}[]')}{quote(path, _IRI_SAFE)}{mark}{quote(fragment, _IRI_SAFE)}"
    )


def _triples(source: Source, namespace: str) -> Iterator[str]:
    def page(typed: str) -> str:
        if (url := typed_url(typed)) is None:
            raise DataError(
                f"{source_name(source)}: {typed!r} is not a URL; mend or remove its rows"
            )
        return _iri(url)

    def name(text: str) -> str:
        return namespace + quote(text, safe="")

    def iris(column: pa.ChunkedArray, spell: Callable[[str], str]) -> pa.Array:
        code, values = encode(column.cast(pa.string()))
        return strings([f"<{spell(value)}>" for value in values.to_pylist()]).take(code)

    table = read_scores(source)
    table, seen = table.filter(decisions(table)), set[str]()
    for start in range(0, len(table), _TRIPLES_AT_ONCE):
        rows = table[start : start + _TRIPLES_AT_ONCE]
        if "url" in rows.column_names:
            triple = iris(rows["url"], page), _RDF_TYPE, iris(rows["class"], name)
        else:
            triple = (
                iris(rows["source"], page),
                iris(rows["relation"], name),
                iris(rows["target"], page),
            )
        lines = dict.fromkeys(_lines("", triple, " ", " .").splitlines(keepends=True))
        yield "".join(line for line in lines if line not in seen)
        seen.update(lines)
