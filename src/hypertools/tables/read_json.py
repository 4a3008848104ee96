"""Reading a table from JSON Lines, or from a JSON array of objects."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, product
from typing import Any, TypeAlias

import pyarrow as pa

from hypertools.errors import DataError
from hypertools.tables.cells import table_of_rows
from hypertools.tables.layout import SAMPLE_ROWS, Candidate, Columns, Layout, Row, find_columns

_Objects: TypeAlias = list[dict[str, Any]]
_MALFORMED = (ValueError, AttributeError, RecursionError)


def read_json_lines(
    blocks: Iterable[str], name: str, layouts: Sequence[Layout]
) -> Iterator[pa.Table]:
    return _tables(_lines(blocks, name), name, layouts)


def read_json_array(text: str, name: str, layouts: Sequence[Layout]) -> Iterator[pa.Table]:
    try:
        objects = [*map(_folded, json.loads(text))]
    except _MALFORMED as error:
        raise DataError(f"{name}: is not one JSON array of objects ({error})") from None
    return _tables([objects], name, layouts)


def _folded(row: dict[str, Any]) -> dict[str, Any]:
    return {key.casefold(): value for key, value in row.items()}


def _lines(blocks: Iterable[str], name: str) -> Iterator[_Objects]:
    number = 0
    for block in blocks:
        objects = []
        for line in block.removesuffix("\n").split("\n"):
            number += 1
            try:
                if line.strip():
                    objects.append(_folded(json.loads(line)))
            except _MALFORMED:
                raise DataError(f"{name}: line {number} is not one JSON object") from None
        yield objects


def _tables(
    batches: Iterable[_Objects], name: str, layouts: Sequence[Layout]
) -> Iterator[pa.Table]:
    """A cell that lists several values, such as labels, counts as a row for each."""
    columns: Columns = {}
    for objects in batches:
        if not columns:
            keys = list(dict.fromkeys(chain.from_iterable(objects)))
            header = Candidate(keys, partial(_values, objects[:SAMPLE_ROWS], keys))
            columns = find_columns(header, name, layouts)
        rows: list[Row] = []
        for values in _values(objects, [keys[n] for n in columns.values()]):
            rows.extend(product(*(v or [None] if isinstance(v, list) else [v] for v in values)))
        yield table_of_rows(rows, {column: n for n, column in enumerate(columns)})


def _values(objects: _Objects, keys: Sequence[str]) -> list[Row]:
    return [[row.get(key) for key in keys] for row in objects]
