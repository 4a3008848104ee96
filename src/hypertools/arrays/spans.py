"""Arrow strings as bytes and offsets, and strings cut from bytes, without a loop in Python."""

from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints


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
    # Every second string is a gap, perhaps of negative length, which `take` never reads.
    offsets = np.append(np.stack([starts, stops], 1), np.int32(len(data)))
    return as_strings(data, offsets).take(np.arange(0, 2 * len(starts), 2))


def count_bytes(texts: pa.Array, wanted: bytes) -> Ints:
    """How many of each string's bytes are among `wanted`."""
    data, offsets = bytes_of(texts)
    found = np.flatnonzero(reduce(np.logical_or, (data == byte for byte in wanted)))
    return np.diff(np.searchsorted(found, offsets))


def starts_with(texts: pa.Array, prefix: str) -> Bools:
    return to_numpy(pc.starts_with(texts, prefix))
