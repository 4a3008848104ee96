"""Cutting text into words, in any script."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import offsets_of
from hypertools.arrays.runs import Runs
from hypertools.arrays.spans import as_strings, bytes_of, in_range

LONGEST_WORD_BYTES = 128
# Scripts that put no spaces between words give a token per character; pairs then stand for words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD = regex.compile(
    rf"(?V1)[0-9]+(?:\.[0-9]+)+|[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]*"
    rf"|[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*|\n"
)
_ASCII_WORD = re.compile(r"[0-9]+(?:\.[0-9]+)+|[A-Za-z0-9]+|\n")  # the same, and much faster
# Soft hyphens and joiners lie inside words, unseen.
_INVISIBLE = regex.compile("[\xad\u200c\u200d\u2060]")
_SPACE = ord(" ")
# For each byte, a space if it can be no part of a word.
_SPACED = bytes(b if b > 127 or chr(b).isalnum() or chr(b) == "." else _SPACE for b in range(256))


def normalise(text: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


def tokenise(texts: pa.Array) -> tuple[Runs, pa.Array]:
    """The words of each text, as positions in a list of the distinct words as written.

    What a site repeats is cut up once. Text is first split at ASCII's spaces and punctuation,
    which is fast. Only the distinct pieces that hold more than letters then meet the regular
    expression.
    """
    text, distinct_texts = dictionary_encode(texts)
    of_text, pieces = _pieces(distinct_texts)
    is_plain = to_numpy(pc.ascii_is_alnum(pieces))
    is_ascii = to_numpy(pc.string_is_ascii(pieces))
    plain, simple, other = map(np.flatnonzero, (is_plain, is_ascii & ~is_plain, ~is_ascii))
    lines = ["\n".join([*pieces.take(some).to_pylist(), ""]) for some in (simple, other)]
    found = strings(_ASCII_WORD.findall(lines[0]) + WORD.findall(normalise(lines[1])))
    is_end = to_numpy(pc.equal(found, "\n"))
    counts = np.diff(np.flatnonzero(is_end), prepend=-1) - 1
    word, words = dictionary_encode(pa.concat_arrays([pieces.take(plain), found.filter(~is_end)]))
    of_piece = Runs(offsets_of(np.concatenate([np.ones(len(plain), np.int64), counts])), word)
    of_piece = of_piece.where((to_numpy(pc.binary_length(words)) <= LONGEST_WORD_BYTES)[word])

    row = np.empty(len(pieces), np.int32)
    row[np.concatenate([plain, simple, other])] = np.arange(len(pieces))
    tokens = of_piece.take(row.take(of_text.values))
    return Runs(tokens.offsets.take(of_text.offsets), tokens.values).take(text), words


def _pieces(texts: pa.Array) -> tuple[Runs, pa.Array]:
    """The pieces of each text, as positions in a list of pieces. Few of those repeat."""
    written, offsets = bytes_of(texts)
    # One more byte lets the last dot be asked what follows it.
    data = np.frombuffer(bytearray(written.data).translate(_SPACED) + b" ", np.uint8)
    dots = np.flatnonzero(data == ord("."))
    before, after = (
        in_range(side, "0", "9") | (side > 127) for side in (data[dots - 1], data[dots + 1])
    )
    data[dots[~(before & after)]] = _SPACE
    is_space = data == _SPACE
    is_start = np.zeros(len(data), bool)
    np.greater(is_space[:-1], is_space[1:], out=is_start[1:])
    is_start[offsets] = True
    # A piece keeps the spaces after it, so nothing is copied.
    starts = np.flatnonzero(is_start)
    piece, pieces = dictionary_encode(as_strings(data, starts))
    return Runs(np.searchsorted(starts, offsets), piece), pc.ascii_trim(pieces, " .")
