"""What a link's `href` needs beyond the URL parser: its query's encoding."""

import re
from urllib.parse import quote_from_bytes

from w3lib.encoding import html_body_declared_encoding

from hypertools.crawl.html.markup import Page
from hypertools.crawl.records import Record

_WEB_QUERY = re.compile(r"\s*(https?:|(?![a-z][a-z\d+.-]*:))[^?]*\?", re.IGNORECASE)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def query_encoding(page: Page, record: Record, encoding: str) -> str:
    """The encoding of the page's queries, if that will matter."""
    if encoding.startswith("utf") and not record.was_decoded:
        return ""
    joined = "".join(filter(None, page.nodes.addresses))
    if joined.isascii() or "?" not in joined:
        return ""
    if record.was_decoded:
        encoding = html_body_declared_encoding(record.body) or encoding
    return "" if encoding.startswith("utf") else encoding


def with_encoded_query(href: str, encoding: str) -> str:
    """As a browser sends it: the query in the page's encoding, though the path is in UTF-8."""

    def escaped(run: re.Match[str]) -> str:
        data = run[0].encode(encoding, "xmlcharrefreplace")
        return quote_from_bytes(data, safe="")

    start = _WEB_QUERY.match(href) if encoding else None
    return start[0] + _NOT_ASCII.sub(escaped, href[start.end() :]) if start else href
