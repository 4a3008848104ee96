"""Pages' elements, blocks and regions as the columns that a corpus stores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode, to_numpy
from hypertools.arrays.numeric import Array, Ints
from hypertools.arrays.trees import or_zero, text_hashes
from hypertools.crawl.html.elements import Blocks, Elements, structure_of
from hypertools.crawl.html.forest import Forest
from hypertools.crawl.html.landmarks import regions_of
from hypertools.crawl.html.markup import Nodes
from hypertools.store.regions import Region

_LISTS = ("ul", "ol", "dl", "table")


@dataclass(frozen=True)
class Structure:
    forest: Forest
    elements: Elements
    blocks: Blocks
    element_region: Ints
    block_region: Ints
    tag_path: Array  # for each element, a hash of the tags from the root down to it
    first_element: Ints  # of each page
    first_block: Ints

    @classmethod
    def of(cls, forest: Forest, nodes: Sequence[Nodes]) -> "Structure":
        elements, blocks = structure_of(forest, nodes)
        pages = np.arange(len(nodes))
        return cls(
            forest,
            elements,
            blocks,
            *regions_of(elements, blocks, len(nodes)),
            elements.trees.path_hashes(text_hashes(elements.tag.names).take(elements.tag.code)),
            np.searchsorted(elements.page, pages),
            np.searchsorted(blocks.page, pages),
        )

    def styles(self) -> tuple[Ints, dict[str, Any], Ints]:
        """Each page's distinct pairs of tag and classes: their pages, their columns, and for each
        element the number of its pair within the page.
        """
        tag, classes, page = self.elements.tag, self.elements.classes, self.elements.page
        shape = len(self.first_element), max(len(tag.names), 1), max(len(classes.names), 1)
        style, keys = dictionary_encode(
            pa.array((page * shape[1] + tag.code) * shape[2] + classes.code)
        )
        own_page, own_tag, own_classes = np.unravel_index(to_numpy(keys), shape)
        columns = {"tag": tag.names.take(own_tag), "classes": classes.names.take(own_classes)}
        firsts = np.searchsorted(own_page, np.arange(shape[0])).astype(np.int32)
        return own_page, columns, style - firsts.take(page)

    def element_columns(self, style: Ints) -> dict[str, Any]:
        elements = self.elements
        first_block = self.first_block.take(elements.page)
        return {
            "style": style,
            "descendants": (elements.trees.end - np.arange(1, len(style) + 1)).astype(np.int32),
            "first_block": (elements.first_block - first_block).astype(np.int32),
            "stop_block": (elements.stop_block - first_block).astype(np.int32),
            "region": self.element_region,
        }

    def block_columns(self, page_start: Ints) -> dict[str, Any]:
        blocks = self.blocks
        in_article = self.elements.trees.within(self.elements.tag.where("article", "main"))
        element = np.where(blocks.element < 0, -1, blocks.element - self.first_element[blocks.page])
        return {
            "start": (blocks.start - page_start[blocks.page]).astype(np.int32),
            "element": element.astype(np.int32),
            "link_bytes": blocks.link_bytes.astype(np.int32),
            "region": self.block_region,
            "path": or_zero(self.tag_path, blocks.element),
            "in_article": or_zero(in_article, blocks.element),
        }

    def link_columns(self, links: Ints) -> dict[str, Any]:
        """`links` are elements of the forest. One inside `pre`, say, stands for that element."""
        forest, elements, blocks = self.forest, self.elements, self.blocks
        page = forest.pages_of(forest.node[links])
        element = np.searchsorted(elements.of_forest, links, "right") - 1
        element = np.where(element >= self.first_element[page], element, -1)
        region = or_zero(self.element_region, element)
        # The block of a link's first word. One without words takes the next block of its region.
        block = np.searchsorted(blocks.stop, forest.position[forest.node[links]], "right")
        has_words = np.append(blocks.start, [0])[block] < forest.position[forest.end[links]]
        is_beside = (region > Region.SHARED) & (np.append(self.block_region, [0])[block] == region)
        is_in_page = (np.append(blocks.page, [-1])[block] == page) & (has_words | is_beside)
        # Links are in one list if they stand alike in the same list element, or in none.
        holder = elements.trees.innermost(elements.tag.is_in(*_LISTS), element)
        holder = np.where(holder < 0, self.first_element[page], holder)
        in_list = dictionary_encode(pa.array(holder << 32 | or_zero(self.tag_path, element)))[0]
        first_list = np.minimum.accumulate(in_list[::-1])[::-1][np.searchsorted(page, page)]
        return {
            "region": region,
            "list": (in_list - first_list).astype(np.int32),
            "block": np.where(is_in_page, block - self.first_block[page], -1).astype(np.int32),
        }
