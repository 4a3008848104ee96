"""The markup of some pages, in memory, and the texts that their blocks make up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
from scipy.sparse import vstack

from hypertools.arrays.arrow import dictionary_encode, dictionary_encode_sorted
from hypertools.arrays.numeric import Bools, Ints, offsets_of
from hypertools.arrays.runs import Runs
from hypertools.arrays.sparse import Sparse, as_matrix, with_data
from hypertools.store.regions import BlockFlag

PASSAGE_WORDS = 15


@dataclass(frozen=True)
class Symbols:
    """One kind of symbol, such as tags."""

    amounts: Sparse  # shape (pages, terms), stored by rows
    terms: pa.Array  # sorted


@dataclass(frozen=True)
class Markup:
    symbols: dict[str, Symbols]
    paths: Runs  # for each page, the sorted hashes of its content's element paths
    in_menu: Bools  # whether the site's template links to the page

    def take(self, pages: Ints) -> "Markup":
        symbols = {
            kind: Symbols(own.amounts[pages], own.terms) for kind, own in self.symbols.items()
        }
        return Markup(symbols, self.paths.take(pages), self.in_menu[pages])


def kept_blocks(markup: pa.Table) -> tuple[Runs, dict[str, Bools]]:
    """The words in each block of each page, and the blocks of some texts without the template."""
    sizes = Runs.from_arrow(markup["block_words"])
    flags = Runs.from_arrow(markup["block_flags"]).values

    def has(flag: BlockFlag) -> Bools:
        return flags & int(flag) > 0

    return sizes, {
        "text": ~has(BlockFlag.TEMPLATE),
        "headings": has(BlockFlag.HEADING) & ~has(BlockFlag.TEMPLATE),
        "content": has(BlockFlag.CONTENT),
        "passages": has(BlockFlag.CONTENT) & (sizes.values >= PASSAGE_WORDS),
        "top_heading": has(BlockFlag.TOP_HEADING),
    }


def joined_markup(parts: Sequence[tuple[pa.Table, pa.Table]], in_menu: Bools) -> Markup:
    """From each part's rows of `markup`, and its table of `symbols`."""
    symbols = pa.concat_tables(own for _, own in parts)
    kind, kinds = dictionary_encode(symbols["kind"])
    column, terms, width = np.zeros(len(symbols), np.int32), [], 0
    for number in range(len(kinds)):
        rows = np.flatnonzero(kind == number)
        code, own_terms = dictionary_encode_sorted(symbols["term"].take(rows))
        column[rows], width = width + code, width + len(own_terms)
        terms.append(own_terms)
    firsts = offsets_of(np.array([len(own) for _, own in parts]))
    matrices = [
        with_data(
            as_matrix(Runs.from_arrow(markup["symbols"]).mapped(column[first:]), width),
            Runs.from_arrow(markup["amounts"]).values,
        )
        for (markup, _), first in zip(parts, firsts)
    ]
    matrix = vstack(matrices, format="csr").tocsc()
    bounds = pairwise(offsets_of(np.array([len(own) for own in terms])))
    by_kind = {
        name: Symbols(matrix[:, start:stop].tocsr(), own)
        for name, own, (start, stop) in zip(kinds.to_pylist(), terms, bounds)
    }
    return Markup(by_kind, Runs.from_arrow(pa.concat_tables(m for m, _ in parts)["paths"]), in_menu)
