"""Lines of text, made from columns in bulk."""

from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.numeric import Array
from hypertools.files import files
from hypertools.files.paths import PathLike


def write_lines(output: PathLike, pieces: Iterable[str]) -> None:
    with files.writing(output) as stream:
        for piece in pieces:
            stream.write(piece.encode())


def joined_lines(before: str, columns: Sequence[pa.Array | str], between: str, after: str) -> str:
    cells = pc.binary_join_element_wise(*columns, between)
    return "".join(pc.binary_join_element_wise(before, cells, f"{after}\n", "").to_pylist())


def as_text(values: Array) -> pa.Array:
    return pa.array(values).cast(pa.string())
