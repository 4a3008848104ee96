"""Checks on a folder whose manifest lists no files: its tables must at least fit together."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

Opener = Callable[[str], pq.ParquetFile]
# Longer words are listed in `words/`, but nothing refers to them.
_LONGEST_WORD_BYTES = 128


def fits(manifest: dict[str, Any], table: str, part: int, beside: Opener) -> bool:
    """Whether a part agrees with the manifest. `beside` opens that part of any table."""
    own, parts = beside(table), manifest["parts"]
    if table == "pages":
        return bool(own.metadata.num_rows == parts[part])
    if table == "sites":
        pages = _columns(own, ["pages"])[0]
        return (len(pages), pc.sum(pages).as_py()) == (manifest["sites"], sum(parts))
    if table == "links":
        return _links_fit(manifest, part, beside)
    return table != "words" or _words_fit(beside)


def _columns(part: pq.ParquetFile, names: list[str]) -> list[pa.ChunkedArray]:
    return list(part.read(names, use_threads=False).columns)


def _count_needed(columns: list[pa.ChunkedArray]) -> int:
    """How many rows a table must have, if these are numbers of its rows."""
    highest = (pc.max(column).as_py() for column in columns)
    return 1 + max((int(number) for number in highest if number is not None), default=-1)


def _links_fit(manifest: dict[str, Any], part: int, beside: Opener) -> bool:
    parts, links = manifest["parts"], beside("links")
    first = sum(parts[:part])
    source, target = _columns(links, ["source_page", "target_page"])
    if len(source) and not first <= pc.min(source).as_py() < first + parts[part]:
        return False
    if _count_needed([source]) > first + parts[part] or _count_needed([target]) > sum(parts):
        return False
    if manifest["hypertools"] != "index":
        return True
    snippets = _count_needed(_columns(links, ["anchor", "context"]))
    return bool(snippets == beside("snippets").metadata.num_rows)


def _words_fit(beside: Opener) -> bool:
    """Every word number is in range, and the last words are in use."""
    pages = beside("pages")
    views = [name for name in pages.schema_arrow.names if name.endswith("_words")]
    lists = [*_columns(pages, views), *_columns(beside("snippets"), ["words"])]
    needed = _count_needed([pc.list_flatten(column) for column in lists])
    [words] = _columns(beside("words"), ["word"])
    shortest_unused = pc.min(pc.binary_length(words[needed:])).as_py()
    return (
        needed <= len(words) and (shortest_unused or _LONGEST_WORD_BYTES + 1) > _LONGEST_WORD_BYTES
    )
