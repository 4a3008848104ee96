"""What every kind of source yields: one record for each thing that it holds."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from hypertools.crawl import limits


class Kind(IntEnum):
    PAGE = 0
    SKIPPED = 1
    DAMAGE = 2  # skipped, and worth a warning: the file is cut short or corrupt here
    REDIRECT = 3
    ALIAS = 4  # a redirect that a page's record mentions; it is not counted as a record
    COPY = 5  # has the content of the record with this `digest`, `identifier` or `original_url`
    HTTRACK_LOG = 6


class Record(NamedTuple):
    """A record has a `url`, or else a `path` that gets one when the whole source has been seen."""

    origin: str  # names the record for the user
    kind: Kind
    reason: str = ""  # why it is SKIPPED or DAMAGE
    url: str = ""
    path: str = ""
    body: bytes = b""
    content_type: str = ""
    date: str = ""
    digest: str = ""
    identifier: str = ""
    site: str = ""
    label: str = ""
    target: str = ""  # where a REDIRECT or ALIAS leads, perhaps relative to `url`
    original_url: str = ""  # of a COPY
    log: str = ""  # the text of an HTTRACK_LOG


def skipped(origin: str, reason: str) -> Record:
    return Record(origin, Kind.SKIPPED, reason)


HEAD_BYTES = 1024
XHTML = "application/xhtml+xml"
_UTF16 = (b"\xff\xfe", b"\xfe\xff")
_UNTYPED = ("", "application/octet-stream", "unknown/unknown", "application/unknown", "no-type")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_BINARY_FORMATS = (b"%PDF-", b"GIF8", b"\x89PNG", b"\xff\xd8\xff", b"PK\x03\x04", b"\x1f\x8b")
_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+)*+"
    rb"<(?:!doctype\s+html|!--|(?:html|head|body|title|meta|link|base|script|style|iframe|frameset"
    rb"|h[1-6]|div|font|table|center|nav|header|main|section|article|ul|pre|span|a|b|br|p)[\s/>])",
    re.IGNORECASE | re.DOTALL,
)


def looks_like_html(head: bytes) -> bool:
    return _HTML_START.match(head, 0, HEAD_BYTES) is not None


def is_binary(head: bytes) -> bool:
    head = head[:HEAD_BYTES]
    if head.startswith(_UTF16) or looks_like_html(head):
        return False
    # A tenth of random bytes are control codes, and hardly any of a page's. The cut is at 4%.
    return head.startswith(_BINARY_FORMATS) or len(_CONTROL.findall(head)) * 25 > len(head)


@lru_cache(256)
def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def check_type(content_type: str) -> None:
    """Refuse a record whose stated type already shows that it is no page."""
    if media_type(content_type) not in ("text/html", XHTML, *_UNTYPED):
        raise limits.Refused(f"not HTML ({media_type(content_type)[:60]})")


def check_content(head: bytes, content_type: str) -> None:
    """Refuse a record whose first bytes show that it is no page."""
    if not head:
        raise limits.Refused("empty")
    if media_type(content_type) in _UNTYPED:
        if not looks_like_html(head):
            raise limits.Refused("not HTML")
    elif is_binary(head):
        raise limits.Refused("binary data, not HTML")


def check_status(status: int) -> None:
    if not 200 <= status < 300:
        raise limits.Refused(f"HTTP status {status}")
