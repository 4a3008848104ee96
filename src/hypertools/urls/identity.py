"""How a page's URL is spelled, and which URLs are the same page."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from ada_url import join_url
from xxhash import xxh3_64_intdigest

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Array
from hypertools.arrays.spans import bytes_of, count_bytes, cut, starts_with
from hypertools.urls.tracking import untracked

ROUTE_MARKS = ("#/", "#!")
# Escapes that must stay: unescaped, `#%/?` would change a path's meaning, and `#%&=` a query's.
_KEPT_IN_PATH = re.compile(r"%(2[35f]|3f)", re.IGNORECASE)
_KEPT_IN_QUERY = re.compile(r"%(2[356]|3d)", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://|file:", re.IGNORECASE)


def page_url(address: str, base: str = "about:blank") -> str | None:
    """The WHATWG form, less any fragment, tracking and final `index.html`. None for no URL."""
    try:
        url = join_url(base, address).partition("#")[0]
    except ValueError:
        return None
    if "?" in url or ";" in url or "(" in url:
        url = untracked(url)
    return _without_index(url) if "/index.html" in url else url


def _without_index(url: str) -> str:
    path, mark, query = url.partition("?")
    if path.endswith("/index.html") and not path.endswith("://index.html"):
        path = path.removesuffix("index.html")
    return path + mark + query


def route_of(address: str) -> str:
    """The fragment, such as `#/cart`, if it is of the kind by which scripts choose a page."""
    fragment = "#" + address.partition("#")[2].rstrip()
    if not fragment.startswith(ROUTE_MARKS):
        return ""
    return join_url("http://h/", fragment.encode(errors="replace").decode())[len("http://h/") :]


def page_urls(addresses: Iterable[str]) -> list[str]:
    """The `page_url` of each address, or an empty string."""
    return [(address and page_url(address)) or "" for address in addresses]


def typed_url(text: str) -> str | None:
    """An address as people type it, with or without a scheme, in the form of `page_url`.

    It keeps its route and its tracking, since a page of a stored index or table may have either.
    """
    try:
        url = join_url("about:blank", text if _SCHEME.match(text) else f"http://{text}")
    except ValueError:
        return None
    return _without_index(url.partition("#")[0]) + route_of(url)


def untracked_url(url: str) -> str:
    """A `typed_url` without its tracking."""
    url, mark, route = url.partition("#")
    return _without_index(untracked(url)) + mark + untracked(route)


def _unescape(text: str, kept: re.Pattern[str]) -> str:
    protected = kept.sub(lambda match: f"%25{match[1].upper()}", text)
    return unquote(protected, errors="surrogateescape")


def canonical(urls: Sequence[str] | pa.Array) -> list[bytes]:
    """What all spellings of one page share, for each URL that `page_url` gave.

    Spellings differ in `http` or `https`, a leading `www.`, a final slash, an empty query, and
    in which characters are escaped.
    """
    texts = urls if isinstance(urls, pa.Array) else strings(urls)
    data, offsets = bytes_of(texts)
    start, stop = offsets[:-1], offsets[1:]
    skipped = np.zeros(len(texts), np.int32)
    for prefix in ("http://", "https://", "http://www.", "https://www."):
        skipped[starts_with(texts, prefix)] = len(prefix)
    escaped = count_bytes(texts, b"%?") > 0
    slash = to_numpy(pc.ends_with(texts, "/")) & ~escaped & (start + skipped < stop)
    forms: list[bytes] = cut(data, start + skipped, stop - slash).view(pa.binary()).to_pylist()
    for number in np.flatnonzero(escaped).tolist():
        forms[number] = _unescaped(forms[number].decode()).encode(errors="surrogatepass")
    return forms


def _unescaped(url: str) -> str:
    path, _, query = url.partition("?")
    if "%" in path:
        path = _unescape(path, _KEPT_IN_PATH).removesuffix("/index.html")
    path = path.removesuffix("/")
    return f"{path}?{_unescape(query.replace('+', ' '), _KEPT_IN_QUERY)}" if query else path


def fingerprint(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="surrogatepass"))


def page_keys(urls: Sequence[str] | pa.Array) -> Array:
    """Two URLs are the same page exactly when their keys are equal."""
    return np.fromiter(map(xxh3_64_intdigest, canonical(urls)), np.uint64, len(urls))


def host_of(url: str) -> str:
    """The host, with its port but without a leading `www.`."""
    authority = url.partition("://")[2].partition("/")[0]
    return authority.rpartition("@")[2].removeprefix("www.")
