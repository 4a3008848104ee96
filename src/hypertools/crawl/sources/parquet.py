"""Parquet files that hold one page to a row."""

from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from hypertools.crawl import records
from hypertools.crawl.records import Kind, Record
from hypertools.crawl.sources.columns import Columns, Fields
from hypertools.crawl.sources.rows import read_row


def read_parquet(stream: BinaryIO, name: str, columns: Columns) -> Iterator[Record]:
    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        if not (shape := Fields(_empty_row(file.schema_arrow), columns)).is_page:
            yield records.skipped(name, str(shape.refusal()))
            return
        wanted = [*filter(columns.wants, file.schema_arrow.names)]
        batches = file.iter_batches(64, columns=wanted, use_threads=False)
        rows = (row for batch in batches for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield from read_row(Fields(row, columns), f"{name}: row {number}")
    except (pa.ArrowException, OSError):
        yield Record(name, Kind.DAMAGE, "the Parquet file is cut short or corrupt")


def _empty_row(fields: Iterable[pa.Field]) -> dict[str, Any]:
    return {f.name: _empty_row(f.type) if pa.types.is_struct(f.type) else None for f in fields}
