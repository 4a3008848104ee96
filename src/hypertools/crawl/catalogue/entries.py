"""The entries of all batches, as the steps of the catalogue see and change them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, slices
from hypertools.crawl import scratch
from hypertools.crawl.batches import ParsedBatch
from hypertools.crawl.gather import gather
from hypertools.crawl.hrefs import with_encoded_query
from hypertools.crawl.records import Kind
from hypertools.crawl.symptoms import Symptom
from hypertools.store.folders import Build
from hypertools.urls.identity import page_keys, page_url
from hypertools.urls.resolution import base_url

_CONTENT_BYTES_AT_ONCE = 16 << 20
# A plain array of strings holds 2 GB, which the URLs of a large crawl exceed.
_WIDE_ENTRIES = pa.schema(
    field.with_type(pa.large_string())
    if field.type == "string" and field.name != "origin"
    else field
    for field in scratch.ENTRIES.schema
)


class Entries:
    """`table` is as `scratch.ENTRIES` has it. The other attributes are changed in place."""

    def __init__(self, build: Build, batches: Sequence[ParsedBatch]) -> None:
        tables = [scratch.ENTRIES.read(build, batch["name"]) for batch in batches]
        self.build = build
        self.table = pa.concat_tables(tables).cast(_WIDE_ENTRIES)
        self.batch_names = [batch["name"] for batch in batches]
        self.batch = np.repeat(np.arange(len(batches)), [len(table) for table in tables])
        self.source = np.array([batch["source"] for batch in batches])[self.batch]
        self.kind, self.key, self.target_key, self.flaw, self.date = (
            self.numbers(name).copy() for name in ("kind", "key", "target_key", "flaw", "date")
        )
        self.row, self.size, self.text_bytes, self.text_digest, self.symptoms = (
            self.numbers(name).copy()
            for name in ("row", "size", "text_bytes", "text_digest", "symptoms")
        )
        self.original = np.arange(len(self.table))  # the entry whose markup it has
        self.url, self.site = self.table["url"], self.table["site"]
        self.location = self.url
        self.is_file: Bools = to_numpy(pc.binary_length(self.table["path"])) > 0
        self.obeys_base = np.ones(len(self.table), bool)
        self.reason = np.full(len(self.table), "", object)
        # Further URLs, each with the entry that it stands for.
        self.aliases: list[str] = []
        self.alias_entries: list[int] = []

    def numbers(self, column: str) -> Array:
        return to_numpy(self.table[column])

    def show(self, symptom: Symptom) -> Bools:
        shown: Bools = self.symptoms & symptom.value != 0
        return shown

    def latest_first(self, which: Bools) -> Ints:
        rows = np.flatnonzero(which)
        return rows[np.argsort(-self.date[rows], kind="stable")]

    def urls(self, rows: Ints) -> list[str]:
        urls: list[str] = self.url.take(rows).to_pylist()
        return urls

    def url_matches(self, rows: Ints, pattern: str) -> Bools:
        return to_numpy(pc.match_substring_regex(self.url.take(rows), pattern))

    def skip(self, which: Array | int, reason: str) -> None:
        self.reason[which] = reason
        self.kind[which] = Kind.SKIPPED

    def merge(self, copies: Ints, pages: Ints, reason: str) -> None:
        """Make each copy an alias of its page."""
        self.reason[copies] = reason
        self.kind[copies] = Kind.MERGED
        self.target_key[copies] = self.key[pages]

    def copy_content(self, copies: Ints, originals: Ints) -> None:
        facts = self.batch, self.row, self.size, self.text_bytes, self.text_digest, self.symptoms
        for column in (*facts, self.original):
            column[copies] = column[originals]

    def stated_keys(self, rows: Ints, column: str) -> Array:
        """The key of the URL that each page states as its `refresh` or `canonical`."""
        stated = self.table.select([column, "base", "encoding"]).take(self.original[rows])
        given = zip(*stated.to_pydict().values(), self.location.take(rows).to_pylist())
        urls = [
            page_url(with_encoded_query(href, encoding), base_url(location, base if obeys else ""))
            for (href, base, encoding, location), obeys in zip(given, self.obeys_base[rows])
        ]
        return page_keys([url or "" for url in urls])

    def content_rows(self, rows: Ints) -> pa.Table:
        """Where each entry's content is stored."""
        batch = strings(self.batch_names).take(self.batch[rows])
        return pa.table({"batch": batch, "row": self.row[rows]})

    def contents(self, columns: Sequence[str], *rows: Ints) -> Iterator[list[pa.Table]]:
        """The content of each of some equally long lists of entries, a slice at a time."""
        for some in slices(np.sum([self.size[own] for own in rows], 0), _CONTENT_BYTES_AT_ONCE):
            yield [gather(self.build, self.content_rows(own[some]), columns) for own in rows]


def replaced(column: pa.Array | pa.ChunkedArray, rows: Ints, values: Sequence[str]) -> pa.Array:
    """The column with new values in some rows, which are sorted."""
    mask = np.zeros(len(column), bool)
    mask[rows] = True
    return pc.replace_with_mask(combine_chunks(column), mask, pa.array(values, column.type))
