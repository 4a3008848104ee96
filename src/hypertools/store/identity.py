"""How a page's URL is spelled, and which URLs are the same page."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

import numpy as np
from ada_url import join_url
from xxhash import xxh3_64_intdigest

from hypertools.store.arrays import Array

# Escapes that mean something else than the character they stand for.
_KEPT_IN_PATH = re.compile(r"%(2[35f]|3f)", re.IGNORECASE)
_KEPT_IN_QUERY = re.compile(r"%(2[356]|3d)", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://|file:", re.IGNORECASE)


def page_url(address: str, base: str = "about:blank") -> str | None:
    """The WHATWG form, with no fragment and no final `index.html`; None if it is not a URL."""
    try:
        url = join_url(base, address).partition("#")[0]
    except ValueError:
        return None
    if "/index.html" not in url:
        return url
    path, mark, query = url.partition("?")
    if path.endswith("/index.html") and not path.endswith("://index.html"):
        path = path.removesuffix("index.html")
    return path + mark + query


def typed_url(text: str) -> str | None:
    """`page_url` of an address as people type it, with or without a scheme."""
    return page_url(text if _SCHEME.match(text) else f"http://{text}")


def _unescape(text: str, kept: re.Pattern[str]) -> str:
    protected = kept.sub(lambda match: f"%25{match[1].upper()}", text)
    return unquote(protected, errors="surrogateescape")


def canonical(url: str) -> str:
    """What all spellings of one page share. `url` comes from `page_url`.

    Spellings differ in `http` or `https`, a leading `www.`, a final slash, an empty query, and
    in which characters are escaped.
    """
    if url.startswith("http"):
        url = url.partition("://")[2].removeprefix("www.")
    path, _, query = url.partition("?")
    if "%" in path:
        path = _unescape(path, _KEPT_IN_PATH).removesuffix("/index.html")
    path = path.removesuffix("/")
    return f"{path}?{_unescape(query.replace('+', ' '), _KEPT_IN_QUERY)}" if query else path


def fingerprint(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="surrogatepass"))


def page_key(url: str) -> int:
    """Two URLs are the same page exactly when their keys are equal."""
    return xxh3_64_intdigest(canonical(url).encode("utf-8", "surrogatepass"))


def page_keys(urls: Iterable[str]) -> Array:
    return np.fromiter(map(page_key, urls), np.uint64)


def host_of(url: str) -> str:
    """The host, with its port but without a leading `www.`."""
    authority = url.partition("://")[2].partition("/")[0]
    return authority.rpartition("@")[2].removeprefix("www.")
