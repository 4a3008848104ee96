"""Array helpers that every step shares."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]


def offsets_of(lengths: Array) -> Ints:
    """Where each run starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Ints:
    """`range(start, start + length)` for every pair, joined into one array."""
    offsets = offsets_of(lengths)
    positions: Ints = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return positions


def find_sorted(known: Array, wanted: Array) -> Ints:
    """The position of each wanted value in the sorted array `known`, or -1."""
    if not len(known):
        return np.full(len(wanted), -1)
    position = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
    return np.where(known[position] == wanted, position, -1)


def find_first(known: Array, wanted: Array) -> Ints:
    """The first position of each wanted value in `known`, or -1."""
    values, first = np.unique(known, return_index=True)
    return np.append(first, -1)[find_sorted(values, wanted)]


def run_starts(values: Array) -> Bools:
    """True where a value differs from the one before it."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def distinct(values: Array) -> Array:
    """The sorted distinct values. On large integer arrays this is much faster than np.unique."""
    values = np.sort(values)
    return values[run_starts(values)]


def slices(costs: Array, budget: float) -> list[slice]:
    """Consecutive slices that each cost about `budget`, or hold one item that costs more."""
    starts = np.flatnonzero(run_starts(offsets_of(costs)[:-1] // budget)).tolist()
    return [slice(a, b) for a, b in zip(starts, [*starts[1:], len(costs)])]


def best_among(score: Floats, allowed: Bools) -> Ints:
    """For each row, the allowed column with the highest score, or -1 if none is allowed."""
    return np.where(allowed.any(1), np.where(allowed, score, -np.inf).argmax(1), -1)


def stable_order(counts: Ints) -> Ints:
    """A stable argsort of numbers from 0 up. numpy does that in linear time for small types."""
    return np.argsort(counts.astype(np.min_scalar_type(counts.max(initial=0))), kind="stable")


def evenly_spaced(values: Ints, count: int) -> Ints:
    """At most `count` of the values, from the first to the last."""
    return values.take(np.linspace(0, len(values) - 1, min(count, len(values)), dtype=np.int64))
