"""The stems of words, and which release of Snowball makes them."""

from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import snowballstemmer
import Stemmer

from hypertools.arrays.arrow import dictionary_encode, strings
from hypertools.errors import UsageError

# Releases stem some words differently, so a model and an index each name theirs.
INSTALLED_STEMMER = "snowball_" + "_".join(Stemmer.version().split(".")[:2])


def languages() -> list[str]:
    return sorted(snowballstemmer.algorithms())


def check_language(language: str) -> str:
    if language.lower() not in languages():
        raise UsageError(f"--language {language}: Snowball has only {', '.join(languages())}")
    return language.lower()


@cache
def _stemmer(language: str) -> Any:
    stemmer = snowballstemmer.stemmer(language)
    stemmer.maxCacheSize = 0  # no word is stemmed twice
    return stemmer


def lower(words: pa.Array, language: str) -> pa.Array:
    if language == "turkish":
        words = pc.replace_substring(words, "I", "ı")
    return pc.utf8_lower(words)


def is_number(words: pa.Array, shapes: pa.Array) -> pa.Array:
    digits = pc.utf8_is_numeric(pc.replace_substring(words, ".", ""))
    return pc.and_(digits, pc.starts_with(shapes, "0"))


def stems_of(words: pa.Array, shapes: pa.Array, language: str) -> pa.Array:
    """A number's stem is its shape."""
    code, lowered = dictionary_encode(lower(words, language))
    stems = strings(_stemmer(language).stemWords(lowered.to_pylist()))
    stems = pc.if_else(pc.equal(stems, ""), lowered, stems)
    return pc.if_else(is_number(words, shapes), shapes, stems.take(code))
