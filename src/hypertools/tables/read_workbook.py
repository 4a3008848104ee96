"""Reading the one table of a workbook: Excel's or OpenDocument's."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from operator import getitem
from typing import Any, TypeAlias
from xml.etree import ElementTree

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from hypertools.errors import DataError
from hypertools.tables.cells import cell_text, table_of_rows
from hypertools.tables.layout import (
    HEADER_WITHIN,
    SAMPLE_ROWS,
    Candidate,
    Layout,
    NoHeader,
    find_headers,
)

# The first and the last (row, column) of a merged cell.
_Merge: TypeAlias = tuple[tuple[int, int], tuple[int, int]]
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(data: bytes, name: str, layouts: Sequence[Layout]) -> pa.Table:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [_rows(book, sheet, data) for sheet in book.sheet_names]
    except (CalamineError, ElementTree.ParseError) as error:
        raise DataError(f"{name}: cannot be read as a spreadsheet ({error})") from None
    candidates = [
        [
            Candidate(row, partial(getitem, rows, slice(after, after + SAMPLE_ROWS)))
            for after, row in enumerate(rows[:HEADER_WITHIN], 1)
        ]
        for rows in sheets
    ]
    found = find_headers(candidates, name, layouts)
    if len(found) > 1:
        names = " and ".join(book.sheet_names[sheet] for sheet in found)
        raise DataError(f"{name}: the sheets {names} each hold such a table; keep one")
    if not found:
        raise NoHeader(", ".join(map(cell_text, next(chain(*sheets), []))))
    [(sheet, (header, columns))] = found.items()
    return table_of_rows(sheets[sheet][header + 1 :], columns)


def _rows(book: CalamineWorkbook, name: str, data: bytes) -> list[list[Any]]:
    """A merged cell is stored in its first row only, but stands in all of them."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        merges = list(_open_document_merges(data, name))
    rows = sheet.to_python()
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in merges:
        if 0 <= first - top < len(rows) and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _open_document_merges(data: bytes, name: str) -> Iterator[_Merge]:
    """Calamine reads the merges of Excel's formats only."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        content = archive.read("content.xml")
    if b"number-rows-spanned" not in content:
        return
    tables = ElementTree.fromstring(content).iter(f"{_TABLE}table")
    sheet = next(table for table in tables if table.get(f"{_TABLE}name") == name)
    number = 0
    for row in sheet.iter(f"{_TABLE}table-row"):
        column = 0
        for cell in row:
            if (span := _count(cell, "rows-spanned")) > 1:
                yield (number, column), (number + span - 1, column)
            column += _count(cell, "columns-repeated")
        number += _count(row, "rows-repeated")


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
