"""Reading a table as people save it: CSV, TSV, Parquet, JSON Lines or a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, product
from typing import Any, BinaryIO, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as pacsv
import pyarrow.parquet as pq
from w3lib.encoding import html_to_unicode

from hypertools.arrays.arrow import dictionary_encode, strings
from hypertools.errors import DataError
from hypertools.files import files
from hypertools.files.paths import STANDARD, PathLike
from hypertools.tables.writer import FORMULA

TableSource: TypeAlias = PathLike | pa.Table

_BLOCK_BYTES = 16 << 20
_ROWS_AT_ONCE = 1 << 17
_HEADER_WITHIN = 100
_SEPARATORS = ",\t;|"
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of file, each with the headers that it may go by.

    The first header is the proper one, and wins over the others.
    """

    kind: str
    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def find(self, header: Sequence[object], where: str) -> dict[str, int] | None:
        """The position of each column, or None if this row is not the header."""
        cells = [re.sub(r"[\W_]+", " ", str(cell)).strip().casefold() for cell in header]
        found = {}
        for column, names in {**self.required, **self.optional}.items():
            proper = [n for n, cell in enumerate(cells) if cell == names[0]]
            found[column] = proper or [n for n, cell in enumerate(cells) if cell in names]
        if not all(found[column] for column in self.required):
            return None
        for column, places in found.items():
            if len(places) > 1:
                twins = " and ".join(repr(header[n]) for n in places)
                raise DataError(f"{where}: {twins} could each be the {column} column; keep one")
        return {column: places[0] for column, places in found.items() if places}


class _NoHeader(Exception):
    """Carries the first row, to show what was there."""


def read_table(source: TableSource, *layouts: Layout) -> pa.Table:
    """All of `read_sheet` as one table."""
    empty = pa.table(dict.fromkeys(layouts[0].required, strings([])))
    return pa.concat_tables(list(read_sheet(source, *layouts)) or [empty])


def source_name(source: TableSource) -> str:
    if isinstance(source, pa.Table):
        return "the table"
    return "standard input" if source == STANDARD else str(source)


def read_sheet(source: TableSource, *layouts: Layout) -> Iterator[pa.Table]:
    """The first layout that the file fits, in batches. Cells are trimmed; empty rows are dropped.

    Columns are text, except that Parquet's numbers and truth values stay as they are.
    """
    name = source_name(source)
    try:
        if isinstance(source, pa.Table):
            yield _clean(_select(source, name, layouts))
        else:
            with files.reading(source, layouts[0].kind) as stream:
                yield from map(_clean, _read_stream(stream, name, layouts))
    except _NoHeader as missing:
        first = str(missing)[:80]
        found = f"it starts with {first!r}" if first.strip() else "it is empty"
        raise DataError(
            f"{name}: is not {layouts[0].kind}, which needs a header row with the columns"
            f" {', '.join(layouts[0].required)}; {found}"
        ) from None


def _read_stream(stream: BinaryIO, name: str, layouts: Sequence[Layout]) -> Iterator[pa.Table]:
    head = stream.read(_BLOCK_BYTES)
    if head.startswith(_COMPRESSED):
        raise DataError(f"{name}: is compressed; unpack it, since {layouts[0].kind} is needed")
    if head.startswith(b"PAR1"):
        whole = stream if stream.seekable() else io.BytesIO(head + stream.read())
        return _read_parquet(whole, name, layouts)
    if head.startswith(_SPREADSHEETS):
        return _read_spreadsheet(head + stream.read(), name, layouts)
    return _read_text(_blocks(head, stream), name, layouts)


def _columns(
    header: Sequence[object], name: str, layouts: Sequence[Layout]
) -> dict[str, int] | None:
    return next(filter(None, (layout.find(header, name) for layout in layouts)), None)


def _clean(table: pa.Table) -> pa.Table:
    filled = pa.repeat(False, len(table))
    for position, name in enumerate(table.column_names):
        column = table[name]
        if pa.types.is_floating(column.type) or pa.types.is_boolean(column.type):
            filled = pc.or_(filled, column.is_valid())
            continue
        codes, values = dictionary_encode(column.cast(pa.string()).fill_null(""))
        values = pc.utf8_trim(pc.utf8_trim_whitespace(values), "\ufeff\u200b")
        table = table.set_column(position, name, values.take(codes))
        filled = pc.or_(filled, pc.not_equal(values, "").take(codes))
    return table.filter(filled)


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():  # a spreadsheet has no other numbers
        value = int(value)
    return "" if value is None else str(value)


def _of_rows(rows: Sequence[Sequence[object]], columns: Mapping[str, int]) -> pa.Table:
    return pa.table(
        {
            name: strings([_cell(row[n]) if n < len(row) else "" for row in rows])
            for name, n in columns.items()
        }
    )


