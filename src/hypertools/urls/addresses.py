"""Finding the pages that typed URLs and URL patterns stand for."""

import re
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, distinct, find_first
from hypertools.urls import near_misses
from hypertools.urls.directory import Directory
from hypertools.urls.identity import canonical, host_of, page_keys, typed_url, untracked_url
from hypertools.urls.wildcards import matching

# The URL parser would refuse or respell a `*` in some places, so a word stands in for it.
_STAR = "x0star0x"


class Addresses:
    """Typed URLs, keyed once so that they can be looked up among any number of sites."""

    def __init__(self, typed: Sequence[str]) -> None:
        self.urls = [typed_url(text) or "" for text in typed]
        self.keys = page_keys(self.urls)

    @cached_property
    def _other_keys(self) -> list[Array]:
        """The keys of ever looser spellings of each URL."""
        exact = strings(self.urls)
        plain = strings([*map(untracked_url, self.urls)])
        bare = pc.list_element(pc.split_pattern(plain, "#", max_splits=1), 0)
        single = near_misses.with_single_slashes(bare)
        saved = near_misses.as_wget_saves(single)
        spellings = [plain, bare, single, saved, near_misses.with_other_suffix(single)]
        found = []
        for urls in spellings:
            if (differs := to_numpy(pc.not_equal(urls, exact))).any():
                found.append(self.keys.copy())
                found[-1][differs] = page_keys(urls.filter(differs))
        return found

    def find(self, directory: Directory) -> Ints:
        """The page that each URL names, or -1. One that names none is tried in other spellings."""
        page = directory.find(self.keys)
        for keys in self._other_keys if (page < 0).any() else ():
            page[page < 0] = directory.find(keys[page < 0])
        return page

    def are_own(self, directory: Directory, page: Ints) -> Bools:
        """Whether each URL is its page's own, and no alias. `page` is what `find` gave."""
        own: Bools = page >= 0
        own[own] = directory.keys[page[own]] == self.keys[own]
        return own

    def find_once(self, directory: Directory) -> Ints:
        """As `find`, but of several addresses of one page, only its own or else the first."""
        page = self.find(directory)
        order = np.argsort(~self.are_own(directory, page), kind="stable")
        best = order[find_first(page[order], page)]
        return np.where(self.keys[best] == self.keys, page, -1)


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
    plain = _readable([typed_url(url) or url for url in urls.to_pylist()])
    # Try each URL also with a final slash, and without the `.html` that `wget -E` adds.
    spellings = strings(
        [*plain, *(f"{u}/" for u in plain), *(u.removesuffix(".html") for u in plain)]
    )
    found = matching(spellings, [*map(_pattern, patterns)])
    return [distinct(rows % len(plain)) for rows in found]
