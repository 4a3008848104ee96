"""Writing a table as Parquet, CSV, TSV, JSON Lines or a workbook, so that text stays text."""

import json
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hypertools.arrays.arrow import combine_chunks, dictionary_encode, strings
from hypertools.errors import UsageError
from hypertools.files import files
from hypertools.files.paths import STANDARD, PathLike
from hypertools.messages import UNSAFE

_FORMATS = {
    ".parquet": "parquet",
    ".pq": "parquet",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".xlsx": "xlsx",
}
_NOT_WRITTEN = (".xls", ".xlsm", ".xlsb", ".ods", ".json", ".gz")
# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first.
FORMULA = "'*[=+@-]"
_ROWS_AT_ONCE = 1 << 16
SHEET_ROWS = (1 << 20) - 1  # below the header


def format_of(path: PathLike) -> str:
    ending = os.path.splitext(path)[1].lower()
    if ending in _NOT_WRITTEN:
        raise UsageError(
            f"{path}: cannot write {ending}; use .xlsx, .parquet, .csv, .tsv or .jsonl"
        )
    return _FORMATS.get(ending, "tsv")


def check_table_path(path: PathLike, rows: int | None = None) -> None:
    """Fail before the work, not after it. `rows` is how many the table will have, if known."""
    if format_of(path) == "xlsx":
        _check_sheet_rows(path, rows or 0)
    files.check_writable(path)


def _check_sheet_rows(path: PathLike, rows: int) -> None:
    if rows > SHEET_ROWS:
        raise UsageError(
            f"{path}: a sheet holds {SHEET_ROWS:,} rows, and the table has at least {rows:,};"
            " write .csv or .parquet, or choose fewer sites"
        )


def _fitting_a_sheet(tables: Iterable[pa.Table], path: PathLike) -> Iterator[pa.Table]:
    rows = 0
    for table in tables:
        rows += len(table)
        _check_sheet_rows(path, rows)
        yield table


def write_tables(tables: Iterable[pa.Table], path: PathLike) -> int:
    """Write one or more tables of one schema as a file, and return the number of rows.

    The file's ending picks the format. Any other ending gets TSV, and so does standard output,
    unless the table has the pages' text, whose lines TSV would run together.
    """
    check_table_path(path)
    tables = iter(tables)
    first = next(tables)
    kind = "jsonl" if path == STANDARD and "main_text" in first.column_names else format_of(path)
    rows = 0
    with files.writing(path) as stream:
        if kind == "xlsx":
            from hypertools.tables.write_workbook import write_workbook

            fitting = _fitting_a_sheet(chain([first], tables), path)
            return write_workbook(fitting, first.schema, stream, str(path))
        if kind == "parquet":
            with pq.ParquetWriter(stream, first.schema, compression="zstd") as writer:
                for table in chain([first], tables):
                    writer.write_table(table.combine_chunks())
                    rows += len(table)
            return rows
        separator = "," if kind == "csv" else "\t"
        if kind != "jsonl":
            stream.write(f"{separator.join(first.column_names)}\n".encode())
        for table in chain([first], tables):
            for start in range(0, len(table), _ROWS_AT_ONCE):
                write_lines(stream, table[start : start + _ROWS_AT_ONCE], kind, separator)
            rows += len(table)
    return rows


def write_table(table: pa.Table, path: PathLike) -> None:
    """Write a table as Parquet, CSV, TSV, JSON Lines or `.xlsx`, by the ending of `path`."""
    write_tables([table], path)


def write_lines(stream: BinaryIO, table: pa.Table, kind: str, separator: str) -> None:
    if kind == "jsonl":
        fields = [
            pc.binary_join_element_wise(f"{json.dumps(name)}: ", _json_cells(table[name]), "")
            for name in table.column_names
        ]
        lines = pc.binary_join_element_wise(
            "{", pc.binary_join_element_wise(*fields, ", "), "}\n", ""
        )
    else:
        cells = [_text_cells(column, separator) for column in table.columns]
        lines = pc.binary_join_element_wise(
            pc.binary_join_element_wise(*cells, separator), "\n", ""
        )
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], combine_chunks(lines)), "")
    stream.write(text[0].as_buffer())


def _json_cells(column: pa.ChunkedArray) -> pa.Array:
    if not pa.types.is_string(column.type):
        return column.cast(pa.string()).fill_null("null")
    codes, values = dictionary_encode(column.fill_null(""))
    return strings([json.dumps(value) for value in values.to_pylist()]).take(codes)


def _text_cells(column: pa.ChunkedArray, separator: str) -> pa.Array:
    if not pa.types.is_string(column.type):
        return column.cast(pa.string()).fill_null("")
    codes, values = dictionary_encode(column.fill_null(""))
    values = pc.replace_substring_regex(values, UNSAFE, " ")
    values = pc.replace_substring_regex(values, f"^ *({FORMULA})", r"'\1")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(values, '"', '""'), '"', "")
    # Spreadsheets in much of the world split a CSV file at semicolons.
    special = '[",;]' if separator in ",;" else '"'
    return pc.if_else(pc.match_substring_regex(values, special), quoted, values).take(codes)
