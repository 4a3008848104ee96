"""What a site repeats on its pages, and the main text that is left without it."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, dictionary_encode, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, distinct, offsets_of, ranges
from hypertools.arrays.spans import block_texts
from hypertools.arrays.trees import mixed
from hypertools.store.regions import Region

# A site is judged by at most this many of its pages, evenly spread.
_SAMPLED_PAGES = 200
_LEAST_REPEATS = 3
# A block that more than this share of the pages has in one place is no page's main content.
_SHARED_FROM = 0.3
# It is part of the template if the markup sets it aside too, or else if nearly every page has it.
_TEMPLATE_FROM = 0.9
_SHORTEST_DUPLICATE_BYTES = 30


@dataclass(frozen=True)
class SiteBlocks:
    """Some pages' blocks once their sites are known. The arrays have shape (blocks,)."""

    page: Ints
    region: Ints
    is_template: Bools
    main_text: pa.Array  # of each page


def sampled_pages(site: Ints, first: int, stop: int) -> Ints:
    """The pages by which the sites of some pages are judged. `site` is sorted."""
    sites = distinct(site[first:stop])
    starts, stops = np.searchsorted(site, sites), np.searchsorted(site, sites, "right")
    counts = np.minimum(stops - starts, _SAMPLED_PAGES)
    steps = ranges(np.zeros(len(counts), np.int64), counts)
    pages: Ints = starts.repeat(counts) + steps * (stops - starts).repeat(counts) // counts.repeat(
        counts
    )
    return pages


def find_template(content: pa.Table, site: Ints, is_sampled: Bools, pages: int) -> SiteBlocks:
    """Of the first `pages` of `content`. The rest are sampled pages that lie in other parts."""
    lists = combine_chunks(content["blocks"])
    blocks, page = lists.flatten(), to_numpy(pc.list_parent_indices(lists))
    texts = block_texts(combine_chunks(content["text"]), page, to_numpy(blocks.field("start")))
    texts = pc.ascii_trim(texts, " ")
    text = dictionary_encode(texts)[0].astype(np.uint64)
    key = mixed(text << 32 | to_numpy(blocks.field("path"))) + site[page].astype(np.uint64)
    share = _repeats(key, page, is_sampled) / np.bincount(site, is_sampled)[site][page]
    region = to_numpy(blocks.field("region"))
    is_shared, is_content = share > _SHARED_FROM, region <= Region.EXTRA
    is_everywhere = (share >= _TEMPLATE_FROM) & ~to_numpy(blocks.field("in_article"))
    is_template = is_shared & ~is_content | is_everywhere
    # A page that has nothing of its own, such as one of many copies, keeps what it shares.
    has_own = (np.bincount(page, is_content & ~is_shared) > 0)[page]
    is_template &= has_own | ~is_content
    region = np.where(is_shared & is_content & has_own, np.int8(Region.SHARED), region)
    own = slice(int(np.searchsorted(page, pages)))
    main_text = _main_texts(texts[own], text[own], page[own], region[own], pages)
    return SiteBlocks(page[own], region[own], is_template[own], main_text)


def _repeats(key: Array, page: Ints, is_sampled: Bools) -> Ints:
    """For each block, how many sampled pages have one with its key, or 0 if only a few do."""
    kind, kinds = dictionary_encode(pa.array(key))
    counted = is_sampled[page]
    pairs = distinct(kind[counted].astype(np.int64) << 32 | page[counted])
    pages = np.bincount(pairs >> 32, minlength=len(kinds))
    return np.where(pages >= _LEAST_REPEATS, pages, 0)[kind]


def _main_texts(texts: pa.Array, text: Array, page: Ints, region: Ints, pages: int) -> pa.Array:
    """Each page's main blocks, one to a line. `text` numbers the distinct texts."""
    kept = region == Region.MAIN
    # Pages often hold a passage twice, for wide screens and for narrow ones.
    long = np.flatnonzero(kept & (to_numpy(pc.binary_length(texts)) > _SHORTEST_DUPLICATE_BYTES))
    first = np.unique(page[long].astype(np.uint64) << 32 | text[long], return_index=True)[1]
    kept[long] = False
    kept[long[first]] = True
    offsets = offsets_of(np.bincount(page[kept], minlength=pages)).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, texts.filter(kept)), "\n")
