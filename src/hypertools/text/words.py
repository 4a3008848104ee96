"""What is known of each distinct word: its stem, its shape, and whether it is a stop word."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.store.stems import is_number, lower, stems_of

_ASCII_SHAPES = str.maketrans(
    {
        **dict.fromkeys(range(ord("a"), ord("z") + 1), "a"),
        **dict.fromkeys(range(ord("A"), ord("Z") + 1), "A"),
        **dict.fromkeys(range(ord("0"), ord("9") + 1), "0"),
    }
)
_REPEATS = re.compile(r"(?<=a)a+|(?<=AA)A+|(?<=0000)0+")
_LONGEST_SHAPE = 8


def shapes_of(words: list[str]) -> list[str]:
    """`Aa` for Smith, `AA000` for CS415, `0.00` for 3.11."""
    letters = "\n".join(word if word.isascii() else _in_ascii(word) for word in words)
    shapes = _REPEATS.sub("", letters.translate(_ASCII_SHAPES)).split("\n")
    return [shape[:_LONGEST_SHAPE] for shape in shapes[: len(words)]]


def _in_ascii(word: str) -> str:
    return "".join("0" if c.isdigit() else "A" if c.isupper() else "a" for c in word)


def describe_words(written: pa.Array, language: str, stop_words: Sequence[str]) -> pa.Table:
    """A number's stem is its shape, and it counts as a stop word."""
    letters = to_numpy(pc.ascii_is_alpha(written))
    small = letters & to_numpy(pc.ascii_is_lower(written))
    capital = (
        letters & to_numpy(pc.ascii_is_title(written)) & (to_numpy(pc.binary_length(written)) > 1)
    )
    rest = ~(small | capital)
    shapes = strings(["a", "Aa"]).take(capital.view(np.int8))
    shapes = pc.replace_with_mask(
        shapes, rest, strings(shapes_of(written.filter(rest).to_pylist()))
    )
    is_stop = pc.is_in(lower(written, language), strings(stop_words))
    return pa.table(
        {
            "word": written,
            "stem": stems_of(written, shapes, language),
            "shape": shapes,
            "stop": pc.or_(is_stop, is_number(written, shapes)),
        }
    )
