"""The scratch files through which the passes of `ingest` talk, and their columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from hypertools.files import files
from hypertools.store.folders import Build
from hypertools.store.schemas import BLOCK_COLUMNS, ELEMENT_COLUMNS, METADATA, STYLE_COLUMNS

# Content is stored in Arrow record batches of this many pages, which can be read singly.
ROWS_PER_BLOCK = 64
_TEXT = pa.string()
_KEY = pa.uint64()  # a 64-bit hash, or 0 for none


@dataclass(frozen=True)
class ScratchFile:
    """A kind of scratch file. Where there are many, `owner` names the batch or part."""

    ending: str
    schema: pa.Schema
    rows_per_block: int | None = None

    def write(self, build: Build, columns: pa.Table | Mapping[str, Any], owner: str = "") -> None:
        table = pa.table({name: columns[name] for name in self.schema.names}, self.schema)
        files.write_scratch(self._path(build, owner), table, self.rows_per_block)

    def read(self, build: Build, owner: str = "") -> pa.Table:
        return files.read_scratch(self._path(build, owner))

    def open(self, build: Build, owner: str = "") -> pa.ipc.RecordBatchFileReader:
        return files.open_scratch(self._path(build, owner))

    def _path(self, build: Build, owner: str) -> str:
        return f"{build.scratch}/{owner or 'all'}.{self.ending}"


def piped_source(build: Build, source: int) -> str:
    """The path at which a source that came through a pipe is saved."""
    return f"{build.scratch}/piped-{source}"


_LINK = pa.struct(
    {
        "href": _TEXT,  # without any fragment but a route
        "anchor": _TEXT,
        "context_start": pa.int32(),  # byte offsets into the page's text
        "context_stop": pa.int32(),
        "region": pa.int8(),
        "list": pa.int32(),
        "block": pa.int32(),
    }
)

# From pass 1 to pass 3, for each batch: a row for each parsed page, as `content_table` gives it.
CONTENT = ScratchFile(
    "content",
    pa.schema(
        {
            "title": _TEXT,
            "headings": _TEXT,
            "text": _TEXT,
            "base": _TEXT,
            "language": _TEXT,
            "metadata": METADATA,
            "links": pa.list_(_LINK),
            "styles": pa.list_(pa.struct(STYLE_COLUMNS)),  # the page's distinct ones
            "elements": pa.list_(pa.struct({"style": pa.int32(), **ELEMENT_COLUMNS})),
            "blocks": pa.list_(
                pa.struct({**BLOCK_COLUMNS, "path": pa.uint32(), "in_article": pa.bool_()})
            ),
        }
    ),
    ROWS_PER_BLOCK,
)

# From pass 1 to pass 2, for each batch: a row for each record that may be a page or lead to one.
# A column without a comment is the field of `Record` with that name.
ENTRIES = ScratchFile(
    "entries",
    pa.schema(
        {
            "origin": _TEXT,
            "kind": pa.int32(),
            "url": _TEXT,  # normalised; empty for a file, which has a `path`
            "path": _TEXT,
            "site": _TEXT,
            "label": _TEXT,
            "log": _TEXT,
            "refresh": _TEXT,  # where the page leads at once or after a delay, as written
            "canonical": _TEXT,  # as written, unless it is the page's own URL
            "base": _TEXT,  # as written, if either of those needs it
            "encoding": _TEXT,  # of its links' queries, if it is not UTF-8 and that matters
            "flaw": pa.uint8(),
            "symptoms": pa.uint8(),  # as `examine` finds them
            "text_digest": _KEY,  # of its title and text
            "text_bytes": pa.int32(),
            "key": _KEY,  # of `url`
            "target_key": _KEY,  # of the URL that a redirect leads to
            "original_key": _KEY,  # of the URL whose content a copy has
            "digest": _KEY,
            "identifier": _KEY,
            "concurrent": _KEY,
            "row": pa.int32(),  # in the batch's content, or -1
            "size": pa.int32(),  # about how many bytes that row takes
            "date": pa.int64(),  # the date's digits, padded to 18
        }
    ),
)

# From pass 2 to pass 3, for each part: its pages, in order.
PLAN = ScratchFile(
    "plan",
    pa.schema(
        {
            "url": _TEXT,
            "site": _TEXT,
            "location": _TEXT,  # the URL that its relative links start from
            "obeys_base": pa.bool_(),  # whether `<base>` overrides that
            "encoding": _TEXT,  # as in ENTRIES
            "batch": _TEXT,  # the batch, and the row of its content
            "row": pa.int32(),
        }
    ),
)

# From pass 2 to pass 3: every key that leads to a page, sorted, with that page's number.
DIRECTORY = ScratchFile("directory", pa.schema({"key": _KEY, "page": pa.int64()}))

# From pass 2 to pass 3: every page of the corpus, in order.
PAGES = ScratchFile(
    "pages",
    pa.schema(
        {
            "url": pa.large_string(),
            "site": pa.int32(),
            "is_file": pa.bool_(),
            "ignores_queries": pa.bool_(),  # no saved page of its site has a query
            "batch": _TEXT,  # as in PLAN
            "row": pa.int32(),
        }
    ),
)
