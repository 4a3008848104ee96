"""What every kind of source yields: one record for each thing that it holds."""

import re
from enum import IntEnum
from functools import lru_cache
from html import escape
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
    POST = 7  # a request other than GET, whose answer is not the page at its address
    RENDERED_TEXT = 8  # what a browser showed at `url`
    MERGED = 9  # only in the catalogue: a page that turned out to be a copy of another


class Flaw(IntEnum):
    """Of several captures of one page, that with the least flaw is kept."""

    NONE = 0
    NO_TEXT = 1
    TRUNCATED = 2
    PARTIAL = 3  # lacks its start
    POST = 4
    DOUBTFUL = 5  # may be a challenge or an error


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
    flaw: Flaw = Flaw.NONE
    concurrent: str = ""  # the `identifier` of its request, or of its response
    was_decoded: bool = False  # the crawler gave text, so `content_type` has not its encoding


def skipped(origin: str, reason: str) -> Record:
    return Record(origin, Kind.SKIPPED, reason)


def rendered_text(origin: str, url: str, text: str, title: str = "", date: str = "") -> Record:
    html = f"<title>{escape(title)}</title><p>{escape(text)}".encode(errors="replace")
    content_type = "text/html; charset=utf-8"
    return Record(
        origin, Kind.RENDERED_TEXT, url=url, body=html, content_type=content_type, date=date
    )


CHALLENGE = "a challenge to bots, not the page"
HEAD_BYTES = 1024
XHTML = "application/xhtml+xml"
_UTF16 = (b"\xff\xfe", b"\xfe\xff")
_UNTYPED = ("", "application/octet-stream", "unknown/unknown", "application/unknown", "no-type")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_BINARY_FORMATS = (b"%PDF-", b"GIF8", b"\x89PNG", b"\xff\xd8\xff", b"PK\x03\x04", b"\x1f\x8b")
_PROLOGUE = rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?(?:<!--.*?-->\s*+)*+"
_DOCUMENT_START = re.compile(
    _PROLOGUE + rb"<(?:!doctype\s+html|(?:html|head|body|title|meta)[\s/>])", re.I | re.DOTALL
)
_HTML_START = re.compile(
    _PROLOGUE
    + rb"<(?:!doctype\s+html|!--|(?:html|head|body|title|meta|link|base|script|style|iframe"
    rb"|frameset|h[1-6]|div|font|table|center|nav|header|main|section|article|ul|pre|span"
    rb"|a|b|br|p)[\s/>])",
    re.IGNORECASE | re.DOTALL,
)


def looks_like_html(head: bytes) -> bool:
    return _HTML_START.match(head, 0, HEAD_BYTES) is not None


def starts_a_document(head: bytes) -> bool:
    """Stricter than `looks_like_html`, which Markdown that opens with a `div` passes too."""
    return _DOCUMENT_START.match(head, 0, HEAD_BYTES) is not None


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
