"""What the index keeps of a part's structure and metadata."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, distinct, find_first, run_starts
from hypertools.arrays.runs import Runs
from hypertools.store.regions import BlockFlag
from hypertools.text.structure import PartStructure
from hypertools.text.symbols import joined_bags, symbols_of

_DESCRIPTIONS = ("description", "og:description")
_MOUNT_IDS = "#(root|app|__next|__nuxt|___gatsby)$"
_LOADING_WORDS = 3  # as in "Loading, please wait"
_NOTICE_WORDS = 40  # as in "You need to enable JavaScript to run this app"


def descriptions(metadata: pa.Array) -> pa.Array:
    """Each page's first description of itself, or an empty text."""
    entries, page = metadata.flatten(), to_numpy(pc.list_parent_indices(metadata))
    rows = np.flatnonzero(to_numpy(pc.is_in(entries.field("name"), strings(_DESCRIPTIONS))))
    first = np.append(rows, [-1])[find_first(page[rows], np.arange(len(metadata)))]
    return entries.field("value").take(pa.array(first, mask=first < 0)).fill_null("")


def headings_above(s: PartStructure, source: Ints, block: Ints) -> pa.Array:
    """For each link, the text of the last heading before its block, unless that is the
    template's.
    """
    headings = np.flatnonzero(s.in_heading & ~s.is_template & (2 * s.link_bytes < s.block_bytes))
    row = np.searchsorted(s.block_page, source) + block
    above = np.append(headings, [-1])[np.searchsorted(headings, row) - 1]
    is_found = (block >= 0) & (above >= 0) & (np.append(s.block_page, [-1])[above] == source)
    texts = s.texts.take(pa.array(above, mask=~is_found)).fill_null("")
    return pc.ascii_trim(pc.utf8_slice_codeunits(texts, 0, 100), " ")


def _block_flags(s: PartStructure) -> Array:
    headings = np.flatnonzero(s.in_heading & s.in_content)
    is_h1 = s.of_blocks(s.trees.within(s.tag.where("h1")))[headings]
    headings = headings[np.lexsort((~is_h1, s.block_page[headings]))]
    flags = (
        s.is_template * np.uint8(BlockFlag.TEMPLATE)
        | s.in_content * np.uint8(BlockFlag.CONTENT)
        | s.in_heading * np.uint8(BlockFlag.HEADING)
    )
    flags[headings[run_starts(s.block_page[headings])]] |= np.uint8(BlockFlag.TOP_HEADING)
    return flags


def markup_tables(
    s: PartStructure,
    tokens: Runs,
    words: pa.Array,
    metadata: pa.Array,
    description: Runs,
    folders: Runs,
) -> tuple[pa.Table, pa.Table]:
    """The part's rows of `markup` and of `symbols`. `tokens` has the words of each block."""
    pages = np.arange(s.pages + 1)
    blocks = np.searchsorted(s.block_page, pages)
    amounts, symbols = joined_bags(symbols_of(s, tokens, words, metadata))
    paths = distinct(s.page.take(s.content) << 32 | s.paths.take(s.content))
    columns = {
        "description_words": description,
        "folders_words": folders,
        "block_words": Runs(blocks, tokens.lengths),
        "block_flags": Runs(blocks, _block_flags(s)),
        "symbols": Runs(amounts.indptr, amounts.indices),
        "amounts": Runs(amounts.indptr, amounts.data),
        "paths": Runs(np.searchsorted(paths >> 32, pages), paths.astype(np.uint32)),
    }
    return pa.table({name: runs.to_arrow() for name, runs in columns.items()}), symbols


def has_text(s: PartStructure, words: Ints, link_sources: Ints) -> Bools:
    """False for a shell that a script would fill, and for a page with no word and no link."""

    def count(blocks: Bools) -> Array:
        return np.bincount(s.block_page, words * blocks, s.pages)

    in_noscript = s.of_blocks(s.trees.within(s.tag.where("noscript")))
    shown, notice = count(~in_noscript), count(in_noscript)
    elements = np.flatnonzero((shown <= _LOADING_WORDS).take(s.page))  # no other page is a shell
    classes = s.classes.names.take(s.classes.code[elements])
    is_mount = to_numpy(pc.match_substring_regex(classes, _MOUNT_IDS))
    is_mount = is_mount | s.tag.take(elements).is_in("app-root")
    awaits_script = np.bincount(s.page[elements], is_mount, s.pages) > 0
    is_shell = (shown <= _LOADING_WORDS * awaits_script) & (notice <= _NOTICE_WORDS)
    # Frames and image maps are content, though they have no words.
    has_links = (np.bincount(link_sources, minlength=s.pages) > 0) & (notice == 0) & ~awaits_script
    found: Bools = ~is_shell | has_links
    return found
