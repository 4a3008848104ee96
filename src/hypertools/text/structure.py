"""One part's elements and blocks, as `preprocess` reads them from a corpus."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import Coded, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints
from hypertools.arrays.spans import block_texts
from hypertools.arrays.trees import Trees, mixed, or_zero, range_sums, text_hashes
from hypertools.store.folders import Folder
from hypertools.store.regions import Region


@dataclass(frozen=True)
class PartStructure:
    """Pages, elements and blocks are numbered within the part."""

    pages: int
    # Of each element.
    trees: Trees
    page: Ints
    tag: Coded
    classes: Coded
    is_content: Bools  # not in a menu or the like, nor only around what the site repeats
    # Of each block.
    block_page: Ints
    block_element: Ints  # -1 if it has none
    texts: pa.Array
    link_bytes: Ints
    region: Ints
    is_template: Bools

    @classmethod
    def read(cls, corpus: Folder, part: int, first_page: int, text: pa.Array) -> "PartStructure":
        elements, blocks = corpus.read("elements", part), corpus.read("blocks", part)
        page, block_page = (to_numpy(table["page"]) - first_page for table in (elements, blocks))
        pages = np.arange(len(text))
        trees = Trees(np.arange(1, len(page) + 1) + to_numpy(elements["descendants"]))
        owner, region = to_numpy(blocks["element"]), to_numpy(blocks["region"])
        before = np.searchsorted(block_page, pages).take(page)
        first, stop = (before + to_numpy(elements[name]) for name in ("first_block", "stop_block"))
        # An element without a block of its own, such as an image, goes with the nearest
        # that has one.
        is_content = to_numpy(elements["region"]) <= Region.EXTRA.value
        holder = trees.innermost(stop > first, np.flatnonzero(is_content))
        lacks_content = range_sums(region <= Region.EXTRA.value, first, stop) == 0
        is_content[is_content] = ~or_zero(lacks_content, holder)
        return cls(
            len(text),
            trees,
            page,
            Coded.of(elements["tag"]),
            Coded.of(elements["classes"]),
            is_content,
            block_page,
            np.where(owner < 0, -1, np.searchsorted(page, pages)[block_page] + owner),
            block_texts(text, block_page, to_numpy(blocks["start"])),
            to_numpy(blocks["link_bytes"]),
            region,
            to_numpy(blocks["template"]),
        )

    def of_blocks(self, of_elements: Array) -> Array:
        """Each block gets its element's value, or 0 if it has none."""
        return or_zero(of_elements, self.block_element)

    @cached_property
    def content(self) -> Ints:
        return np.flatnonzero(self.is_content)

    @cached_property
    def block_bytes(self) -> Ints:
        return to_numpy(pc.binary_length(self.texts))

    @cached_property
    def in_content(self) -> Bools:
        return self.region <= Region.EXTRA.value

    @cached_property
    def in_heading(self) -> Bools:
        return self.of_blocks(self.trees.within(self.tag.where("h1", "h2", "h3", "h4", "h5", "h6")))

    @cached_property
    def paths(self) -> Array:
        """For each element, a hash of the tag and first class of all from the root down to it."""
        split = pc.ascii_split_whitespace(self.classes.names, max_splits=1)
        first = Coded.of(pc.list_element(split, 0))
        hashes = text_hashes(pc.replace_substring_regex(first.names, "[0-9]+|^#.*", ""))
        named = hashes.take(first.code).take(self.classes.code)
        named[self.tag.where("html", "body")] = 0  # their classes often name the single page
        return self.trees.path_hashes(
            mixed(text_hashes(self.tag.names)).take(self.tag.code) + named
        )
