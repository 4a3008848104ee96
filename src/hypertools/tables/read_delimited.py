"""Reading CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, product

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pacsv

from hypertools.errors import DataError
from hypertools.tables.cells import table_of_rows
from hypertools.tables.layout import (
    HEADER_WITHIN,
    SAMPLE_ROWS,
    Candidate,
    Columns,
    Layout,
    NoHeader,
    find_headers,
)
from hypertools.tables.writer import FORMULA

_SEPARATORS = ",\t;|"
_HEADER_CHARACTERS = 1 << 16
# A cell of TSV: quoted text or else bare text, and what ends it.
_TSV_CELL = r'(?: *"((?:[^"{}]++|"")*+)" *|([^\t\r\n]*))(\t|\r\n?|\n|\Z)'
_WITHIN_TABS = re.compile(_TSV_CELL.format(r"\t"))
_ACROSS_TABS = re.compile(_TSV_CELL.format(""))


def read_delimited(
    first: str, blocks: Iterator[str], name: str, layouts: Sequence[Layout]
) -> Iterator[pa.Table]:
    """`first` and each of the further `blocks` end at the end of a row."""
    lines = islice(re.finditer(r"[^\r\n]+", first), HEADER_WITHIN)
    tried = list(product(lines, _SEPARATORS))
    candidates = [
        Candidate(_header(line[0], separator), partial(_sample, first, line.end(), separator))
        for line, separator in tried
    ]
    if not (found := find_headers([candidates], name, layouts)):
        raise NoHeader(first.strip().partition("\n")[0])
    number, columns = found[0]
    (line, separator), width = tried[number], len(candidates[number].cells)
    for block in chain([first[line.end() :]], blocks):
        yield _unguarded(_parse_block(block, separator, width, columns, name))


def _header(line: str, separator: str) -> list[str]:
    text = line[:_HEADER_CHARACTERS].replace("\0", "")
    return next(csv.reader([text], delimiter=separator), [])


def _sample(text: str, start: int, separator: str) -> list[list[str]]:
    return list(islice(_csv_rows(text[start:], separator, strict=False), SAMPLE_ROWS))


def _unguarded(table: pa.Table) -> pa.Table:
    """Without the apostrophes that kept a spreadsheet from taking text for a formula."""
    for position, column in enumerate(table.columns):
        if pc.any(pc.starts_with(column, "'")).as_py():
            plain = pc.replace_substring_regex(column, f"^'({FORMULA})", r"\1")
            table = table.set_column(position, table.column_names[position], plain)
    return table


def _parse_block(text: str, separator: str, width: int, columns: Columns, name: str) -> pa.Table:
    names = [str(n) for n in range(width)]
    # Arrow is fast, but needs rows of one width and passes over a quote that is never closed.
    if '"' not in text:
        try:
            table = pacsv.read_csv(
                pa.BufferReader(text.encode()),
                pacsv.ReadOptions(column_names=names, use_threads=False),
                pacsv.ParseOptions(delimiter=separator),
                pacsv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
            return table.select(list(columns.values())).rename_columns(list(columns))
        except pa.ArrowInvalid:
            pass
    rows: list[list[str]] = []
    try:
        for row in _tsv_rows(text, width) if separator == "\t" else _csv_rows(text, separator):
            if any(map(str.strip, row[width:])):
                raise DataError(
                    f"{name}: the row {separator.join(row)[:120]!r} has more cells than the header;"
                    f" put quotes around a cell that holds {separator!r}"
                )
            rows.append(row)
    except csv.Error as error:
        place = repr(separator.join(rows[-1])[:120]) if rows and rows[-1] else "the header"
        raise DataError(
            f"{name}: a quote is misplaced in the row after {place} ({error})"
        ) from None
    return table_of_rows(rows, columns)


def _csv_rows(text: str, separator: str, *, strict: bool = True) -> Iterator[list[str]]:
    # The module has one limit for the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # Spaces after a closing quote are as stray as any others.
    stream = io.StringIO(re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', text), newline="")
    return csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=strict)


def _tsv_rows(text: str, width: int) -> Iterator[list[str]]:
    """Some writers of TSV quote cells and some never do, so only a whole cell counts as quoted.

    Quotes reach across a tab only if the row would otherwise have the wrong width.
    """
    start = 0
    while start < len(text):
        cells, stop = _tsv_row(text, start, _WITHIN_TABS)
        if len(cells) != width:
            joined, joined_stop = _tsv_row(text, start, _ACROSS_TABS)
            if len(cells) > width or len(joined) == width:
                cells, stop = joined, joined_stop
        yield cells
        start = stop


def _tsv_row(text: str, start: int, cell: re.Pattern[str]) -> tuple[list[str], int]:
    cells = []
    for found in cell.finditer(text, start):
        quoted, bare, end = found.groups()
        cells.append(bare if quoted is None else quoted.replace('""', '"'))
        if end != "\t":
            break
    return cells, found.end()
