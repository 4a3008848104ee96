"""One row of a crawler's output, as records."""

import re
from collections.abc import Iterable, Iterator

from hypertools.crawl import limits, records
from hypertools.crawl.records import Kind, Record
from hypertools.crawl.sources import columns
from hypertools.crawl.sources.columns import Fields

# pandas writes 404.0, and some servers' libraries "404 Not Found".
_STATUS = re.compile(r"\s*([1-9]\d\d)(\.0*)?(\s|$)")


def read_row(fields: Fields, origin: str) -> list[Record]:
    try:
        return _read(fields, origin)
    except limits.Refused as refusal:
        return [records.skipped(origin, str(refusal))]


def _read(fields: Fields, origin: str) -> list[Record]:
    asked = next(_texts(fields, fields.url_names), "")
    url = asked if fields.columns.url else _final_url(fields, asked)
    first_status = _status(fields, columns.STATUS)
    status = _status(fields, columns.FINAL_STATUS) or first_status
    # crawl4ai reports the status and headers of the first hop, with the HTML of the last.
    was_followed = first_status // 100 == 3 and (url != asked or status != first_status)
    if was_followed and status == first_status:
        status = 0
    if status // 100 == 3 and url and (target := next(_texts(fields, columns.LOCATION), "")):
        return [Record(origin, Kind.REDIRECT, url=url, target=target)]
    if status:
        records.check_status(status)
    if any(value is False for value in fields.values(columns.SUCCESS)):
        raise limits.Refused("the crawler marks it as failed")
    type_names = columns.CONTENT_TYPE + (() if was_followed else columns.CONTENT_TYPE_HEADER)
    content_type = next((kind for kind in _texts(fields, type_names) if "/" in kind), "text/html")
    records.check_type(content_type)
    if not fields.is_page:
        raise fields.refusal()
    html = max(fields.texts(fields.html_names), key=bool, default=None)
    if not url or html is None:
        raise limits.Refused("the row has no URL or no HTML")
    was_decoded = isinstance(html, str)
    if isinstance(html, str):
        # Already decoded, so whatever encoding the page declares no longer holds.
        html = html.encode(errors="replace")
        content_type = f"{records.media_type(content_type)}; charset=utf-8"
    if len(html) > limits.PAGE_BYTES:
        raise limits.Refused(limits.TOO_LARGE)
    records.check_content(html, content_type)
    page = Record(
        origin, Kind.PAGE, url=url, body=html, content_type=content_type, was_decoded=was_decoded
    )
    earlier = (old for old in _earlier_urls(fields, asked) if old != url)
    return [page, *(Record(origin, Kind.ALIAS, url=old, target=url) for old in earlier)]


def _texts(fields: Fields, names: Iterable[str]) -> Iterator[str]:
    """Those that are not empty, without the lone surrogates that JSON allows."""
    for text in filter(None, fields.texts(names)):
        yield text.encode(errors="replace").decode() if isinstance(text, str) else ""


def _final_url(fields: Fields, asked: str) -> str:
    found = (url for url in _texts(fields, columns.FINAL_URL) if url.lower().startswith("http"))
    final = next(found, asked)
    # An HTTP client drops the fragment, which is no redirect.
    return asked if final == asked.partition("#")[0] else final


def _earlier_urls(fields: Fields, asked: str) -> list[str]:
    chains = (chain for chain in fields.values(columns.REDIRECT_URLS) if isinstance(chain, list))
    hops = [str(hop) for chain in chains for hop in chain]
    return list(dict.fromkeys([asked, *_texts(fields, columns.REQUESTED_URL), *hops]))


def _status(fields: Fields, names: Iterable[str]) -> int:
    """0 if there is none. A field named `status` may well say `completed`."""
    found = (_STATUS.match(str(value)) for value in fields.values(names))
    return next((int(status[1]) for status in found if status), 0)
