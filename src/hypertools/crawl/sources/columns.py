"""Where crawlers keep a page's URL, HTML and status in a row, and finding them there."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hypertools.crawl import limits
from hypertools.messages import some_of

# Names are folded, so `statusCode` and `status_code` are both `statuscode`. The best comes first.
# These objects describe the row's own page. Others, such as `author`, have URLs of their own.
_HOLDERS = ("", "response.", "metadata.", "meta.", "crawl.", "debug.", "page.", "data.", "result.")
_HEADERS = ("headers.", "responseheaders.", "response.headers.")


def _held(*names: str, holders: Iterable[str] = _HOLDERS) -> tuple[str, ...]:
    return tuple(holder + name for holder in holders for name in names)


URL = (
    *("url", "uri", "pageurl", "link", "request.url", "request.endpoint"),
    *_held("url", "sourceurl", "requesturl"),
)
FINAL_URL = (
    *_held("redirectedurl", "loadedurl", "finalurl", "responseurl", "effectiveurl"),
    *("request.loadedurl", "response.url"),
)
REQUESTED_URL = ("metadata.sourceurl", "requesturl", "requestedurl", "request.url")
REDIRECT_URLS = _held("redirecturls")
# Firecrawl's `html` has lost its menus, which `rawHtml` has.
HTML = _held("rawhtml", "html", "pagehtml", "fullhtml", "htmlcontent", "browserhtml", "cleanedhtml")
BODY = ("body", "content", "responsebody", "response.body", "response.content", "response.text")
STATUS = (*_held("statuscode", "httpstatuscode", "httpstatus", "responsestatus"), *_held("status"))
FINAL_STATUS = ("redirectedstatuscode", "finalstatuscode", "finalstatus")
CONTENT_TYPE = _held("contenttype", "mimetype")
CONTENT_TYPE_HEADER = _held("contenttype", holders=_HEADERS)
LOCATION = _held("location", holders=_HEADERS)
SUCCESS = ("success",)

_KNOWN = (
    *(*URL, *FINAL_URL, *REQUESTED_URL, *REDIRECT_URLS, *HTML, *BODY, *STATUS, *FINAL_STATUS),
    *(*CONTENT_TYPE, *CONTENT_TYPE_HEADER, *LOCATION, *SUCCESS),
)


@lru_cache(4096)
def _folded(name: str) -> str:
    return re.sub(r"[^\w.]|_", "", name.lower())


@lru_cache(16)
def _with_parents(named: tuple[str | None, ...]) -> frozenset[str]:
    """The known and the named fields, and the objects that hold them."""
    paths = [name.split(".") for name in (*_KNOWN, *map(_folded, filter(None, named)))]
    return frozenset(".".join(path[: n + 1]) for path in paths for n in range(len(path)))


@dataclass(frozen=True)
class Columns:
    """The names of the URL and HTML columns. Where one is None, the usual names are tried."""

    url: str | None = None
    html: str | None = None

    def wants(self, name: str) -> bool:
        return _folded(name) in _with_parents((self.url, self.html))


class Fields:
    """The fields of one row that describe its page, by their folded and dotted names."""

    def __init__(self, row: Mapping[str, Any], columns: Columns) -> None:
        self.columns, self._row = columns, row
        self._values: dict[str, Any] = {}
        self._gather(row, "")
        self.url_names = self._present([_folded(columns.url)] if columns.url else URL + FINAL_URL)
        self.html_names = self._present([_folded(columns.html)] if columns.html else HTML)
        # Beside a field for HTML, `content` is text or Markdown.
        self.has_html_field = bool(self.html_names)
        if not (self.has_html_field or columns.html):
            self.html_names = self._present(BODY)

    def _gather(self, row: Mapping[str, Any], prefix: str) -> None:
        named = self.columns.url, self.columns.html
        for key, value in row.items():
            if self.columns.wants(name := prefix + key):
                if isinstance(value, dict):
                    self._gather(value, f"{name}.")
                elif name in named or self._values.get(_folded(name)) is None:
                    self._values[_folded(name)] = value

    def _present(self, names: Iterable[str]) -> list[str]:
        """Those that are there, and do not list rows of their own."""
        return [n for n in names if n in self._values and not _may_list_rows(self._values[n])]

    @property
    def is_page(self) -> bool:
        return bool(self.url_names and self.html_names)

    def values(self, names: Iterable[str]) -> Iterator[Any]:
        return (value for name in names if (value := self._values.get(name)) is not None)

    def texts(self, names: Iterable[str]) -> Iterator[Any]:
        """The text or bytes in each field. Scrapy's item loaders wrap them in a list."""
        for value in self.values(names):
            text = value[0] if isinstance(value, list) and len(value) == 1 else value
            if isinstance(text, str | bytes):
                yield text

    def refusal(self) -> limits.Refused:
        """Why the row is no page."""
        role, named = ("html", self.columns.html) if self.url_names else ("url", self.columns.url)
        return limits.Refused(
            f"no {named or role} column among {some_of(self._row.keys())};"
            f" name it with --{role}-column"
        )


def _may_list_rows(value: object) -> bool:
    return isinstance(value, list) and not any(isinstance(item, str | bytes) for item in value)
