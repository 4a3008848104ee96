"""What a link's `href` needs beyond the URL parser: its route, and its query's encoding."""

import re
from urllib.parse import quote_from_bytes

from w3lib.encoding import html_body_declared_encoding

from hypertools.crawl.html.markup import Page
from hypertools.crawl.records import Record
from hypertools.urls.identity import ROUTE_MARKS

# Stands for the `#` of a route, as `content_table` cuts fragments off. No attribute holds a NUL.
ROUTE = "\0"
_WEB_QUERY = re.compile(r"\s*(https?:|(?![a-z][a-z\d+.-]*:))[^?]*\?", re.IGNORECASE)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def prepare_links(page: Page, record: Record, encoding: str) -> str:
    """Mark the page's routes. Returns the encoding of its queries, if that will matter."""
    addresses = page.nodes.addresses
    joined = "".join(filter(None, addresses))
    if not record.path and ("#/" in joined or "#!" in joined):  # a file has no routes
        addresses[:] = [address and _marked(address) for address in addresses]
    if joined.isascii() or "?" not in joined:
        return ""
    if record.was_decoded:
        encoding = html_body_declared_encoding(record.body) or encoding
    return "" if encoding.startswith("utf") else encoding


def _marked(address: str) -> str:
    url, mark, fragment = address.partition("#")
    is_route = (mark + fragment).startswith(ROUTE_MARKS)
    return url + ROUTE + fragment.partition("#")[0] if is_route else address


def with_encoded_query(href: str, encoding: str) -> str:
    """As a browser sends it: the query in the page's encoding, though the path is in UTF-8."""

    def escaped(run: re.Match[str]) -> str:
        data = run[0].encode(encoding, "xmlcharrefreplace")
        return quote_from_bytes(data, safe="")

    start = _WEB_QUERY.match(href) if encoding else None
    return start[0] + _NOT_ASCII.sub(escaped, href[start.end() :]) if start else href
