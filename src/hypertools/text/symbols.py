"""The terms of a page's markup: whole symbols such as tags and class words, each with an amount."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, hstack

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import Array, Ints
from hypertools.arrays.runs import Runs
from hypertools.arrays.spans import identifier_words
from hypertools.arrays.sparse import Sparse, as_matrix, mapping, presence, with_data
from hypertools.store.regions import Region
from hypertools.text.layout import layout_of
from hypertools.text.structure import PartStructure

_SHORT_TEXT_WORDS = 4
_LONGEST_SYMBOL = 60
# The metadata that says what a page is.
_TYPED = ("og:type", "@type", "itemtype", "itemprop", "twitter:card")


class Bag(NamedTuple):
    amounts: Sparse  # shape (pages, terms)
    terms: pa.Array


def _bag(pages: int, page: Ints, code: Ints, terms: pa.Array, amounts: Array | None = None) -> Bag:
    """`page` is sorted. A product sums the repeats."""
    rows = as_matrix(Runs(np.searchsorted(page, np.arange(pages + 1)), code), len(terms))
    counts = rows if amounts is None else with_data(rows, amounts)
    return Bag(counts @ mapping(np.arange(len(terms)), len(terms)), terms)


def _class_words(s: PartStructure) -> Bag:
    """The words of `class` and `id`."""
    of_class, words = identifier_words(s.classes.names)
    length = to_numpy(pc.binary_length(words))
    of_class = of_class.where(((length > 1) & (length <= _LONGEST_SYMBOL))[of_class.values])
    chosen = np.flatnonzero(s.is_content | s.tag.is_in("html", "body"))
    classes = _bag(s.pages, s.page[chosen], s.classes.code[chosen], s.classes.names).amounts
    return Bag(classes @ as_matrix(of_class, len(words)), words)


def _tag_pairs(s: PartStructure) -> Bag:
    child = np.flatnonzero(s.is_content & (s.trees.parent >= 0))
    pair = s.tag.code[s.trees.parent[child]] * len(s.tag.names) + s.tag.code[child]
    code, pairs = dictionary_encode(pa.array(pair))
    outer, inner = (
        s.tag.names.take(tags) for tags in np.divmod(to_numpy(pairs), max(len(s.tag.names), 1))
    )
    return _bag(s.pages, s.page[child], code, pc.binary_join_element_wise(outer, inner, ">"))


def _short_texts(s: PartStructure, tokens: Runs, words: pa.Array) -> Bag:
    """Blocks of a few words, such as "add to cart", with every number as 0."""
    is_short = (tokens.lengths > 0) & (tokens.lengths <= _SHORT_TEXT_WORDS)
    short = np.flatnonzero(is_short & (s.region <= Region.SHARED.value) & ~s.is_template)
    own = tokens.take(short)
    used, word = np.unique(own.values, return_inverse=True)
    plain = pc.replace_substring_regex(pc.utf8_lower(words.take(used)), "[0-9][0-9.]*", "0")
    lists = pa.ListArray.from_arrays(own.offsets.astype(np.int32), plain.take(word))
    return _bag(s.pages, s.block_page[short], *dictionary_encode(pc.binary_join(lists, "_")))


def _declared_types(pages: int, metadata: pa.Array) -> Bag:
    entries, page = metadata.flatten(), to_numpy(pc.list_parent_indices(metadata))
    name, is_typed = (
        entries.field("name"),
        to_numpy(pc.is_in(entries.field("name"), strings(_TYPED))),
    )
    value = pc.replace_substring_regex(
        pc.utf8_lower(entries.field("value").filter(is_typed)), ".*[/#]", ""
    )
    # JSON-LD and microdata name the same types.
    prefix = pc.replace_substring_regex(name.filter(is_typed), "^(@|item)type$", "type")
    types = pc.utf8_slice_codeunits(
        pc.binary_join_element_wise(prefix, value, ":"), 0, _LONGEST_SYMBOL
    )
    types = pc.replace_substring_regex(types, r"\s+", "_")
    bag = _bag(pages, page[is_typed], *dictionary_encode(types))
    return Bag(presence(bag.amounts), bag.terms)


def symbols_of(
    s: PartStructure, tokens: Runs, words: pa.Array, metadata: pa.Array
) -> dict[str, Bag]:
    """Each kind of symbol. `tokens` has the words of each block."""
    held = np.flatnonzero(s.in_content & (s.block_element >= 0))
    layout = layout_of(s, tokens.lengths)
    return {
        "tag_pairs": _tag_pairs(s),
        "text_tags": _bag(
            s.pages,
            s.block_page[held],
            s.tag.code[s.block_element[held]],
            s.tag.names,
            tokens.lengths[held],
        ),
        "classes": _class_words(s),
        "declared_types": _declared_types(s.pages, metadata),
        "short_texts": _short_texts(s, tokens, words),
        "layout": Bag(
            csr_array(np.stack([*layout.values()], 1).astype(np.float32)), strings([*layout])
        ),
    }


def joined_bags(bags: Mapping[str, Bag]) -> tuple[Sparse, pa.Table]:
    """All kinds as one matrix of pages by symbols, and the kind and term of each symbol."""
    matrix = hstack([bag.amounts for bag in bags.values()], format="csr")
    matrix.eliminate_zeros()
    kinds = pa.concat_arrays([pa.repeat(kind, len(bag.terms)) for kind, bag in bags.items()])
    table = pa.table(
        {"kind": kinds, "term": pa.concat_arrays([bag.terms for bag in bags.values()])}
    )
    return matrix, table
