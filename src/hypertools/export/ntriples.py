"""Predictions as N-Triples, for a graph store."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from urllib.parse import quote

import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode, strings
from hypertools.choices import DEFAULT_NAMESPACE
from hypertools.errors import DataError, UsageError
from hypertools.export.lines import joined_lines, write_lines
from hypertools.files.guard import guarding
from hypertools.files.paths import PathLike
from hypertools.tables.reader import TableSource, source_name
from hypertools.tables.scores import decisions, read_scores
from hypertools.urls.identity import page_url, typed_url

_RDF_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_IRI_SAFE = "%:/?@!$&'()*+,;=~"
# Brackets belong around an IPv6 address and nowhere else, and there is only one `#`.
_IRI_PARTS = re.compile(r"(?s)([^/]*//(?:[^/?#]*@)?\[[\w:.]+\]|)([^#]*)(#?)(.*)")
_BARE_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})")
_TRIPLES_AT_ONCE = 1 << 16


@guarding()
def export_ntriples(
    scores: Sequence[TableSource], output: PathLike, *, namespace: str = DEFAULT_NAMESPACE
) -> None:
    """The predicted classes as `rdf:type`, and the predicted relations as properties."""
    is_plain = re.fullmatch(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>\"{}|^`\\]*", namespace)
    if not (is_plain and page_url(f"{namespace}name")):
        raise UsageError(
            f"--namespace {namespace}: not the start of an IRI, like https://a.example/"
        )
    triples = (_triples(source, _iri(namespace)) for source in scores)
    write_lines(output, chain.from_iterable(triples))


def _iri(url: str) -> str:
    """A URL as RFC 3987 allows it, which is stricter than browsers are."""
    [(host, path, mark, fragment), *_] = _IRI_PARTS.findall(_BARE_PERCENT.sub("%25", url))
    return (
        f"{quote(host, f'{_IRI_SAFE}[]')}{quote(path, _IRI_SAFE)}{mark}{quote(fragment, _IRI_SAFE)}"
    )


def _triples(source: TableSource, namespace: str) -> Iterator[str]:
    def page(typed: str) -> str:
        if (url := typed_url(typed)) is None:
            raise DataError(
                f"{source_name(source)}: {typed!r} is not a URL; mend or remove its rows"
            )
        return _iri(url)

    def name(text: str) -> str:
        return namespace + quote(text, safe="")

    def iris(column: pa.ChunkedArray, spell: Callable[[str], str]) -> pa.Array:
        code, values = dictionary_encode(column.cast(pa.string()))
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
        lines = dict.fromkeys(joined_lines("", triple, " ", " .").splitlines(keepends=True))
        yield "".join(line for line in lines if line not in seen)
        seen.update(lines)
