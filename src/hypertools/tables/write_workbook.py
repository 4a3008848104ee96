"""Writing a table as an Excel workbook of one sheet, a row at a time."""

import io
import logging
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile

import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook

from hypertools.files import files
from hypertools.messages import counted

_CELL_UNITS = 32_767  # of UTF-16
_CUT = " [cut]"
_WIDEST = 60
_FILTER_BUTTON = 4
_ROWS_AT_ONCE = 1 << 10
# A workbook records when it was made, yet the same table is to give the same bytes.
_CREATED = datetime(2000, 1, 1)

log = logging.getLogger(__name__)


def is_as_written(path: str) -> bool:
    """A program that saves a workbook puts its own time in the place of ours."""
    with files.reading(path, "a workbook") as stream, suppress(BadZipFile, KeyError):
        properties = ZipFile(io.BytesIO(stream.read())).read("docProps/core.xml").decode()
        return f">{_CREATED.isoformat()}Z</dcterms:modified>" in properties
    return False


def write_workbook(
    tables: Iterable[pa.Table], schema: pa.Schema, stream: BinaryIO, name: str
) -> int:
    """Returns the number of rows written."""
    with (
        tempfile.TemporaryDirectory(prefix="hypertools-") as scratch,
        Workbook(stream, _options(scratch)) as book,
    ):
        book.set_properties({"created": _CREATED})
        sheet = _Sheet(book, schema)
        for table in tables:
            for batch in table.to_batches(_ROWS_AT_ONCE):
                sheet.append(batch)
        sheet.finish()
    if sheet.cut:
        log.warning(
            "%s: cut %s to Excel's limit of %s characters, the first in row %s;"
            " .csv, .jsonl and .parquet keep all the text",
            *(name, counted(len(sheet.cut), "cell"), f"{_CELL_UNITS:,}", sheet.cut[0] + 1),
        )
    return sheet.rows


def _options(scratch: str) -> dict[str, object]:
    return {
        "constant_memory": True,
        "tmpdir": scratch,
        "nan_inf_to_errors": True,
        "use_zip64": True,
    }


class _Sheet:
    """Each cell is written by its column's type, so no text is taken for a formula or a number."""

    def __init__(self, book: Workbook, schema: pa.Schema) -> None:
        self.rows = 0
        self.cut: list[int] = []  # the row of each cell that was too long
        self._sheet = book.add_worksheet()
        self._widths = [len(name) + _FILTER_BUTTON for name in schema.names]
        self._writers = [self._writer(kind) for kind in schema.types]
        bold = book.add_format({"bold": True})
        for column, name in enumerate(schema.names):
            self._sheet.write_string(0, column, name, bold)

    def append(self, batch: pa.RecordBatch) -> None:
        for column, values in enumerate(batch.columns):
            longest = pc.max(pc.utf8_length(values.cast(pa.string()))).as_py() or 0
            self._widths[column] = max(self._widths[column], min(longest + 1, _WIDEST))
        for row in zip(*(values.to_pylist() for values in batch.columns)):
            self.rows += 1
            for column, value in enumerate(row):
                if value is not None and value != "":
                    self._writers[column](self.rows, column, value)

    def finish(self) -> None:
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, self.rows, len(self._widths) - 1)
        for column, width in enumerate(self._widths):
            self._sheet.set_column(column, column, width)

    def _writer(self, kind: pa.DataType) -> Callable[[int, int, Any], object]:
        if pa.types.is_boolean(kind):
            return partial(self._sheet.write_boolean)
        if pa.types.is_integer(kind) or pa.types.is_floating(kind):
            return partial(self._sheet.write_number)
        return self._write_text

    def _write_text(self, row: int, column: int, value: object) -> None:
        text = str(value)
        if len(units := text.encode("utf-16-le")) > 2 * _CELL_UNITS:
            kept = units[: 2 * (_CELL_UNITS - len(_CUT))]
            text = kept.decode("utf-16-le", "ignore") + _CUT
            self.cut.append(row)
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would copy such text into the file as its own markup.
            self._sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(row, column, text)
