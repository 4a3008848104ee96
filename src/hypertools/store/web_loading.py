"""Putting the parts of an index together as one `Web`."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import combine_chunks, strings, to_numpy
from hypertools.arrays.numeric import Bools, Ints
from hypertools.arrays.runs import Excerpts, GrowingRuns, Runs
from hypertools.store.folders import Folder
from hypertools.store.markup import joined_markup, kept_blocks
from hypertools.store.schemas import MARKUP_LINK_COLUMNS
from hypertools.store.web import PAGE_FIELDS, Links, Vocabulary, Web
from hypertools.urls.directory import Directory

# These are most of the text again, and have none of the template. So they share its memory.
_EXCERPTS = ("content", "passages")


@dataclass(frozen=True)
class PartRows:
    """The wanted pages of one part."""

    part: int
    rows: Ints  # their rows in the part
    first_page: int  # the index's number of the part's first page
    size: int  # the pages of the whole part

    def read(self, folder: Folder, table: str, columns: Sequence[str] | None) -> pa.Table:
        """Of a table that has a row for each page."""
        whole = folder.read(table, self.part, columns)
        return whole if len(self.rows) == len(whole) else whole.take(self.rows)


class WebLoader:
    """Collects part after part, with the words of the given fields only."""

    def __init__(self, fields: Collection[str], pages: int, quotes: bool) -> None:
        self._fields, self._quotes = fields, quotes
        self._has_markup = "markup" in fields
        self._facts: list[pa.Table] = []
        self._links: list[Ints] = []
        self._markups: list[tuple[pa.Table, pa.Table]] = []
        self._words: dict[str, GrowingRuns] = defaultdict(GrowingRuns)
        self._block_sizes = GrowingRuns()
        self._kept: dict[str, list[Bools]] = defaultdict(list)
        self._snippets, self._snippet_words = [strings([])], GrowingRuns()
        self._in_menu = np.zeros(pages + 1, bool)  # the last stands for the target -1
        self._pages = self._snippet_count = 0

    def add(self, folder: Folder, wanted: PartRows, word_numbers: Ints) -> None:
        """`word_numbers` gives each of the part's words its number in the web's vocabulary."""
        for name, runs in self._page_words(folder, wanted).items():
            self._words[name].add(runs.mapped(word_numbers))
        self._add_links(folder, wanted)
        if "anchors" in self._fields:
            table = folder.read("snippets", wanted.part, None if self._quotes else ["words"])
            self._snippets.append(
                combine_chunks(table["text"]) if self._quotes else pa.repeat("", len(table))
            )
            self._snippet_words.add(Runs.from_arrow(table["words"]).mapped(word_numbers))
            self._snippet_count += len(table)
        self._pages += len(wanted.rows)

    def _page_words(self, folder: Folder, wanted: PartRows) -> dict[str, Runs]:
        fields = self._fields
        stored = [
            name for name in PAGE_FIELDS if name in fields or (self._has_markup and name == "text")
        ]
        facts = ["url", "title", "key", *(["has_text"] if folder.has("markup") else [])]
        table = wanted.read(folder, "pages", [*facts, *(f"{name}_words" for name in stored)])
        if "has_text" not in facts:
            table = table.append_column("has_text", pa.repeat(True, len(table)))
        self._facts.append(table.select(["url", "title", "key", "has_text"]))
        words = {name: Runs.from_arrow(table[f"{name}_words"]) for name in stored}
        if self._has_markup:
            markup = wanted.read(folder, "markup", None)
            words |= self._block_fields(words["text"], markup, stored)
            words |= {
                name: Runs.from_arrow(markup[f"{name}_words"])
                for name in ("description", "folders")
            }
            symbols = folder.read("symbols", wanted.part)
            self._markups.append((markup.select(["symbols", "amounts", "paths"]), symbols))
        return words

    def _block_fields(self, text: Runs, markup: pa.Table, stored: list[str]) -> dict[str, Runs]:
        """The texts that are made of blocks, but for the excerpts, of which it notes the blocks."""
        sizes, kept = kept_blocks(markup)
        discounted = stored if "no_template" in self._fields else []
        in_text = kept["text"] if discounted else True
        self._block_sizes.add(Runs(sizes.offsets, sizes.values * in_text))
        for name in _EXCERPTS:
            self._kept[name].append(kept[name])
        names = [name for name in kept if name in ("top_heading", *discounted)]
        return {name: Excerpts(text, sizes, kept[name]) for name in names}

    def _fields_of_words(self) -> dict[str, Runs]:
        words = {name: runs.joined() for name, runs in self._words.items()}
        sizes = self._block_sizes.joined()
        for name, kept in self._kept.items():
            words[name] = Excerpts(words["text"], sizes, np.concatenate(kept))
        return words

    def _add_links(self, folder: Folder, wanted: PartRows) -> None:
        names = ["source_page", "target_page", "anchor", "context"]
        table = folder.read(
            "links", wanted.part, [*names, *(MARKUP_LINK_COLUMNS if self._has_markup else ())]
        )
        source, target, anchor, context = (to_numpy(table[name]) for name in names)
        heading = to_numpy(table["heading"]) if self._has_markup else anchor
        # Links stay inside a site, and a site's pages stay together: one shift renumbers both ends.
        number = np.full(wanted.size, -1)
        number[wanted.rows] = self._pages + np.arange(len(wanted.rows))
        new_source = number[source - wanted.first_page]
        target, kept = np.where(target < 0, -1, target - source + new_source), new_source >= 0
        if self._has_markup:
            in_template = to_numpy(table["template"])
            self._in_menu[target[kept & in_template]] = True
            if "no_template" in self._fields:
                kept &= ~in_template
        snippets = (column + self._snippet_count for column in (anchor, context, heading))
        # Shape (fields of `Links`, links).
        self._links.append(
            np.stack([new_source, target, *snippets], dtype=np.int32, casting="same_kind")[:, kept]
        )

    def web(
        self, vocabulary: Vocabulary, aliases: pa.Table, site: Ints, site_names: list[str]
    ) -> Web:
        facts = pa.concat_tables(self._facts)
        return Web(
            combine_chunks(facts["url"]),
            combine_chunks(facts["title"]),
            Directory(to_numpy(facts["key"]), aliases),
            site,
            site_names,
            Links(*np.concatenate(self._links, axis=1)),
            vocabulary,
            self._fields_of_words(),
            pa.concat_arrays([texts.cast(pa.large_string()) for texts in self._snippets]),
            self._snippet_words.joined(),
            to_numpy(facts["has_text"]),
            joined_markup(self._markups, self._in_menu[:-1]) if self._has_markup else None,
        )
