"""Cutting text into words, in any script."""

import re
import string
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import offsets_of
from hypertools.arrays.runs import Runs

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


def normalise(text: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))


def tokenise(texts: pa.Array) -> tuple[Runs, pa.Array]:
    """The words of each text, as positions in a list of the distinct words as written.

    Text is first split at spaces, which is fast. Only the distinct pieces that hold more than
    letters then meet the regular expression.
    """
    split = pc.ascii_split_whitespace(texts)
    piece, pieces = dictionary_encode(split.flatten())
    pieces = pc.ascii_trim(pieces, string.punctuation)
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
    tokens = of_piece.to_arrow().take(row[piece])
    return Runs(to_numpy(tokens.offsets)[to_numpy(split.offsets)], to_numpy(tokens.values)), words
