"""Which columns a kind of table has, and finding them in a file's header."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from hypertools.errors import DataError

Row: TypeAlias = Sequence[object]
Columns: TypeAlias = dict[str, int]

HEADER_WITHIN = 100
SAMPLE_ROWS = 200
_WITH_HOST = re.compile(r"\s*([a-z*]+://|[\w*-]+(\.[\w*-]+)*\.[^\W\d][\w-]+(:\d+)?/)", re.I)
_PATH = re.compile(r"\s*\*?/")


class NoHeader(Exception):
    """Carries the first row, to show what was there."""


class Candidate(NamedTuple):
    """A row that may be the header, and a way to get some of the rows below it."""

    cells: Row
    below: Callable[[], Sequence[Row]]


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of file, each with the headers that it may go by.

    The first header is the proper one, and wins over the others.
    """

    kind: str
    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)
    hints: Sequence[str] = ()  # optional too, and of several with one header the first is taken

    def find(self, header: Candidate, where: str, *, by_content: bool) -> Columns | None:
        """The position of each column, or None if this row is not the header.

        With `by_content`, a URL column that no header names is the one that holds URLs.
        """
        cells = [re.sub(r"[\W_]+", " ", str(cell)).strip().casefold() for cell in header.cells]
        found = {}
        for column, names in {**self.required, **self.optional}.items():
            proper = [n for n, cell in enumerate(cells) if cell == names[0]]
            found[column] = proper or [n for n, cell in enumerate(cells) if cell in names]
        found |= {hint: [cells.index(hint)] for hint in self.hints if hint in cells}
        missing = [column for column in self.required if not found[column]]
        if by_content and missing == ["url"] and not any(map(_is_address, header.cells)):
            taken = {n for column in self.required for n in found[column]}
            free = [n for n in range(len(cells)) if n not in taken]
            found["url"] = _holding_urls(free, header.below())
        elif not missing and len(named := found.get("url", [])) > 1:
            found["url"] = _holding_urls(named, header.below()) or named
        if not all(found[column] for column in self.required):
            return None
        for column, places in found.items():
            if len(places) > 1:
                twins = " and ".join(repr(header.cells[n]) for n in places)
                raise DataError(
                    f"{where}: {twins} could each be the {column} column;"
                    f" give only the right one the header {column}"
                )
        return {column: places[0] for column, places in found.items() if places}


def find_headers(
    sheets: Sequence[Sequence[Candidate]], where: str, layouts: Sequence[Layout]
) -> dict[int, tuple[int, Columns]]:
    """For each sheet that has a header, which candidate that is, and its columns."""
    for by_content in (False, True):
        found = {}
        for sheet, candidates in enumerate(sheets):
            fitting = (
                (number, columns)
                for number, candidate in enumerate(candidates)
                for layout in layouts
                if (columns := layout.find(candidate, where, by_content=by_content))
            )
            if first := next(fitting, None):
                found[sheet] = first
        if found:
            break
    return found


def find_columns(header: Candidate, where: str, layouts: Sequence[Layout]) -> Columns:
    """For a format that declares its header."""
    if not (found := find_headers([[header]], where, layouts)):
        raise NoHeader(", ".join(map(str, header.cells)))
    return found[0][1]


def _is_address(cell: object) -> bool:
    return bool(_WITH_HOST.match(str(cell)) or _PATH.match(str(cell)))


def _holding_urls(places: Iterable[int], rows: Sequence[Row]) -> list[int]:
    """The columns that mostly hold URLs or, if there is none, paths."""
    filled = {
        n: [str(row[n]) for row in rows if n < len(row) and row[n] not in (None, "")]
        for n in places
    }

    def mostly(test: Callable[[str], object]) -> list[int]:
        return [n for n, cells in filled.items() if 2 * len([*filter(test, cells)]) > len(cells)]

    return mostly(_WITH_HOST.match) or mostly(_is_address)
