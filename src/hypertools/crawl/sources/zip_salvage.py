"""Reading a zip file that was cut short, and so has lost the central directory at its end."""

import io
import struct
import tempfile
import zipfile
from collections.abc import Iterator
from typing import BinaryIO

# Signature, flags, packed size, and the lengths of the name and of the extra field.
_LOCAL_HEADER = struct.Struct("<4s2xH10xI4xHH")
_SIZES_FOLLOW_DATA = 8
_BYTES_AT_ONCE = 1 << 22


def salvage_zip(file: BinaryIO) -> Iterator[zipfile.ZipFile]:
    """Each whole member as a zip file of its own, which lasts until the next is asked for."""
    end = file.seek(0, io.SEEK_END)
    file.seek(0)
    with tempfile.TemporaryFile() as copy:
        while len(header := file.read(_LOCAL_HEADER.size)) == _LOCAL_HEADER.size:
            signature, flags, packed, name_length, extra = _LOCAL_HEADER.unpack(header)
            name, left = file.read(name_length), extra + packed
            # Without a member's size, the next header cannot be found.
            if signature != b"PK\x03\x04" or flags & _SIZES_FOLLOW_DATA or file.tell() + left > end:
                return
            copy.truncate(copy.seek(0))
            copy.write(header + name)
            while data := file.read(min(left, _BYTES_AT_ONCE)):
                left -= copy.write(data)
            copy.write(_directory(header, name, copy.tell()))
            try:
                archive = zipfile.ZipFile(copy)
            except (zipfile.BadZipFile, NotImplementedError, ValueError):
                return
            yield archive


def _directory(header: bytes, name: bytes, offset: int) -> bytes:
    """The central directory, and its end record, for one member at the start of a file."""
    # An entry repeats the local header from the version needed to the name's length.
    made_on_unix = b"\x14\x03"
    entry = b"PK\x01\x02" + made_on_unix + header[4:28] + bytes(16) + name
    return entry + struct.pack("<4s4xHHII2x", b"PK\x05\x06", 1, 1, len(entry), offset)
