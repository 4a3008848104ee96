"""One kind of a page's evidence as a sentence, with its best examples, for many pages at once."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode_sorted, strings
from hypertools.arrays.numeric import Ints, offsets_of, slices
from hypertools.arrays.sparse import mapping, per_entry, row_maxima, scale_rows, with_data
from hypertools.explain.kinds import Contest
from hypertools.features.places import PLACES, place
from hypertools.features.views import VIEWS
from hypertools.rules.wording import found_in_words, subject
from hypertools.score.weight_block import WeightBlock
from hypertools.store.web import Web

_MOST_WORDS, _MOST_OTHERS = 3, 2
# An example must count for this share of the best one.
_LEAST_SHARE = 0.25
_ENTRIES_AT_ONCE = 1 << 22
_TITLE_LETTERS = 50
# A page that links to this many is a list.
_LIST_LINKS = 5
# At these places one page says more than its words would.
BY_TITLE = {
    "linking_pages": "It is linked from",
    "linked_pages": "It links to",
    "mutual_pages": "It links both ways with",
    "parent_page": "It is a subpage of",
}


def best_examples(
    web: Web, block: WeightBlock, contest: Contest, most: int
) -> tuple[Ints, pa.Array]:
    """Shape (pages, most): what adds most and is plainest, or -1, as numbers among the names."""
    source, where = VIEWS[block.view].source, place(web, block.place)
    terms = block.model_terms.take(block.term)
    example, names = dictionary_encode_sorted(source.example_of(terms))
    merging = scale_rows(mapping(example, len(names)), source.plainness(terms))
    width = block.value.shape[1] + 1
    _, first, pair = np.unique(
        (contest.winner + 1) * width + contest.rival + 1, return_index=True, return_inverse=True
    )
    weights = block.value @ contest.contrast[first].T  # shape (terms, pairs of classes)
    _, first, same = np.unique(
        where.readings(contest.pages) * len(first) + pair, return_index=True, return_inverse=True
    )
    reader, sizes = where.reader(block.matrix)
    best = np.full((len(first), most), -1)
    for part in slices(sizes[contest.pages[first]], _ENTRIES_AT_ONCE):
        read = reader(contest.pages[first[part]])
        amounts = (
            with_data(read, read.data * weights[read.indices, per_entry(read, pair[first[part]])])
            @ merging
        )
        amounts.sort_indices()
        least = _LEAST_SHARE * row_maxima(amounts, amounts.data)[0]
        for rank in range(most):
            amount, entry = row_maxima(amounts, amounts.data)
            found = (amount > 0) & (amount >= least)
            best[part][found, rank] = amounts.indices[entry[found]]
            amounts.data[entry[found]] = 0
    return best[same], names


def _listed(items: pa.Array, counts: Ints) -> pa.Array:
    """Each run of items as in a sentence: a, b and c. An empty run gives null."""
    offsets = offsets_of(counts)
    left = np.repeat(offsets[1:], counts) - np.arange(len(items)) - 1
    parts = pc.binary_join_element_wise(
        items, strings(["", " and ", ", "]).take(np.minimum(left, 2)), ""
    )
    return pc.binary_join(
        pa.ListArray.from_arrays(offsets.astype(np.int32), parts, mask=pa.array(counts == 0)), ""
    )


def with_examples(web: Web, block: WeightBlock, contest: Contest, name: str) -> pa.Array:
    """`name` is the place to speak of: the block's, or the page where that is the same."""
    view = VIEWS[block.view]
    best, names = best_examples(
        web, block, contest, _MOST_WORDS if view.source.has_stems else _MOST_OTHERS
    )
    row, rank = np.nonzero(best >= 0)
    if not len(row):
        return pa.nulls(len(best), pa.string())
    where = place(web, name)
    _, first, same = np.unique(
        where.readings(contest.pages[row]) * len(names) + best[row, rank],
        return_index=True,
        return_inverse=True,
    )
    words = view.source.examples_in_words(
        web, where, contest.pages[row[first]], names.take(best[row, rank][first])
    )
    if PLACES[name].is_plural and not view.source.has_stems:
        words = pc.replace_substring_regex(words, r"\bits\b", "their")
    before, _, after = found_in_words(name, block.view, ["\0"]).partition("\0")
    listed = _listed(words.take(same), np.bincount(row, minlength=len(best)))
    return view.source.shortened(
        pc.binary_join_element_wise(f"{subject(name)} {before}", listed, after, "")
    )


def with_a_title(web: Web, blocks: Sequence[WeightBlock], contest: Contest) -> pa.Array:
    """For the blocks of one place of `BY_TITLE`: the page there that adds most."""
    name = blocks[0].place
    sums = np.sum([block.matrix @ block.value for block in blocks], 0)
    read = place(web, name).shares(contest.pages, len(web))
    read.sort_indices()
    amounts = read.data * np.einsum(
        "ec,ec->e", sums[read.indices], contest.contrast[per_entry(read, np.arange(read.shape[0]))]
    )
    witness = read.indices[row_maxima(read, amounts)[1]]
    is_list = (web.graph.degree[witness] >= _LIST_LINKS) & (name == "linking_pages")
    verb = strings([BY_TITLE[name], "It is listed on"]).take(is_list.astype(np.int8))
    return pc.binary_join_element_wise(verb, ' "', short_titles(web, witness), '"', "")


def short_titles(web: Web, pages: Ints) -> pa.Array:
    """Cut at a word, and with the URL for a page that has none."""
    title = web.title.take(pages)
    cut = pc.replace_substring_regex(
        pc.utf8_slice_codeunits(title, 0, _TITLE_LETTERS + 1), r"[\s|\p{Pd}:,-]+\S*$", ""
    )
    title = pc.if_else(
        pc.greater(pc.utf8_length(title), _TITLE_LETTERS),
        pc.binary_join_element_wise(cut, "…", ""),
        title,
    )
    return pc.if_else(pc.equal(title, ""), web.url.take(pages), title)
