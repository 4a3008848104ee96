"""What tells a file that a run wrote from any other: its size, and a digest of its content.

A Parquet part also has its digest in its footer. A reader compares that with the manifest, which
costs nothing however large the part is and however few of its columns are wanted.
"""

import io
from collections.abc import Sequence
from typing import Any, BinaryIO, TypedDict

import pyarrow as pa
import pyarrow.parquet as pq
from xxhash import xxh3_64

from hypertools.files import files

_KEY = b"hypertools.digest"
_BLOCK_BYTES = 1 << 20


class Seal(TypedDict):
    """`digest` is `LENGTH:HASH`, of that many bytes from the start: of a part, up to its footer."""

    bytes: int
    digest: str


class _Digesting(io.RawIOBase):
    def __init__(self, stream: BinaryIO | None = None) -> None:
        self._stream, self._hash, self.length = stream, xxh3_64(), 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self._stream:
            self._stream.write(data)
        self._hash.update(data)
        self.length += len(data)
        return len(data)

    @property
    def digest(self) -> str:
        return f"{self.length}:{self._hash.hexdigest()}"


def write_part(path: str, table: pa.Table, repetitive: Sequence[str] = ()) -> None:
    """Write a part of a table. `repetitive` names the columns that gain from a dictionary."""
    table = table.replace_schema_metadata()
    # Lists of word numbers hardly shrink, and are most of an index.
    codecs = {field.name: "lz4" for field in table.schema if not pa.types.is_nested(field.type)}
    options = {"compression": codecs, "use_dictionary": repetitive, "write_statistics": False}
    with (
        files.writing_own(path) as stream,
        pq.ParquetWriter(body := _Digesting(stream), table.schema, **options) as writer,
    ):
        writer.write_table(table)
        writer.add_key_value_metadata({_KEY: body.digest})


def stated_digest(part: pq.ParquetFile) -> str:
    return str((part.metadata.metadata or {}).get(_KEY, b"").decode(errors="replace"))


def seal_of(path: str, size: int) -> Seal:
    """The seal of a file, taking a part's word for its digest."""
    if path.endswith(".parquet"):
        return Seal(bytes=size, digest=stated_digest(files.open_parquet(path)))
    return Seal(bytes=size, digest=_digest(path, size))


def is_intact(path: str, seal: Seal) -> bool:
    """Whether the content has the digest. This reads all of it."""
    return _digest(path, int(seal["digest"].partition(":")[0] or 0)) == seal["digest"]


def _digest(path: str, length: int) -> str:
    read = _Digesting()
    with files.open_input(path) as stream:
        while block := stream.read(min(_BLOCK_BYTES, length - read.length)):
            read.write(block)
    return read.digest
