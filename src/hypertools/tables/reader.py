"""Reading a table as people save it: CSV, TSV, Parquet, JSON or a spreadsheet."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import BinaryIO, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from w3lib.encoding import html_to_unicode

from hypertools.arrays.arrow import dictionary_encode, strings
from hypertools.errors import DataError
from hypertools.files import files
from hypertools.files.paths import STANDARD, PathLike
from hypertools.tables.cells import cell_text
from hypertools.tables.layout import SAMPLE_ROWS, Candidate, Layout, NoHeader, Row, find_columns
from hypertools.tables.read_delimited import read_delimited
from hypertools.tables.read_json import read_json_array, read_json_lines

TableSource: TypeAlias = PathLike | pa.Table

_BLOCK_BYTES = 16 << 20
_ROWS_AT_ONCE = 1 << 17
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_COMPRESSED = (b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")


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
            header = Candidate(source.column_names, lambda: _rows(source[:SAMPLE_ROWS]))
            columns = find_columns(header, name, layouts)
            yield _clean(_flat(source.select([*columns.values()]).rename_columns([*columns])))
        else:
            with files.reading(source, layouts[0].kind) as stream:
                yield from map(_clean, _read_stream(stream, name, layouts))
    except NoHeader as missing:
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
        from hypertools.tables.read_workbook import read_workbook

        return iter([read_workbook(head + stream.read(), name, layouts)])
    return _read_text(_blocks(head, stream), name, layouts)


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


def _read_parquet(stream: BinaryIO, name: str, layouts: Sequence[Layout]) -> Iterator[pa.Table]:
    try:
        file = pq.ParquetFile(stream, pre_buffer=False)
        names = file.schema_arrow.names
        columns = find_columns(Candidate(names, partial(_first_rows, file)), name, layouts)
        wanted = [names[n] for n in columns.values()]
        for batch in file.iter_batches(_ROWS_AT_ONCE, columns=wanted, use_threads=False):
            yield _flat(pa.Table.from_batches([batch]).select(wanted).rename_columns([*columns]))
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{name}: cannot be read as Parquet ({error})") from None


def _first_rows(file: pq.ParquetFile) -> list[Row]:
    return next(map(_rows, file.iter_batches(SAMPLE_ROWS, use_threads=False)), [])


def _rows(table: pa.Table | pa.RecordBatch) -> list[Row]:
    return list(zip(*(column.to_pylist() for column in table.columns)))


def _flat(table: pa.Table) -> pa.Table:
    """A cell that lists several values, such as labels, counts as a row for each."""
    for position, name in enumerate(table.column_names):
        if isinstance(table[name].type, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
            lists = table[name].combine_chunks()
            table = table.take(pc.list_parent_indices(lists))
            table = table.set_column(position, name, lists.flatten())
        if pa.types.is_nested(table[name].type):
            cells = strings([*map(cell_text, table[name].to_pylist())])
            table = table.set_column(position, name, cells)
    return table


def _blocks(head: bytes, stream: BinaryIO) -> Iterator[str]:
    """The text in large blocks, each ending at the end of a row."""
    while head:
        head += stream.readline(_BLOCK_BYTES)
        quotes, rest = head.count(b'"'), bytearray()
        while quotes % 2 and len(rest) < _BLOCK_BYTES and (line := stream.readline(_BLOCK_BYTES)):
            quotes += line.count(b'"')
            rest += line
        yield html_to_unicode(None, head + rest)[1]
        head = stream.read(_BLOCK_BYTES)


def _read_text(blocks: Iterator[str], name: str, layouts: Sequence[Layout]) -> Iterator[pa.Table]:
    first = next(blocks, "")
    if re.match(r"\s*\{", first):
        return read_json_lines(chain([first], blocks), name, layouts)
    if re.match(r"\s*\[\s*\{", first):
        return read_json_array("".join([first, *blocks]), name, layouts)
    return read_delimited(first, blocks, name, layouts)