def _read_parquet(stream: BinaryIO, name: str, layouts: Sequence[Layout]) -> Iterator[pa.Table]:
    try:
        file = pq.ParquetFile(stream, pre_buffer=False)
        names = file.schema_arrow.names
        wanted = [names[n] for n in _require(names, name, layouts).values()]
        for batch in file.iter_batches(_ROWS_AT_ONCE, columns=wanted, use_threads=False):
            yield _select(pa.Table.from_batches([batch]), name, layouts)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{name}: cannot be read as Parquet ({error})") from None


def _require(names: Sequence[str], name: str, layouts: Sequence[Layout]) -> dict[str, int]:
    if not (columns := _columns(names, name, layouts)):
        raise _NoHeader(", ".join(names))
    return columns


def _select(table: pa.Table, where: str, layouts: Sequence[Layout]) -> pa.Table:
    """A cell that lists several values, such as labels, counts as a row for each."""
    columns = _require(table.column_names, where, layouts)
    table = table.select(list(columns.values())).rename_columns(list(columns))
    for position, name in enumerate(table.column_names):
        if pa.types.is_nested(table[name].type):
            lists = table[name].combine_chunks()
            table = table.take(pc.list_parent_indices(lists)).set_column(
                position, name, lists.flatten()
            )
    return table


def _read_spreadsheet(data: bytes, name: str, layouts: Sequence[Layout]) -> Iterator[pa.Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            sheet: book.get_sheet_by_name(sheet, load_merged_cells=False).to_python()
            for sheet in book.sheet_names
        }
    except CalamineError as error:
        raise DataError(f"{name}: cannot be read as a spreadsheet ({error})") from None
    found = {}
    for sheet, rows in sheets.items():
        for number, row in enumerate(rows[:_HEADER_WITHIN]):
            if columns := _columns(row, name, layouts):
                found[sheet] = _of_rows(rows[number + 1 :], columns)
                break
    if len(found) > 1:
        raise DataError(
            f"{name}: the sheets {' and '.join(found)} each hold such a table; keep one"
        )
    if not found:
        raise _NoHeader(", ".join(map(_cell, next(chain(*sheets.values()), []))))
    yield from found.values()


def _blocks(head: bytes, stream: BinaryIO) -> Iterator[str]:
    """The text in large blocks, each ending at the end of a row."""
    while head:
        head += stream.readline(_BLOCK_BYTES)
        quotes = head.count(b'"')
        rest: list[bytes] = []
        while quotes % 2 and len(rest) < 1000 and (line := stream.readline(_BLOCK_BYTES)):
            quotes += line.count(b'"')
            rest.append(line)
        yield html_to_unicode(None, b"".join([head, *rest]))[1]
        head = stream.read(_BLOCK_BYTES)


def _read_text(blocks: Iterator[str], name: str, layouts: Sequence[Layout]) -> Iterator[pa.Table]:
    first = next(blocks, "")
    if re.match(r"\s*\{", first):
        yield from _read_json_lines(chain([first], blocks), name, layouts)
        return
    for line in islice(re.finditer(r"[^\r\n]+", first), _HEADER_WITHIN):
        for separator in _SEPARATORS:
            header = next(csv.reader([line[0][:65536].replace("\0", "")], delimiter=separator), [])
            if columns := _columns(header, name, layouts):
                for block in chain([first[line.end() :]], blocks):
                    yield _unguarded(_parse_block(block, separator, len(header), columns, name))
                return
    raise _NoHeader(first.strip().partition("\n")[0])


def _unguarded(table: pa.Table) -> pa.Table:
    """Without the apostrophes that kept a spreadsheet from taking text for a formula."""
    for position, column in enumerate(table.columns):
        if pc.any(pc.starts_with(column, "'")).as_py():
            plain = pc.replace_substring_regex(column, f"^'({FORMULA})", r"\1")
            table = table.set_column(position, table.column_names[position], plain)
    return table


def _parse_block(
    text: str, separator: str, width: int, columns: Mapping[str, int], name: str
) -> pa.Table:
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
    # Spaces after a closing quote are as stray as any others.
    text = re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', text)
    rows: list[list[str]] = []
    try:
        stream = io.StringIO(text, newline="")
        for row in csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True):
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
    return _of_rows(rows, columns)


def _read_json_lines(
    blocks: Iterable[str], name: str, layouts: Sequence[Layout]
) -> Iterator[pa.Table]:
    number = 0
    keys: list[str] = []
    for block in blocks:
        rows: list[dict[str, Any]] = []
        for line in block.removesuffix("\n").split("\n"):
            number += 1
            try:
                rows.extend(
                    [{k.casefold(): v for k, v in json.loads(line).items()}] if line.strip() else []
                )
            except (ValueError, AttributeError, RecursionError):
                raise DataError(f"{name}: line {number} is not one JSON object") from None
        keys = keys or list(dict.fromkeys(chain.from_iterable(rows)))
        columns = _require(keys, name, layouts)
        cells: list[Sequence[object]] = []
        for row in rows:
            values = [row.get(keys[n]) for n in columns.values()]
            cells.extend(product(*(v if isinstance(v, list) else [v] for v in values)))
        yield _of_rows(cells, {column: n for n, column in enumerate(columns)})
