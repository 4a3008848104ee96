"""Splitting the HTML of many pages into tags and text at once, as `Markup` spells it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import count

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Ints, offsets_of
from hypertools.arrays.spans import as_strings, bytes_of
from hypertools.crawl.html import markup

SPACE = ord(" ")
_OPENS, _CLOSES = b"<>"
# Follows every page, so that nothing runs on into the next. Long enough to read a name from.
_PAGE_END = b"<page-end>"


class Role(IntEnum):
    """From SPACE on, a tag parts words. From EDGE on, it also ends a block."""

    INLINE = 0
    LINK = 1
    SPACE = 2
    EDGE = 3
    HEADING = 4


_ROLES = {
    **dict.fromkeys(markup.INLINE, Role.INLINE),
    **dict.fromkeys(markup.SPACES, Role.SPACE),
    **dict.fromkeys(markup.HEADINGS, Role.HEADING),
    "a": Role.LINK,
}
# Each of these names fits in one number.
_NAMES = np.array([name.encode() for name in _ROLES], "S8").view("<u8")
# A table of these names, in which no two share a slot.
_SLOTS = next(n for n in count(len(_NAMES)) if len(set((_NAMES % n).tolist())) == len(_NAMES))
_NAME_IN_SLOT, _ROLE_IN_SLOT = np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, np.uint8)
_NAME_IN_SLOT[_NAMES % _SLOTS], _ROLE_IN_SLOT[_NAMES % _SLOTS] = _NAMES, [*_ROLES.values()]


@dataclass(frozen=True)
class Tags:
    """For each tag: its first and last place in `html`, its role, and whether it is an end tag.

    `page_ends` has the number of each page's last tag. `text` has single spaces and no escapes.
    """

    html: Array
    start: Ints
    close: Ints
    role: Array
    is_end: Bools
    page_ends: Ints
    text: Array
    _before_cleaning: Ints
    _kept: "_PrefixCounts"

    def places(self, tags: Ints) -> Ints:
        """Where these tags stood in `text`."""
        return self._kept.before(self._before_cleaning[tags])


def split(pages: Sequence[bytes]) -> Tags:
    html = np.frombuffer(bytearray(_PAGE_END).join([*pages, b""]), np.uint8)
    bounds = _bounds(html)
    start, close = bounds[0::2], bounds[1::2]
    second = html[start + 1]
    is_end = second == ord("/")
    role = _roles(html, start + 1 + is_end)
    role[second == ord("?")] = Role.INLINE
    ends = offsets_of(np.array([len(page) + len(_PAGE_END) for page in pages]))[1:]
    page_ends = np.searchsorted(start, ends) - 1

    # Texts and tags take turns. A tag that parts words gives its last byte to the next text.
    parts_words = role >= Role.SPACE
    html[close[parts_words]] = SPACE
    offsets = np.concatenate([[0], bounds, [len(html)]], dtype=np.int32)
    offsets[2::2] += ~parts_words
    texts = as_strings(html, offsets).filter(np.tile([True, False], len(start) + 1)[:-1])
    text, text_offsets = bytes_of(texts)
    text, keep = _clean(text)
    return Tags(
        html,
        start,
        close,
        role,
        is_end,
        page_ends,
        text[keep],
        text_offsets[1:],
        _PrefixCounts(keep),
    )


def _bounds(html: Array) -> Ints:
    """The first and the last byte of each tag, in turn."""
    found = np.flatnonzero(html | (_OPENS ^ _CLOSES) == _CLOSES)
    opens = html[found] == _OPENS
    # In broken markup, the name of a tag or of an attribute can hold a `<`.
    inside = np.flatnonzero(opens[1:] & opens[:-1]) + 1
    return np.delete(found, inside) if len(inside) else found


def _roles(html: Array, name_starts: Ints) -> Array:
    eight = np.ndarray(len(html) - 7, "<u8", html.data, strides=(1,))[name_starts]
    letters = eight.view(np.uint8)
    stops = ((letters == SPACE) | (letters == _CLOSES)).view("<u8")
    before_first_stop = (stops - 1) & ~stops
    name = eight & before_first_stop
    slot = (name - name // _SLOTS * _SLOTS).view(np.int64)  # numpy's `%` is far slower
    return np.where(_NAME_IN_SLOT[slot] == name, _ROLE_IN_SLOT[slot], np.uint8(Role.EDGE))


def _clean(escaped: Array) -> tuple[Array, Bools]:
    """The text with each escape's meaning at both its ends, and which of its bytes to keep."""
    text = np.maximum(escaped, SPACE)  # control codes count as white space
    escapes = np.flatnonzero(text == ord("&"))
    kind = text[escapes + 1]
    found = {escape: escapes[kind == ord(escape[1])] for escape in markup.ESCAPES}
    for escape, meaning in markup.ESCAPES.items():
        for offset in (0, len(escape) - 1):
            text[offset:][found[escape]] = SPACE if meaning.isspace() else ord(meaning)
    filled = text != SPACE
    keep = np.ones(len(text), bool)
    np.logical_or(filled[1:], filled[:-1], out=keep[1:])
    for escape, at in found.items():
        for offset in range(1, len(escape)):
            keep[offset:][at] = False
    return text, keep


class _PrefixCounts:
    """Counts the true values before any place, from a running sum over 64 at a time."""

    def __init__(self, values: Bools) -> None:
        packed = np.packbits(values, bitorder="little")
        self._words = np.append(packed, np.zeros(8 - len(packed) % 8, np.uint8)).view("<u8")
        self._sums = offsets_of(np.bitwise_count(self._words))

    def before(self, places: Ints) -> Ints:
        word, bit = places >> 6, (places & 63).astype(np.uint64)
        counts: Ints = self._sums[word] + np.bitwise_count(self._words[word] & ((1 << bit) - 1))
        return counts
