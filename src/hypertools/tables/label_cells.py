"""Label cells that hold several choices, as Label Studio and pandas write them."""

import ast
import json
import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode
from hypertools.errors import DataError
from hypertools.tables.cells import cell_text

# `[draft]` is a class's name; these are not.
_STRUCTURED = r"""\{\s*["'}]|\[\s*["'{\[\]]|\[[\d,\s]+\]$"""


def one_row_per_choice(table: pa.Table, where: str) -> pa.Table:
    """The rows of labels, with a row for each choice of a JSON cell."""
    codes, cells = dictionary_encode(table["label"].fill_null(""))
    choices = [_choices_of(cell, where) for cell in cells.to_pylist()]
    lists = pa.array(choices, pa.list_(pa.string())).take(codes)
    rows = table.take(pc.list_parent_indices(lists))
    return rows.set_column(rows.column_names.index("label"), "label", lists.flatten())


def _choices_of(cell: str, where: str) -> list[str]:
    if not re.match(_STRUCTURED, cell):
        return [cell]
    try:
        # pandas writes a list as Python does.
        is_python = re.match(r"[\[{\s]*'", cell)
        return list(_choices(ast.literal_eval(cell) if is_python else json.loads(cell)))
    except (ValueError, TypeError, SyntaxError, RecursionError):
        raise DataError(
            f"{where}: the label {cell[:80]!r} is neither a class nor a list of choices;"
            " write the class's name there"
        ) from None


def _choices(value: object) -> Iterator[str]:
    match value:
        case {"choices": inner}:
            yield from _choices(inner)
        case {"taxonomy": [*paths]}:
            yield from ("/".join(_choices(path)) for path in paths)
        case [*items]:
            for item in items:
                yield from _choices(item)
        case str() | int() | float() | None:
            yield cell_text(value).strip()
        case _:
            raise ValueError(value)
