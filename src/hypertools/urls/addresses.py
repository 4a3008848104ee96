"""Finding the pages that typed URLs and URL patterns stand for."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Array, Ints, distinct, find_first
from hypertools.urls.identity import canonical, host_of, page_keys, page_url, typed_url
from hypertools.urls.wildcards import matching

# The URL parser would refuse or respell a `*` in some places, so a word stands in for it.
_STAR = "x0star0x"


class Addresses:
    """Typed URLs, keyed once so that they can be looked up among any number of sites."""

    def __init__(self, typed: Sequence[str]) -> None:
        urls = [typed_url(text) or "" for text in typed]
        self.keys = page_keys(urls)
        self._respelled = page_keys([*map(_other_suffix, urls)])

    def find(self, keys: Array) -> Ints:
        """The page that each URL names, or -1. `keys` holds the pages' keys.

        A URL that names no page is tried again with and without the suffix that `wget -E` adds.
        """
        exact, respelled = np.split(
            find_first(keys, np.concatenate([self.keys, self._respelled])), 2
        )
        return np.where(exact >= 0, exact, respelled)


def _other_suffix(url: str) -> str:
    return url.removesuffix(".html") if url.endswith(".html") else f"{url}.html"


def _readable(urls: Sequence[str]) -> list[str]:
    return [_valid(form.decode(errors="surrogatepass")) for form in canonical(urls)]


def _valid(text: str) -> str:
    """Write the surrogates that stand for bytes of no UTF-8 as `\\udcXX`, which Arrow can hold."""
    return text.encode(errors="backslashreplace").decode()


def _pattern(typed: str) -> str:
    """A pattern in the form that `canonical` gives URLs, with a final slash left on."""
    text = re.sub(r"^\*://", "", typed)
    url = None if text.startswith("*") else typed_url(text.replace("*", _STAR))
    return (
        _readable([url])[0].replace(_STAR, "*")
        if url
        else _valid(unquote(text, errors="surrogateescape"))
    )


def host_pattern(typed: str) -> str:
    """The host that a URL or pattern names. It holds `*` where the host is left open."""
    if "*" not in typed:
        return host_of(typed_url(typed) or "")
    host, star, _ = _pattern(typed).partition("/")[0].partition("*")
    return host + star


def match_patterns(urls: pa.Array, patterns: Sequence[str]) -> list[Ints]:
    """The pages that each pattern covers. `*` stands for any characters, or for none."""
    if not patterns:
        return []
    plain = _readable([page_url(url) or url for url in urls.to_pylist()])
    # Try each URL also with a final slash, and without the `.html` that `wget -E` adds.
    spellings = strings(
        [*plain, *(f"{u}/" for u in plain), *(u.removesuffix(".html") for u in plain)]
    )
    found = matching(spellings, [*map(_pattern, patterns)])
    return [distinct(rows % len(plain)) for rows in found]
