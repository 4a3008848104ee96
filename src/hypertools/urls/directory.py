"""Which page each key leads to: a page's own key, or that of one of its aliases.

An alias is an address that stands for a page, such as a redirect or a copy.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, find_sorted
from hypertools.urls.identity import page_keys, untracked_url

ALIASES = pa.schema({"url": pa.string(), "key": pa.uint64(), "page": pa.int64()})


@dataclass(frozen=True, eq=False)
class Directory:
    """`keys` has each page's own key. `aliases` has the columns of ALIASES."""

    keys: Array
    aliases: pa.Table

    @classmethod
    def of_urls(cls, urls: Sequence[str]) -> "Directory":
        """For pages of which only the `typed_url` is known."""
        texts = strings(urls)
        return cls(page_keys(texts), implied_aliases(texts))

    @cached_property
    def _sorted(self) -> tuple[Array, Ints]:
        """The distinct keys, and the page of each. A last -1 is the page of no key."""
        keys = np.concatenate([self.keys, to_numpy(self.aliases["key"])])
        pages = np.concatenate([np.arange(len(self.keys)), to_numpy(self.aliases["page"])])
        keys, first = np.unique(keys, return_index=True)
        return keys, np.append(pages[first], [-1])

    def find(self, keys: Array) -> Ints:
        """The page that each key leads to, or -1. A page's own key goes before an alias."""
        known, pages = self._sorted
        return pages[find_sorted(known, keys)]

    def take_pages(self, kept: Bools) -> "Directory":
        number = np.where(kept, np.cumsum(kept) - 1, -1)
        return Directory(
            self.keys[kept], renumbered(self.aliases, number[to_numpy(self.aliases["page"])])
        )


def alias_table(urls: pa.Array, pages: Ints) -> pa.Table:
    return pa.table([urls, page_keys(urls), pages], schema=ALIASES)


def renumbered(aliases: pa.Table, pages: Ints) -> pa.Table:
    """The aliases with new page numbers, less those whose number is -1."""
    return pa.table([aliases["url"], aliases["key"], pages], schema=ALIASES).filter(pages >= 0)


def implied_aliases(urls: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Format 1, and other programs, keep tracking parameters. The URL without them is an alias."""
    urls = combine_chunks(urls)
    pages = np.flatnonzero(to_numpy(pc.match_substring_regex(urls, "[?;(]")))
    plain = strings([*map(untracked_url, urls.take(pages).to_pylist())])
    differs = to_numpy(pc.not_equal(plain, urls.take(pages)))
    return alias_table(plain.filter(differs), pages[differs])
