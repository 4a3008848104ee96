"""Reading an index, some sites at a time."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import (
    combine_chunks,
    dictionary_encode,
    dictionary_encode_sorted,
    strings,
    to_numpy,
)
from hypertools.arrays.numeric import (
    Bools,
    Ints,
    distinct,
    find_sorted,
    offsets_of,
    ranges,
    run_starts,
)
from hypertools.arrays.runs import GrowingRuns, Runs
from hypertools.files.paths import PathLike
from hypertools.store.aliases import read_aliases, read_sites
from hypertools.store.folders import Folder
from hypertools.store.markup import MARKUP_FIELDS, block_fields, joined_markup
from hypertools.store.schemas import MARKUP_LINK_COLUMNS, SCHEMAS
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.stems import INSTALLED_STEMMER, stems_of
from hypertools.store.web import PAGE_FIELDS, PLAIN_FIELDS, Links, Vocabulary, Web
from hypertools.urls.addresses import Addresses
from hypertools.urls.directory import Directory, renumbered
from hypertools.urls.identity import fingerprint


class Index(Folder):
    """An index, narrowed to some sites. Sites are known by their number in sorted order."""

    def __init__(self, path: PathLike, sites: Sites = ALL_SITES) -> None:
        super().__init__(path, "index")
        self.sites = read_sites(self)
        self._site_pages = to_numpy(self.sites["pages"])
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

    @property
    def page_count(self) -> int:
        """Of the chosen sites."""
        return int(self._site_pages[self.chosen].sum())

    def use_installed_stemmer(self) -> None:
        """If another release made the stored stems, make them again whenever words are loaded."""
        self.stemmer = INSTALLED_STEMMER

    def shards(self, sites: Ints | None = None) -> list[Ints]:
        """Sites in batches that are stored together. The default is all chosen sites."""
        sites = np.flatnonzero(self.chosen) if sites is None else sites
        starts = np.flatnonzero(run_starts(to_numpy(self.sites["shard"])[sites]))
        return np.split(sites, starts[1:]) if len(sites) else []

    def first_sites(self, pages: int, among: Ints | None = None) -> Ints:
        """As many of the sites as it takes to have that many pages, sorted."""
        sites = np.flatnonzero(self.chosen) if among is None else among
        return np.sort(sites[offsets_of(self._site_pages[sites])[:-1] < pages])

    def hosts(self) -> tuple[pa.Array, Ints]:
        """Each host that a chosen site has pages or aliases on, and that site."""
        lists = [combine_chunks(self.sites[name]) for name in ("hosts", "alias_hosts")]
        site = np.concatenate([to_numpy(pc.list_parent_indices(hosts)) for hosts in lists])
        hosts = pa.concat_arrays([hosts.flatten() for hosts in lists])
        return hosts.filter(self.chosen[site]), site[self.chosen[site]]

    def _pages_of(self, sites: Ints) -> tuple[Ints, list[int]]:
        pages = ranges(self._site_starts[sites], self._site_pages[sites])
        return pages, distinct(np.searchsorted(self._part_starts, pages, "right") - 1).tolist()

    def _rows(self, pages: Ints, part: int) -> Ints:
        start, stop = np.searchsorted(pages, self._part_starts[part : part + 2])
        rows: Ints = pages[start:stop] - self._part_starts[part]
        return rows

    def _read_pages(
        self, pages: Ints, part: int, columns: Sequence[str] | None, name: str = "pages"
    ) -> pa.Table:
        """Some pages' rows of a table that has one for each page."""
        table, rows = self.read(name, part, columns), self._rows(pages, part)
        return table if len(rows) == len(table) else table.take(rows)

    def addresses(self, sites: Ints, columns: Sequence[str] = ("url", "key")) -> pa.Table:
        """Columns of some sites' pages, and their site's number, without the cost of `load`."""
        pages, parts = self._pages_of(sites)
        table = pa.concat_tables(self._read_pages(pages, part, columns) for part in parts)
        return table.append_column("site", pa.array(np.repeat(sites, self._site_pages[sites])))

    def directory(self, sites: Ints | None = None) -> Directory:
        """The keys and aliases of some sites' pages, which are numbered as in `addresses`."""
        sites = np.flatnonzero(self.chosen) if sites is None else sites
        keys = to_numpy(self.addresses(sites, ["key"])["key"])
        return Directory(keys, self._aliases(*self._pages_of(sites)))

    def _aliases(self, pages: Ints, parts: Sequence[int]) -> pa.Table:
        table = pa.concat_tables(read_aliases(self, n, self._part_starts[n]) for n in parts)
        return renumbered(table, find_sorted(pages, to_numpy(table["page"])))

    def sites_of(self, typed: Sequence[str]) -> Ints:
        """The site of the page that each URL names, or -1."""
        sites = np.flatnonzero(self.chosen)
        site = np.append(np.repeat(sites, self._site_pages[sites]), [-1])
        return site[Addresses(typed).find(self.directory())]

    def load(
        self,
        sites: Ints | None = None,
        fields: Collection[str] = PLAIN_FIELDS,
        *,
        quotes: bool = True,
    ) -> Web:
        """Sites in memory, with the words of the given fields only.

        Without `quotes`, anchors and contexts have their words but not their text.
        """
        sites = np.flatnonzero(self.chosen) if sites is None else sites
        pages, parts = self._pages_of(sites)
        has_markup, no_template = "markup" in fields, "no_template" in fields
        stored = [name for name in PAGE_FIELDS if name in fields or (has_markup and name == "text")]
        vocabulary, word_numbers = self._vocabulary(parts if set(fields) - {"links"} else [])
        facts, links, markups, snippets = [], [], [], [strings([])]
        words: dict[str, GrowingRuns] = defaultdict(GrowingRuns)
        snippet_words = GrowingRuns()
        first_snippet = 0
        for position, part in enumerate(parts):
            columns = ["url", "title", "key", *(f"{name}_words" for name in stored)]
            table = self._read_pages(pages, part, columns)
            facts.append(table.select(columns[:3]))
            own = {name: Runs.from_arrow(table[f"{name}_words"]) for name in stored}
            if has_markup:
                markup = self._read_pages(pages, part, None, "markup")
                own |= block_fields(
                    own["text"], markup, (*MARKUP_FIELDS, *(stored if no_template else ()))
                )
                own["description"] = Runs.from_arrow(markup["description_words"])
                markups.append(
                    (markup.select(["symbols", "amounts", "paths"]), self.read("symbols", part))
                )
            for name, runs in own.items():
                words[name].add(runs.mapped(word_numbers[position]))
            links.append(self._links(pages, part, first_snippet, fields))
            if "anchors" in fields:
                table = self.read("snippets", part)
                snippets.append(
                    combine_chunks(table["text"]) if quotes else pa.repeat("", len(table))
                )
                snippet_words.add(Runs.from_arrow(table["words"]).mapped(word_numbers[position]))
                first_snippet += len(table)
        table = pa.concat_tables(facts)
        return Web(
            combine_chunks(table["url"]),
            combine_chunks(table["title"]),
            Directory(to_numpy(table["key"]), self._aliases(pages, parts)),
            np.repeat(np.arange(len(sites)), self._site_pages[sites]),
            self.sites["site"].take(sites).to_pylist(),
            Links(*np.concatenate(links, axis=1)),
            vocabulary,
            {name: runs.joined() for name, runs in words.items()},
            pa.concat_arrays([texts.cast(pa.large_string()) for texts in snippets]),
            snippet_words.joined(),
            joined_markup(markups) if has_markup else None,
        )

    def _links(self, pages: Ints, part: int, first_snippet: int, fields: Collection[str]) -> Ints:
        """Shape (fields of `Links`, links)."""
        has_markup = "markup" in fields
        names = ["source_page", "target_page", "anchor", "context"]
        table = self.read("links", part, [*names, *(MARKUP_LINK_COLUMNS if has_markup else ())])
        source, target, anchor, context = (to_numpy(table[name]) for name in names)
        # Links stay inside a site, and a site's pages stay together: one shift renumbers both ends.
        rows, start = self._rows(pages, part), self._part_starts[part]
        number = np.full(self._part_starts[part + 1] - start, -1)
        number[rows] = np.searchsorted(pages, start) + np.arange(len(rows))
        renumbered = number[source - start]
        target = np.where(target < 0, -1, target - source + renumbered)
        kept = renumbered >= 0
        heading = in_list = region = np.zeros(len(source), np.int32)
        if has_markup:
            heading, in_list, region = (
                to_numpy(table[name]) for name in ("heading", "list", "region")
            )
        if "no_template" in fields:
            kept &= ~to_numpy(table["template"])
        snippets = (column + first_snippet for column in (anchor, context, heading))
        columns = renumbered, target, *snippets, in_list, region
        return np.stack(columns, dtype=np.int32, casting="same_kind")[:, kept]

    def _vocabulary(self, parts: Sequence[int]) -> tuple[Vocabulary, list[Ints]]:
        """The parts' words as one vocabulary, and the new number of each part's words."""
        empty = SCHEMAS["index"]["words"].empty_table()
        tables = [self.read("words", part) for part in parts]
        table = pa.concat_tables([empty, *tables])
        number: Ints = np.arange(len(table), dtype=np.int32)
        if len(tables) > 1:
            number, written = dictionary_encode(table["word"])
            row = np.empty(len(written), np.int64)
            row[number] = np.arange(len(table))
            table = table.take(row)
        stems = table["stem"]
        if self.stemmer != self.manifest["settings"].get("stemmer"):
            stems = stems_of(
                combine_chunks(table["word"]),
                combine_chunks(table["shape"]),
                self.settings["language"],
            )
        stem, stems = dictionary_encode_sorted(stems)
        shape, shapes = dictionary_encode_sorted(table["shape"])
        vocabulary = Vocabulary(
            combine_chunks(table["word"]), stem, shape, to_numpy(table["stop"]), stems, shapes
        )
        return vocabulary, np.split(number, np.cumsum([len(table) for table in tables])[:-1])
