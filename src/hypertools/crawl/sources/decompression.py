"""Compressed files as plain streams that give every intact byte before any damage."""

import bz2
import io
import lzma
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO, cast

from isal import igzip_lib

from hypertools.crawl import limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP = b"\x1f\x8b\x08"
_ZSTD = b"\x28\xb5\x2f\xfd"
# A frame of data, or a skippable one, such as a table for seeking.
_ZSTD_FRAME = re.compile(re.escape(_ZSTD) + rb"|[\x50-\x5f]\x2a\x4d\x18")
# A `.warc.zst` may start with a skippable frame that holds the dictionary of all the others.
_ZSTD_DICTIONARY = b"\x5d\x2a\x4d\x18"
_DICTIONARY_BYTES = 32 << 20
BLOCK = 1 << 16
CUT_SHORT = "the file is cut short"
CORRUPT = "the compressed data is corrupt"

_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    GZIP: lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP),
    b"\xfd7zXZ\x00": lzma.LZMADecompressor,
    _ZSTD: zstd.ZstdDecompressor,
    **{b"BZh%d1AY" % level: bz2.BZ2Decompressor for level in range(1, 10)},
}
_CORRUPTION: Any = (igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError, OSError)


class Damaged(Exception):
    """Data is lost at this point of a stream. A later read goes on behind it, if it can."""


class Unpacker(io.RawIOBase):
    """Unpacks members one after another, as far as the one that starts at `stop` or later."""

    def __init__(
        self,
        packed: BinaryIO,
        magic: bytes,
        stop: int | None = None,
        dictionary: zstd.ZstdDict | None = None,
    ) -> None:
        self._packed, self._magic, self._stop = packed, magic, stop
        self._start = _ZSTD_FRAME if magic == _ZSTD else re.compile(re.escape(magic))
        self._new_member = _DECOMPRESSORS[magic]
        if dictionary is not None:
            self._new_member = partial(zstd.ZstdDecompressor, dictionary)
        self._member: Any = None
        self._waiting = b""
        self._last_fed = b""
        self._taken = self._given = 0
        self._lost = self._ended = False

    @property
    def position(self) -> int:
        """How many packed bytes have been used up. Exact between members."""
        return self._taken - len(self._waiting)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data and not self._ended and (self._member or self._start_member()):
            data = self._unpack(len(buffer))
        self._given += len(data)
        if self._given > limits.EXPANSION_ALLOWANCE + limits.EXPANSION * self._taken:
            self._ended, self._given = True, 0
            raise Damaged(limits.TOO_COMPRESSED)
        buffer[: len(data)] = data
        return len(data)

    def _fetch(self) -> bytes:
        # Small blocks: what a member leaves over is copied, and members can be tiny.
        block = self._packed.read(BLOCK // 4)
        self._taken += len(block)
        return block

    def _start_member(self) -> bool:
        """Move to the next member, past any padding or damage."""
        while not (found := self._start.search(self._waiting)):
            block = self._fetch()
            if self._waiting.strip(b"\0") and not self._lost and not block:
                self._lost = True
                raise Damaged(CUT_SHORT)
            if not block:
                self._waiting = b""
                return False
            self._pass_over(len(self._waiting) - len(self._magic) + 1, block)
        self._pass_over(found.start())
        if self._stop is not None and self.position >= self._stop:
            return False
        self._member = self._new_member()
        return True

    def _pass_over(self, count: int, more: bytes = b"") -> None:
        count = max(count, 0)
        passed, self._waiting = self._waiting[:count], self._waiting[count:] + more
        if passed.strip(b"\0") and not self._lost:
            self._lost = True
            raise Damaged(CORRUPT)

    def _unpack(self, size: int) -> bytes:
        fed = b""
        if self._member.needs_input:
            fed, self._waiting = self._waiting or self._fetch(), b""
            self._last_fed = fed
            if not fed:
                self._ended = True
                raise Damaged(CUT_SHORT)
        try:
            data: bytes = self._member.decompress(fed, size)
        except _CORRUPTION:
            # Look for the next member from just inside the block that failed.
            self._member, self._waiting, self._lost = None, self._last_fed[1:], True
            raise Damaged(CORRUPT) from None
        if self._member.eof:
            self._member, self._waiting, self._lost = None, self._member.unused_data, False
        return data


class _Rejoined(io.RawIOBase):
    """A stream whose first bytes were read to see what it is."""

    def __init__(self, head: bytes, rest: BinaryIO, damage: Damaged | None) -> None:
        self._head, self._rest, self._damage = io.BytesIO(head), rest, damage

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._head.readinto(buffer):
            return count
        if damage := self._damage:
            self._damage = None
            raise damage
        data = cast(io.BufferedIOBase, self._rest).read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def buffered(raw: io.RawIOBase) -> BinaryIO:
    return cast(BinaryIO, io.BufferedReader(raw, BLOCK))


def unpacked(stream: BinaryIO) -> tuple[bytes, BinaryIO]:
    """The first bytes of a stream once unpacked, and all of that unpacked stream."""
    head, stream = peek(stream)
    if _ZSTD_FRAME.match(head):
        dictionary = _zstd_dictionary(stream) if head.startswith(_ZSTD_DICTIONARY) else None
        return peek(buffered(Unpacker(stream, _ZSTD, dictionary=dictionary)))
    for magic in _DECOMPRESSORS:
        if head.startswith(magic):
            return peek(buffered(Unpacker(stream, magic)))
    return head, stream


def _zstd_dictionary(stream: BinaryIO) -> zstd.ZstdDict:
    size = int.from_bytes(stream.read(8)[4:], "little")
    content = stream.read(min(size, _DICTIONARY_BYTES))
    try:
        if content.startswith(_ZSTD):
            content = zstd.ZstdDecompressor().decompress(content, _DICTIONARY_BYTES)
        dictionary = zstd.ZstdDict(content)
        zstd.ZstdDecompressor(dictionary)  # which is what checks it
    except (zstd.ZstdError, ValueError):
        raise Damaged("its zstd dictionary is cut short or corrupt") from None
    return dictionary


def peek(stream: BinaryIO, size: int = 1024) -> tuple[bytes, BinaryIO]:
    """The first bytes of a stream, and all of that stream."""
    head, damage = read_intact(stream, size)
    return head, buffered(_Rejoined(head, stream, damage))


def read_intact(stream: BinaryIO, size: int) -> tuple[bytes, Damaged | None]:
    """Up to `size` bytes, and the damage that ended them, if any. `read` would lose those bytes."""
    data, buffer = bytearray(), cast(io.BufferedIOBase, stream)
    try:
        while (left := size - len(data)) and (more := buffer.read1(min(left, 1 << 20))):
            data += more
    except Damaged as damage:
        return bytes(data), damage
    return bytes(data), None
