"""What Python and JavaScript write into JSON and ijson refuses: NaN, and halves of characters.

One such value would end the reading of a whole document.
"""

import re
from collections.abc import Iterator
from typing import BinaryIO

from hypertools.crawl import limits
from hypertools.crawl.sources import decompression

_BLOCK = 1 << 20
_PAIR_OR_HALF = re.compile(rb"\\u[dD](?:([89abAB]..\\u[dD][c-fC-F]..)|[89a-fA-F]..)")
_NOT_NUMBERS = (re.compile(rb"NaN"), re.compile(rb"Infinity"))  # far faster than one pattern


def mended_blocks(stream: BinaryIO) -> Iterator[bytes]:
    """A string that is too long for any page loses its middle, so that memory stays bounded."""
    in_string, string_bytes = False, 0
    for block in _blocks(stream):
        # With escaped backslashes and quotes masked, all that remain are what they seem.
        masked = block.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        quotes = masked.count(b'"')
        string_bytes = string_bytes + len(block) if in_string and not quotes else 0
        if string_bytes <= limits.ROW_BYTES:
            yield _mended(block, masked, in_string)
        in_string ^= quotes % 2 == 1


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    """Blocks that end inside no escape, character or word, wherever that is possible."""
    rest = b""
    while True:
        more, damage = decompression.read_intact(stream, _BLOCK)
        block = rest + more
        end = max(map(block.rfind, (b" ", b",", b">"))) + 1 if more and not damage else len(block)
        if not end:
            end = _between_escapes(block)
        block, rest = block[:end], block[end:]
        if block:
            yield block
        if damage:
            raise damage
        if not more:
            return


def _between_escapes(block: bytes) -> int:
    """In a long stretch without spaces, a place near its end that parts no escape or pair."""
    start = max(len(block) - 64, 0)
    found = re.search(rb"[^\\](?=\\(?!u[dD][c-fC-F]).{3})|[^\\]{12}(?![\x80-\xbf])", block[start:])
    return start + found.end() if found else 0


def _mended(block: bytes, masked: bytes, in_string: bool) -> bytes:
    edits = [(*half.span(), rb"\ufffd") for half in _PAIR_OR_HALF.finditer(masked) if not half[1]]
    position = 0
    for start, stop in sorted(found.span() for p in _NOT_NUMBERS for found in p.finditer(masked)):
        in_string ^= masked.count(b'"', position, start) % 2 == 1
        position = start
        if not in_string:
            edits.append((start, stop, b"0"))
    pieces, position = [], 0
    for start, stop, replacement in sorted(edits):
        pieces += [block[position:start], replacement]
        position = stop
    return b"".join([*pieces, block[position:]])
