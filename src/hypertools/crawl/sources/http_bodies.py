"""The body of an HTTP response, as far as it is intact, without its chunking and compression."""

import io
import re
import zlib
from contextlib import suppress

import pyarrow as pa
from warcio.bufferedreaders import ChunkedDataReader

from hypertools.crawl import limits, records

_LAST_CHUNK = re.compile(rb"\n0+(;[^\n]*)?\r?\n")
_TAIL_BYTES = 1024
_READ_SIZES = (1 << 16, 1 << 8, 1)


def decode_body(body: bytes, http: dict[str, str]) -> tuple[bytes, bool]:
    """The body, and whether it is whole. Many crawlers decode it but keep the headers."""
    if len(body) > limits.PAGE_BYTES:
        raise limits.Refused(limits.TOO_LARGE)
    stated = http.get("content-length", "")[:18]
    is_whole = not stated.isdecimal() or len(body) >= int(stated)
    if "chunked" in http.get("transfer-encoding", "").lower():
        chunked, body = body, ChunkedDataReader(io.BytesIO(body)).read()
        is_whole = body == chunked or bool(_LAST_CHUNK.search(chunked[-_TAIL_BYTES:]))
    for coding in reversed(http.get("content-encoding", "").lower().split(",")):
        if coding.strip() not in ("", "identity") and not records.looks_like_html(body):
            body, is_whole = _decompress(body, coding.strip())
    if len(body) > limits.PAGE_BYTES:
        raise limits.Refused(limits.TOO_LARGE)
    return body, is_whole or b"</html>" in body[-_TAIL_BYTES:].lower()


def _decompress(body: bytes, coding: str) -> tuple[bytes, bool]:
    if coding in ("br", "zstd"):
        data, is_whole = _intact_start(body, "brotli" if coding == "br" else coding)
        # Brotli has no signature, so plain text may pass for the start of some.
        if is_whole or records.looks_like_html(data) or (data and records.is_binary(body)):
            return data, is_whole
    else:
        # Servers send `deflate` both with and without its zlib wrapper.
        for window in (32 + 15, -15) if coding == "deflate" else (32 + 15,):
            with suppress(zlib.error):
                stream = zlib.decompressobj(window)
                return stream.decompress(body, limits.PAGE_BYTES + 1), stream.eof
    if records.is_binary(body):
        raise limits.Refused(f"the body is not valid {coding[:20]} data")
    return body, True


def _intact_start(body: bytes, codec: str) -> tuple[bytes, bool]:
    """A read that meets the damage gives nothing, so it is tried again in ever smaller steps."""
    data = bytearray()
    for size in _READ_SIZES:
        with suppress(OSError):
            stream = pa.CompressedInputStream(pa.BufferReader(body), codec)
            stream.read(len(data))
            while len(data) <= limits.PAGE_BYTES and (more := stream.read(size)):
                data += more
            return bytes(data), True
    return bytes(data), False
