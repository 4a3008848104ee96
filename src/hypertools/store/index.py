"""Reading an index, some sites at a time."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import (
    combine_chunks,
    dictionary_encode,
    dictionary_encode_sorted,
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
from hypertools.files.paths import PathLike
from hypertools.store.aliases import read_aliases, read_sites
from hypertools.store.folders import Folder
from hypertools.store.schemas import SCHEMAS
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.stems import INSTALLED_STEMMER, stems_of
from hypertools.store.web import PLAIN_FIELDS, Vocabulary, Web
from hypertools.store.web_loading import PartRows, WebLoader
from hypertools.urls.addresses import Addresses
from hypertools.urls.directory import Directory, renumbered
from hypertools.urls.identity import fingerprint

_PARTS_AT_ONCE = 8  # parts share most of their words, so merging early saves memory


class Index(Folder):
    """An index, narrowed to some sites. Sites are known by their number in sorted order."""

    def __init__(self, path: PathLike, sites: Sites = ALL_SITES) -> None:
        super().__init__(path, "index")
        self.sites, self.choice = read_sites(self), sites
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

    def pages_of(self, sites: Ints) -> tuple[Ints, list[int]]:
        pages = ranges(self._site_starts[sites], self._site_pages[sites])
        return pages, distinct(np.searchsorted(self._part_starts, pages, "right") - 1).tolist()

    def rows(self, pages: Ints, part: int) -> PartRows:
        first, stop = self._part_starts[part : part + 2].tolist()
        rows = pages[np.searchsorted(pages, first) : np.searchsorted(pages, stop)] - first
        return PartRows(part, rows, first, stop - first)

    def addresses(
        self, sites: Ints, columns: Sequence[str] = ("url", "key"), corpus: Folder | None = None
    ) -> pa.Table:
        """Columns of some sites' pages, and their site's number, without the cost of `load`.

        The columns may be those of the `corpus` that the index was made from.
        """
        pages, parts = self.pages_of(sites)
        table = pa.concat_tables(
            self.rows(pages, part).read(corpus or self, "pages", columns) for part in parts
        )
        return table.append_column("site", pa.array(np.repeat(sites, self._site_pages[sites])))

    def directory(self, sites: Ints | None = None) -> Directory:
        """The keys and aliases of some sites' pages, which are numbered as in `addresses`."""
        sites = np.flatnonzero(self.chosen) if sites is None else sites
        keys = to_numpy(self.addresses(sites, ["key"])["key"])
        return Directory(keys, self.aliases(*self.pages_of(sites)))

    def aliases(self, pages: Ints, parts: Sequence[int]) -> pa.Table:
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
        return load_together([(self, sites)], fields, quotes=quotes)

    def words(self, part: int) -> pa.Table:
        table = self.read("words", part)
        if self.stemmer == self.manifest["settings"].get("stemmer"):
            return table
        stems = stems_of(
            combine_chunks(table["word"]), combine_chunks(table["shape"]), self.settings["language"]
        )
        return table.set_column(table.column_names.index("stem"), "stem", stems)


def load_together(
    chosen: Sequence[tuple[Index, Ints]], fields: Collection[str], *, quotes: bool = True
) -> Web:
    """Some sites of each of some indexes, one index after another."""
    wanted, aliases, names = [], [], []
    sizes: list[int] = []
    for index, sites in chosen:
        pages, parts = index.pages_of(sites)
        own = index.aliases(pages, parts)
        aliases.append(renumbered(own, to_numpy(own["page"]) + sum(sizes)))
        wanted += [(index, index.rows(pages, part)) for part in parts]
        sizes += index.sites["pages"].take(sites).to_pylist()
        names += index.sites["site"].take(sites).to_pylist()
    needs_words = bool(set(fields) - {"links"})
    vocabulary, word_numbers = _vocabulary(
        index.words(rows.part) for index, rows in wanted if needs_words
    )
    loader = WebLoader(fields, sum(sizes), quotes)
    for (index, rows), numbers in zip_longest(wanted, word_numbers):
        loader.add(index, rows, numbers)
    return loader.web(
        vocabulary, pa.concat_tables(aliases), np.repeat(np.arange(len(sizes)), sizes), names
    )


def _vocabulary(tables: Iterator[pa.Table]) -> tuple[Vocabulary, list[Ints]]:
    """The parts' words as one vocabulary, and the new number of each part's words."""
    table, numbers = SCHEMAS["index"]["words"].empty_table(), []
    while some := [*islice(tables, _PARTS_AT_ONCE)]:
        ends = np.cumsum([len(own) for own in (table, *some)])
        table = pa.concat_tables([table, *some])
        number: Ints = np.arange(len(table), dtype=np.int32)
        if len(table) > len(some[0]):
            number, written = dictionary_encode(table["word"])
            row = np.empty(len(written), np.int64)
            row[number] = np.arange(len(table))
            table = table.take(row)
        numbers += np.split(number, ends)[1:-1]
    stem, stems = dictionary_encode_sorted(table["stem"])
    shape, shapes = dictionary_encode_sorted(table["shape"])
    vocabulary = Vocabulary(
        combine_chunks(table["word"]), stem, shape, to_numpy(table["stop"]), stems, shapes
    )
    return vocabulary, numbers
