"""The scores table: building it, and reading ours or another classifier's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, dictionary_encode_sorted, to_numpy
from hypertools.arrays.numeric import Array, Bools, Floats, Ints
from hypertools.errors import DataError
from hypertools.tables.labels import URL_HEADERS
from hypertools.tables.layout import Layout
from hypertools.tables.reader import TableSource, read_sheet, source_name

DECIMALS = 6
_SCORE_HEADERS = ("score", "probability", "confidence", "prob")
_OPTIONAL = {
    name: (name,) for name in ("site", "predicted", "rule", "fold", "unrefined", "answer", "review")
}
_OPTIONAL["label_seen"] = ("label seen",)
SCORES = Layout(
    "a scores file",
    {"url": URL_HEADERS, "class": ("class", "label", "category"), "score": _SCORE_HEADERS},
    _OPTIONAL,
)
PAIR_COLUMNS = {"relation": ("relation",), "source": ("source", "from"), "target": ("target", "to")}
PAIR_SCORES = Layout("a scores file", {**PAIR_COLUMNS, "score": _SCORE_HEADERS}, _OPTIONAL)

_ORDER = (
    "url",
    "source",
    "target",
    "site",
    "class",
    "relation",
    "score",
    "predicted",
    "rule",
    "fold",
    "label_seen",
    "answer",
    "unrefined",
)
_TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0", "0.0", "", "falsch", "faux", "falso"), False),
}


@dataclass(frozen=True)
class Scored:
    """Pages by classes. `rule` is the line of the rule that counted most, or 0."""

    score: Floats
    predicted: Bools
    rule: Ints


def significant(score: Floats) -> Floats:
    """Rounded, but with more decimals near 0 and 1, so that the pages there keep their order."""
    nearest = np.maximum(np.minimum(np.abs(score), np.abs(1 - score)), 1e-300)
    scale = 10 ** np.clip(3 - np.floor(np.log10(nearest)), DECIMALS, 15)
    result: Floats = np.round(score * scale) / scale + 0.0
    return result


def rule_column(rule: Array) -> pa.Array:
    return pa.array(rule, pa.int32(), mask=rule == 0)


def score_batches(source: TableSource, *layouts: Layout) -> Iterator[pa.Table]:
    """A scores file in batches, with `score` as numbers and `predicted` as truth values."""
    name, rows = source_name(source), 0
    for table in read_sheet(source, *(layouts or (SCORES, PAIR_SCORES))):
        readers = {"score": _numbers, "predicted": _truths, "rule": _lines}
        readers |= {"unrefined": _numbers, "label_seen": _truths}
        for column, read in readers.items():
            if column in table.column_names:
                position = table.column_names.index(column)
                table = table.set_column(position, column, pa.array(read(table[column], name)))
        if {"review", "class"} <= {*table.column_names} and "predicted" not in table.column_names:
            table = _from_classify(table)
        for column in {"url", "class", *PAIR_COLUMNS}.intersection(table.column_names):
            if pc.any(pc.equal(table[column].cast(pa.string()), "")).as_py():
                raise DataError(f"{name}: a row has nothing in its {column} column")
        rows += len(table)
        yield table
    if not rows:
        raise DataError(f"{name}: has no rows of scores")


def _from_classify(table: pa.Table) -> pa.Table:
    """There a row's class is the prediction, and only a labelled page is certain."""
    table = table.filter(pc.not_equal(table["class"].cast(pa.string()), ""))
    table = table.append_column("predicted", pa.repeat(True, len(table)))
    return table.append_column("label_seen", pc.equal(table["score"], 1))


def read_scores(source: TableSource, *layouts: Layout) -> pa.Table:
    """Read a scores file of pages or of pairs, in any of the forms that a table can have."""
    table = pa.concat_tables(score_batches(source, *layouts))
    return table.select([name for name in _ORDER if name in table.column_names])


def _numbers(column: pa.ChunkedArray, name: str) -> Floats:
    if not pa.types.is_floating(column.type):
        column = column.cast(pa.string())
        # With no point anywhere, a comma is a decimal comma.
        if not pc.any(pc.match_substring(column, ".")).as_py():
            column = pc.replace_substring(column, ",", ".")
        column = pc.replace_substring(column, "\u2212", "-")
    try:
        values = to_numpy(column.cast(pa.float64()))
    except pa.ArrowInvalid as error:
        found = re.search("'.*'", str(error))
        raise DataError(
            f"{name}: the score {found[0][:40] if found else ''} is not a plain number"
        ) from None
    if not np.isfinite(values).all():
        raise DataError(f"{name}: a score is missing or infinite; give every row a number")
    return values


def _truths(column: pa.ChunkedArray, name: str) -> Bools:
    code, values = dictionary_encode(column.cast(pa.string()).fill_null(""))
    words = [word.lower() for word in values.to_pylist()]
    if unknown := [word for word in words if word not in _TRUTHS]:
        raise DataError(f"{name}: {unknown[0][:40]!r} stands where true or false is needed")
    return np.array([_TRUTHS[word] for word in words], bool)[code]


def _lines(column: pa.ChunkedArray, name: str) -> Ints:
    """Another classifier's `rule` may be anything; only line numbers are kept."""
    code, values = dictionary_encode(column.cast(pa.string()).fill_null(""))
    lines = [int(v) if v.isdecimal() and len(v) < 10 else 0 for v in values.to_pylist()]
    return np.array(lines, np.int32)[code]


def has_only_best(table: pa.Table) -> bool:
    """Whether each page has one row, though there are several classes, as after `score --best`."""
    return len(table["class"].unique()) > 1 and len(table["url"].unique()) == len(table)


def rounds(table: pa.Table, site: Ints, example: Ints) -> Ints:
    """For each row, the round in which its site was scored: 0, unless `fold` shows several.

    Folds that each scored other examples of a site are one round.
    """
    if "fold" not in table.column_names:
        return np.zeros(len(table), np.int64)
    fold = dictionary_encode_sorted(table["fold"].cast(pa.string()))[0].astype(np.int64)
    a_fold_of = np.zeros(example.max() + 1, np.int64)
    a_fold_of[example] = fold
    is_repeated = np.isin(site, site[a_fold_of[example] != fold])
    pairs, pair = np.unique(site.astype(np.int64) << 32 | fold * is_repeated, return_inverse=True)
    first_of_site = np.searchsorted(pairs, pairs >> 32 << 32)
    numbered: Ints = (np.arange(len(pairs)) - first_of_site)[pair]
    return numbered


def are_probabilities(score: Array) -> bool:
    return bool(score.min() >= 0 and score.max() <= 1)


def decisions(table: pa.Table, probabilities: bool | None = None) -> Bools:
    """`predicted`, or else a score above one half for probabilities, and above 0 for margins."""
    if "predicted" in table.column_names:
        return to_numpy(table["predicted"])
    score = to_numpy(table["score"])
    return score > (
        0.5 if (are_probabilities(score) if probabilities is None else probabilities) else 0
    )
