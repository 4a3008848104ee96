"""Arrow strings as bytes and offsets, and strings cut from bytes, without a loop in Python."""

from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints
from hypertools.arrays.runs import Runs

# An Arrow string view holds a string of up to 12 bytes itself, padded with zeros.
_INLINE = 12
# Row `n` keeps the first `n` of those bytes. Shape (13, 3).
_MASKS = (np.tri(_INLINE + 1, _INLINE, -1, np.uint8) * np.uint8(0xFF)).view(np.int32)


def as_strings(data: Array, offsets: Ints) -> pa.Array:
    buffers = pa.py_buffer(offsets.astype(np.int32, copy=False)), pa.py_buffer(data)
    return pa.StringArray.from_buffers(len(offsets) - 1, *buffers)


def bytes_of(texts: pa.Array) -> tuple[Array, Ints]:
    """The bytes that hold the strings, and where each starts and the last one ends."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return np.frombuffer(data, np.uint8, bounds[-1]), bounds


def cut(data: Array, starts: Ints, stops: Ints) -> pa.Array:
    """The strings `data[start:stop]`. They may overlap."""
    # Views may overlap, where offsets may not. A view is four int32: the length, and then
    # either the string, or its first four bytes, the number of its buffer and its start there.
    lengths = stops - starts
    padded = np.concatenate([data, np.zeros(_INLINE, np.uint8)])
    heads = np.ndarray(len(data) + 1, f"V{_INLINE}", padded, strides=(1,))[starts]
    inline = heads.view(np.int32).reshape(-1, 3) & _MASKS.take(lengths, 0, mode="clip")
    is_long = lengths > _INLINE
    columns = np.where(is_long, 0, inline[:, 1]), np.where(is_long, starts, inline[:, 2])
    views = np.stack([lengths, inline[:, 0], *columns], 1, dtype=np.int32, casting="same_kind")
    buffers = [None, pa.py_buffer(views), pa.py_buffer(padded)]
    return pa.Array.from_buffers(pa.string_view(), len(starts), buffers).cast(pa.string())


def count_bytes(texts: pa.Array, wanted: bytes) -> Ints:
    """How many of each string's bytes are among `wanted`."""
    data, offsets = bytes_of(texts)
    found = np.flatnonzero(reduce(np.logical_or, (data == byte for byte in wanted)))
    return np.diff(np.searchsorted(found, offsets))


def in_range(data: Array, first: str, last: str) -> Bools:
    """Which bytes are among some consecutive characters of ASCII."""
    found: Bools = data - np.uint8(ord(first)) <= ord(last) - ord(first)
    return found


def has_digit(texts: pa.Array) -> Bools:
    data, offsets = bytes_of(texts)
    return np.diff(np.searchsorted(np.flatnonzero(in_range(data, "0", "9")), offsets)) > 0


def identifier_words(names: pa.Array) -> tuple[Runs, pa.Array]:
    """The runs of ASCII letters in each name, as positions in a list of the distinct ones.

    `productCard__price` has product, card and price.
    """
    data, offsets = bytes_of(names)
    lowered = data | np.uint8(0x20)
    is_letter, is_small = in_range(lowered, "a", "z"), in_range(data, "a", "z")
    is_start = np.ones(len(data) + 1, bool)
    is_start[1:-1] = ~is_letter[:-1] | is_small[:-1] & ~is_small[1:]
    is_start[offsets] = True
    is_start = is_start[:-1] & is_letter
    letters = lowered[is_letter]
    starts = np.append(np.flatnonzero(is_start[is_letter]), [len(letters)])
    word, words = dictionary_encode(as_strings(letters, starts))
    return Runs(np.searchsorted(np.flatnonzero(is_start), offsets), word), words


def starts_with(texts: pa.Array, prefix: str) -> Bools:
    return to_numpy(pc.starts_with(texts, prefix))


def block_texts(texts: pa.Array, owner: Ints, starts: Ints) -> pa.Array:
    """Texts cut at some byte offsets, without a copy.

    Each text that is not empty has a cut at 0.
    """
    data, offsets = bytes_of(texts)
    return as_strings(data, np.append(offsets[owner] + starts, offsets[-1:]))
