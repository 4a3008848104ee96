"""A labels file that grows by one row for each answer, so that a kill loses none."""

import csv
import io
import os
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from hypertools.errors import DataError, UsageError
from hypertools.files import files
from hypertools.files.guard import guarding
from hypertools.files.paths import PathLike, is_remote
from hypertools.tables.labels import LABELS
from hypertools.tables.layout import Candidate
from hypertools.tables.writer import write_lines

_OWN_HEADER = ("url", "label", "title")
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


class AnswerFile:
    """Rows that are there already stay as they are, and new ones follow their header."""

    def __init__(self, path: PathLike) -> None:
        self.path = os.fspath(path)
        ending = os.path.splitext(self.path)[1].lower()
        if ending not in _SEPARATORS or is_remote(self.path):
            raise UsageError(
                f"{path}: answers are added row by row, so -o needs a local .csv or .tsv file"
            )
        with guarding(apart=True):
            files.check_writable(self.path)
        self._separator, self._width = _SEPARATORS[ending], len(_OWN_HEADER)
        self._columns = {name: number for number, name in enumerate(_OWN_HEADER)}
        self._lead = self._separator.join(_OWN_HEADER) + "\n"  # what must precede the next row
        self._before: list[tuple[int, str]] = []
        self.has_content = os.path.exists(self.path) and os.path.getsize(self.path) > 0
        if self.has_content:
            self._follow_header()

    def _follow_header(self) -> None:
        with suppress(UnicodeDecodeError, csv.Error):
            text = Path(self.path).read_text("utf-8-sig")
            self._lead = "" if text.endswith("\n") else "\n"
            for self._separator in ",;\t":
                header = next(csv.reader([text.partition("\n")[0]], delimiter=self._separator))
                if columns := LABELS.find(Candidate(header, list), self.path, by_content=False):
                    self._width, self._columns = len(header), columns
                    if "title" in header:
                        self._columns["title"] = header.index("title")
                    return
        raise DataError(
            f"{self.path}: can be added to only in UTF-8, with url and label in its first row;"
            " give it with --labels, and choose another -o"
        )

    def add(self, **cells: str) -> None:
        row = [""] * self._width
        for name in cells.keys() & self._columns.keys():
            row[self._columns[name]] = cells[name]
        line = io.BytesIO()
        write_lines(
            line, pa.table({str(n): [cell] for n, cell in enumerate(row)}), "csv", self._separator
        )
        files.make_parent(self.path)
        with open(self.path, "ab") as file:
            self._before.append((file.tell(), self._lead))
            file.write(self._lead.encode() + line.getvalue())
            file.flush()
            os.fsync(file.fileno())
        self._lead = ""

    def remove_last(self) -> None:
        """Of the rows that this object added."""
        size, self._lead = self._before.pop()
        if not size:  # a labels file always has its header
            size, self._lead = len(self._lead), ""
        os.truncate(self.path, size)
