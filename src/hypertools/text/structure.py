"""One part's elements and blocks, as `preprocess` reads them from a corpus."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints
from hypertools.arrays.spans import block_texts
from hypertools.arrays.trees import Trees, mixed, range_sums, text_hashes
from hypertools.store.folders import Folder
from hypertools.store.regions import Region


@dataclass(frozen=True)
class PartStructure:
    """Pages, elements and blocks are numbered within the part."""

    pages: int
    # Of each element.
    trees: Trees
    page: Ints
    tag: Ints  # a position in `tag_names`
    tag_names: pa.Array
    classes: Ints  # a position in `class_names`
    class_names: pa.Array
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
        first, stop = (
            np.searchsorted(block_page, pages)[page] + to_numpy(elements[name])
            for name in ("first_block", "stop_block")
        )
        # An element without a block of its own, such as an image, goes with the nearest
        # that has one.
        holder = trees.innermost(stop > first, np.arange(len(page)))
        has_content = range_sums(region <= Region.EXTRA, first, stop) > 0
        is_content = (to_numpy(elements["region"]) <= Region.EXTRA) & (
            has_content[holder] | (holder < 0)
        )
        return cls(
            len(text),
            trees,
            page,
            *dictionary_encode(elements["tag"]),
            *dictionary_encode(elements["classes"]),
            is_content,
            block_page,
            np.where(owner < 0, -1, np.searchsorted(page, pages)[block_page] + owner),
            block_texts(text, block_page, to_numpy(blocks["start"])),
            to_numpy(blocks["link_bytes"]),
            region,
            to_numpy(blocks["template"]),
        )

    def has_tag(self, *names: str) -> Bools:
        return to_numpy(pc.is_in(self.tag_names, strings(names)))[self.tag]

    def of_blocks(self, of_elements: Array) -> Array:
        """Each block gets its element's value, or 0 if it has none."""
        return np.append(of_elements, np.zeros(1, of_elements.dtype))[self.block_element]

    @cached_property
    def in_content(self) -> Bools:
        return self.region <= Region.EXTRA

    @cached_property
    def in_heading(self) -> Bools:
        return self.of_blocks(self.trees.within(self.has_tag("h1", "h2", "h3", "h4", "h5", "h6")))

    @cached_property
    def paths(self) -> Array:
        """For each element, a hash of the tag and first class of all from the root down to it."""
        first_class = pc.replace_substring_regex(self.class_names, r"(?s)[0-9]+|(^|\s)#.*|\s.*", "")
        code, names = dictionary_encode(first_class)
        # The classes of these often name the single page.
        named = text_hashes(names)[code][self.classes] * ~self.has_tag("html", "body")
        return self.trees.path_hashes(mixed(text_hashes(self.tag_names))[self.tag] + named)
