"""Matching many patterns, in which `*` stands for any characters, against many texts.

Each pattern is tried only on the texts that could fit it: those with its beginning, or else those
that hold its rarest n-gram.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, to_numpy
from hypertools.arrays.numeric import Array, Ints, distinct, offsets_of, run_starts, slices
from hypertools.arrays.runs import Runs
from hypertools.arrays.spans import bytes_of

# An n-gram has up to this many bytes, so that it fits in one uint64.
_WIDTH = 8
_BYTES_AT_ONCE = 1 << 22
# Searching for n-grams costs about as much as trying this many patterns on every text.
_WORTH_A_SEARCH = 30


def _like(texts: pa.Array, pattern: str) -> pa.Array:
    # Not `match_like`, whose short cuts misread a backslash.
    return pc.match_substring_regex(texts, f"(?s)^{'.*'.join(map(re.escape, pattern.split('*')))}$")


def matching(texts: pa.Array, patterns: Sequence[str]) -> Iterator[Ints]:
    """For each pattern, the positions of the texts that fit it, in no order."""
    if not patterns:
        return
    order = to_numpy(pc.sort_indices(texts)).astype(np.int64)
    texts = texts.take(order)
    prefixes = np.array([pattern.partition("*")[0] for pattern in patterns], object)
    starts, stops = np.searchsorted(to_numpy(texts), [prefixes, prefixes + "\U0010ffff"])
    holders: dict[int, Ints] = {}
    if (stops - starts).sum() > _WORTH_A_SEARCH * len(texts):
        holders = _holders(texts, patterns)
    for number, (pattern, start, stop) in enumerate(zip(patterns, starts, stops)):
        if number in holders:
            rows = holders[number][slice(*np.searchsorted(holders[number], [start, stop]))]
            yield order[rows[to_numpy(_like(texts.take(rows), pattern))]]
        else:
            yield order[start:stop][to_numpy(_like(texts[start:stop], pattern))]


def _holders(texts: pa.Array, patterns: Sequence[str]) -> dict[int, Ints]:
    """For each pattern that has text after a star, the texts that hold its rarest n-gram."""
    literals = [
        (number, literal)
        for number, pattern in enumerate(patterns)
        for literal in pattern.encode().split(b"*")[1:]
        if literal
    ]
    if not literals:
        return {}
    owner, width, value = _ngrams(literals)
    # Rarity is estimated on a sample. An n-gram that it misses is rare enough.
    size = min(len(texts), 4 * len(patterns))
    sample = texts.take(np.random.default_rng(0).choice(len(texts), size, replace=False))
    found, ngram = _search(sample, width, value)
    shared_by = np.bincount(ngram)[ngram]
    order = np.lexsort((shared_by, -width, found.lengths[ngram], owner))
    rarest = order[run_starts(owner[order])]
    found, ngram = _search(texts, width[rarest], value[rarest])
    return dict(zip(owner[rarest].tolist(), map(found.row, ngram.tolist())))


def _ngrams(literals: Sequence[tuple[int, bytes]]) -> tuple[Ints, Ints, Array]:
    """Every n-gram of some (pattern number, text between stars): its pattern, width and value."""
    owners, contents = zip(*literals)
    lengths = np.array([*map(len, contents)])
    literal = np.repeat(np.arange(len(literals)), lengths)
    width = np.minimum(lengths, _WIDTH)[literal]
    fits = np.arange(len(literal)) + width <= offsets_of(lengths)[1:][literal]
    value = _windows(np.frombuffer(b"".join(contents), np.uint8)) & _mask(width)
    return np.array(owners)[literal[fits]], width[fits], value[fits]


def _windows(data: Array) -> Array:
    """The eight bytes from each position on, as a uint64."""
    padded = np.append(data, np.zeros(_WIDTH, np.uint8))
    return np.ndarray(len(data), "<u8", padded, strides=(1,))


def _mask(width: Ints) -> Array:
    mask: Array = ~np.uint64(0) >> (8 * (_WIDTH - width)).astype(np.uint64)
    return mask


def _search(texts: pa.Array, width: Ints, value: Array) -> tuple[Runs, Ints]:
    """The texts that hold each distinct n-gram, and the row there of each given n-gram.

    An n-gram that runs from one text into the next counts too, which does no harm.
    """
    data, offsets = bytes_of(texts)
    ngram, pairs, count = np.empty(len(width), np.int64), [], 0
    for size in distinct(width):
        code, wanted = dictionary_encode(pa.array(value[width == size]))
        ngram[width == size] = count + code
        for some in slices(np.diff(offsets), _BYTES_AT_ONCE):
            start = offsets[some.start]
            windows = _windows(data[start : offsets[some.stop]]) & _mask(size)
            which = to_numpy(pc.index_in(windows, wanted).fill_null(-1))
            at = np.flatnonzero(which >= 0)
            text = np.searchsorted(offsets, start + at, "right") - 1
            pairs.append((count + which[at].astype(np.int64)) * len(texts) + text)
        count += len(wanted)
    row, text = np.divmod(distinct(np.concatenate(pairs)), len(texts))
    return Runs(offsets_of(np.bincount(row, minlength=count)), text), ngram
