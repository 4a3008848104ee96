"""Reading an index, some sites at a time."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.store import files
from hypertools.store.addresses import Addresses
from hypertools.store.arrays import (
    Bools,
    GrowingRuns,
    Ints,
    Runs,
    distinct,
    encode,
    encode_sorted,
    numbers,
    offsets_of,
    ranges,
    run_starts,
    strings,
    whole,
)
from hypertools.store.folders import Folder
from hypertools.store.identity import fingerprint
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.stems import INSTALLED_STEMMER, stems_of
from hypertools.store.web import PAGE_VIEWS, Links, Vocabulary, Web


class Index(Folder):
    """An index, narrowed to some sites. Sites are known by their number in sorted order."""

    def __init__(self, path: files.PathLike, sites: Sites = ALL_SITES) -> None:
        super().__init__(path, "index")
        self.sites = self.read("sites")
        self._site_pages = numbers(self.sites["pages"])
        self._site_starts = offsets_of(self._site_pages)
        self._part_starts = offsets_of(np.array(self.manifest["parts"]))
        self.chosen: Bools = np.ones(len(self.sites), bool)
        self.stemmer: str | None = self.manifest["settings"].get("stemmer")
        if sites != ALL_SITES:
            self.chosen = np.array(sites.choose(self.sites["site"].to_pylist(), self.name))

    @property
    def settings(self) -> dict[str, Any]:
        """What a model must share with an index to be used on it."""
        stored = self.manifest["settings"]
        digest = fingerprint(" ".join(stored["stop_words"])) >> 32
        named = {"stemmer": self.stemmer} if self.stemmer else {}
        return {"language": stored["language"], "stop_words": f"list_{digest:08x}", **named}

    def use_installed_stemmer(self) -> None:
        """If another release made the stored stems, make them again whenever words are loaded."""
        self.stemmer = INSTALLED_STEMMER

    def shards(self, sites: Ints | None = None) -> list[Ints]:
        """Sites in batches that are stored together. The default is all chosen sites."""
        sites = np.flatnonzero(self.chosen) if sites is None else sites
        starts = np.flatnonzero(run_starts(numbers(self.sites["shard"])[sites]))
        return np.split(sites, starts[1:]) if len(sites) else []

    def first_sites(self, pages: int, among: Ints | None = None) -> Ints:
        """As many of the sites as it takes to have that many pages, sorted."""
        sites = np.flatnonzero(self.chosen) if among is None else among
        return np.sort(sites[offsets_of(self._site_pages[sites])[:-1] < pages])

    def hosts(self) -> tuple[pa.Array, Ints]:
        """Each host of each chosen site, and that site."""
        hosts = whole(self.sites["hosts"])
        site = numbers(pc.list_parent_indices(hosts))
        return hosts.flatten().filter(self.chosen[site]), site[self.chosen[site]]

    def _pages_of(self, sites: Ints) -> tuple[Ints, list[int]]:
        pages = ranges(self._site_starts[sites], self._site_pages[sites])
        return pages, distinct(np.searchsorted(self._part_starts, pages, "right") - 1).tolist()

    def _rows(self, pages: Ints, part: int) -> Ints:
        start, stop = np.searchsorted(pages, self._part_starts[part : part + 2])
        rows: Ints = pages[start:stop] - self._part_starts[part]
        return rows

    def _read_pages(self, pages: Ints, part: int, columns: Sequence[str]) -> pa.Table:
        table, rows = self.read("pages", part, columns), self._rows(pages, part)
        return table if len(rows) == len(table) else table.take(rows)

    def addresses(self, sites: Ints, columns: Sequence[str] = ("url", "key")) -> pa.Table:
        """Columns of some sites' pages, and their site's number, without the cost of `load`."""
        pages, parts = self._pages_of(sites)
        table = pa.concat_tables(self._read_pages(pages, part, columns) for part in parts)
        return table.append_column("site", pa.array(np.repeat(sites, self._site_pages[sites])))

    def sites_of(self, typed: Sequence[str]) -> Ints:
        """The site of the page that each URL names, or -1."""
        pages = self.addresses(np.flatnonzero(self.chosen), ["key"])
        return np.append(numbers(pages["site"]), -1)[Addresses(typed).find(numbers(pages["key"]))]

    def load(
        self,
        sites: Ints | None = None,
        views: Collection[str] = (*PAGE_VIEWS, "anchors"),
        *,
        quotes: bool = True,
    ) -> Web:
        """Sites in memory, with the words of the given views only.

        Without `quotes`, anchors and contexts have their words but not their text.
        """
        sites = np.flatnonzero(self.chosen) if sites is None else sites
        pages, parts = self._pages_of(sites)
        page_views = [view for view in PAGE_VIEWS if view in views]
        vocabulary, word_numbers = self._vocabulary(parts if set(views) - {"links"} else [])
        facts, links, snippets = [], [], [strings([])]
        words = {view: GrowingRuns() for view in page_views}
        snippet_words = GrowingRuns()
        first_snippet = 0
        for position, part in enumerate(parts):
            columns = ["url", "title", "key", *(f"{view}_words" for view in page_views)]
            table = self._read_pages(pages, part, columns)
            facts.append(table.select(columns[:3]))
            for view in page_views:
                words[view].add(
                    Runs.from_arrow(table[f"{view}_words"]).mapped(word_numbers[position])
                )
            links.append(self._links(pages, part, first_snippet))
            if "anchors" in views:
                table = self.read("snippets", part)
                snippets.append(whole(table["text"]) if quotes else pa.repeat("", len(table)))
                snippet_words.add(Runs.from_arrow(table["words"]).mapped(word_numbers[position]))
                first_snippet += len(table)
        table = pa.concat_tables(facts)
        return Web(
            whole(table["url"]),
            whole(table["title"]),
            numbers(table["key"]),
            np.repeat(np.arange(len(sites)), self._site_pages[sites]),
            self.sites["site"].take(sites).to_pylist(),
            Links(*np.concatenate(links, axis=1)),
            vocabulary,
            {view: words[view].joined() for view in page_views},
            pa.concat_arrays([texts.cast(pa.large_string()) for texts in snippets]),
            snippet_words.joined(),
        )

    def _links(self, pages: Ints, part: int, first_snippet: int) -> Ints:
        """Source, target, anchor and context, one to a row."""
        source, target, anchor, context = map(numbers, self.read("links", part).columns)
        # Links stay inside a site, and a site's pages stay together: one shift renumbers both ends.
        rows, start = self._rows(pages, part), self._part_starts[part]
        number = np.full(self._part_starts[part + 1] - start, -1)
        number[rows] = np.searchsorted(pages, start) + np.arange(len(rows))
        renumbered = number[source - start]
        target = np.where(target < 0, -1, target - source + renumbered)
        columns = renumbered, target, anchor + first_snippet, context + first_snippet
        return np.stack(columns, dtype=np.int32, casting="same_kind")[:, renumbered >= 0]

    def _vocabulary(self, parts: Sequence[int]) -> tuple[Vocabulary, list[Ints]]:
        """The parts' words as one vocabulary, and the new number of each part's words."""
        empty = pa.table(
            {
                **dict.fromkeys(("word", "stem", "shape"), strings([])),
                "stop": pa.array([], pa.bool_()),
            }
        )
        tables = [self.read("words", part) for part in parts]
        table = pa.concat_tables([empty, *tables])
        number: Ints = np.arange(len(table), dtype=np.int32)
        if len(tables) > 1:
            number, written = encode(table["word"])
            row = np.empty(len(written), np.int64)
            row[number] = np.arange(len(table))
            table = table.take(row)
        stems = table["stem"]
        if self.stemmer != self.manifest["settings"].get("stemmer"):
            stems = stems_of(whole(table["word"]), whole(table["shape"]), self.settings["language"])
        stem, stems = encode_sorted(stems)
        shape, shapes = encode_sorted(table["shape"])
        vocabulary = Vocabulary(
            whole(table["word"]), stem, shape, numbers(table["stop"]), stems, shapes
        )
        return vocabulary, np.split(number, np.cumsum([len(table) for table in tables])[:-1])
