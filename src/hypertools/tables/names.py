"""Names of classes and relations, which match in any letter case and Unicode form."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode
from hypertools.arrays.numeric import Ints
from hypertools.errors import DataError
from hypertools.messages import plain_text, some_of

MOST_CLASSES = 1_000

log = logging.getLogger(__name__)


def name_key(name: str) -> str:
    """Class and relation names match in any letter case and Unicode form."""
    return unicodedata.normalize("NFKC", name).casefold()


def find_name(names: Sequence[str], wanted: str) -> int | None:
    folded = name_key(wanted)
    return next((n for n, name in enumerate(names) if name_key(name) == folded), None)


def choose_names(known: Sequence[str], wanted: Sequence[str], missing: str) -> list[int]:
    """The places of the wanted names, or of all. `missing` is the error, with `{}` for a name."""
    places = set()
    for name in wanted:
        if (place := find_name(known, name)) is None:
            raise DataError(f"{missing.replace('{}', name)}; there are {some_of(known)}")
        places.add(place)
    return sorted(places) if wanted else list(range(len(known)))


def encode_names(column: pa.ChunkedArray, where: str) -> tuple[Ints, list[str]]:
    """A code for each name. Names that differ in case or spacing take their commonest spelling."""
    code, values = dictionary_encode(column.cast(pa.string()))
    written = [" ".join(plain_text(name).split()) for name in values.to_pylist()]
    counts: Counter[str] = Counter()
    for name, count in zip(written, np.bincount(code).tolist()):
        counts[name] += count
    spelling = {name_key(name): name for name in sorted(counts, key=lambda n: (counts[n], n))}
    if len(spelling) > MOST_CLASSES:
        raise DataError(
            f"{where}: has {len(spelling):,} different classes; the limit is {MOST_CLASSES:,}"
        )
    names = sorted(spelling.values(), key=name_key)
    for key, name in spelling.items():
        if (bare := key.rstrip(".,;:!? ")) != key and bare in spelling:
            log.warning(
                "%s: %r and %r count as different; if they are the same, spell them alike",
                *(where, spelling[bare], name),
            )
    return np.array([names.index(spelling[name_key(name)]) for name in written], np.int64)[
        code
    ], names
