"""The pages whose labels a model was trained on, as fingerprints that do not show their URLs."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from hypertools.arrays.numeric import Array, Bools, distinct, find_sorted

# The first 48 bits of a page's key, which are 8 characters of base64.
_BYTES, _DROPPED_BITS = 6, 16
_CHARACTERS_IN_A_LINE = 80
LINE = r"(?:[A-Za-z0-9+/]{8})+"


@dataclass(frozen=True, eq=False)
class SeenPages:
    fingerprints: Array = field(default_factory=lambda: np.zeros(0, np.uint64))  # sorted

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SeenPages) and np.array_equal(
            self.fingerprints, other.fingerprints
        )

    @classmethod
    def of_keys(cls, keys: Array) -> "SeenPages":
        return cls(distinct(keys >> _DROPPED_BITS))

    @classmethod
    def of_lines(cls, lines: Iterable[str]) -> "SeenPages":
        packed = np.frombuffer(base64.b64decode("".join(lines)), np.uint8).reshape(-1, _BYTES)
        padded = np.pad(packed, ((0, 0), (8 - _BYTES, 0)))
        return cls(distinct(padded.view(">u8").ravel().astype(np.uint64)))

    def lines(self) -> list[str]:
        packed = self.fingerprints.astype(">u8").view(np.uint8).reshape(-1, 8)[:, -_BYTES:]
        text = base64.b64encode(packed.tobytes()).decode()
        starts = range(0, len(text), _CHARACTERS_IN_A_LINE)
        return [text[start : start + _CHARACTERS_IN_A_LINE] for start in starts]

    def include(self, keys: Array) -> Bools:
        return find_sorted(self.fingerprints, keys >> _DROPPED_BITS) >= 0
