"""The values of a file's cells, as text."""

import json
from collections.abc import Sequence

import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.tables.layout import Columns, Row


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():  # a spreadsheet has no other numbers
        value = int(value)
    elif isinstance(value, dict | list):
        return json.dumps(value, default=str)
    return "" if value is None else str(value)


def table_of_rows(rows: Sequence[Row], columns: Columns) -> pa.Table:
    return pa.table(
        {
            name: strings([cell_text(row[n]) if n < len(row) else "" for row in rows])
            for name, n in columns.items()
        }
    )
