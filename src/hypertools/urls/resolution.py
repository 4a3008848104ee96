"""Joining many links to their bases. The result is that of `page_url`, which few of them need."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import Bools, Ints
from hypertools.arrays.spans import bytes_of, count_bytes, cut, starts_with
from hypertools.urls.identity import page_url

# Links that the URL standard leaves as they are written, but for a slash after a bare host.
_SEGMENT = r"([A-Za-z0-9_~+,=@-]|%[013-9])[A-Za-z0-9_~+,=%@.-]*"
_PATH = rf"({_SEGMENT}/)*({_SEGMENT})?"
_HOST = r"(https?|ftp)://[a-z0-9]+([.-][a-z0-9]+)*\.[a-z]+(:[1-9][0-9]{3})?"
_WHOLE = rf"^({_HOST}(/{_PATH})?|mailto:{_SEGMENT})$"
_RELATIVE = rf"^(/|{_SEGMENT}(/|$)){_PATH}$"
_KEEPS_THE_PATH = r"(?i)^[\x00- ]*([a-z]+:)?[\x00- ]*(\?|$)"
_INDEX = "index.html"
# How much of its base a link needs.
_ALL, _FOLDER, _ROOT, _NOTHING = range(4)


def join_links(bases: list[str], page: Ints, hrefs: pa.Array) -> tuple[Ints, pa.Array]:
    """A code for each link, and the URL of each code (empty if it has none).

    Link `n` starts from `bases[page[n]]`, and has no fragment. Most links repeat once the part of
    the base that they ignore is dropped, and each distinct pair is joined only once.
    """
    href, spellings = dictionary_encode(hrefs)
    folders = [base.partition("?")[0].rpartition("/")[0] + "/" for base in bases]
    roots = ["/".join(folder.split("/", 3)[:3]) for folder in folders]
    base, base_urls = dictionary_encode(strings([*bases, *folders, *roots, *[""] * len(bases)]))

    is_whole = _fit(spellings, _WHOLE)
    is_relative = _fit(spellings, _RELATIVE, ~is_whole)
    keeps_path = _fit(spellings, _KEEPS_THE_PATH, ~is_whole & ~is_relative)
    needs = np.select(
        [is_whole, starts_with(spellings, "/"), keeps_path], [_NOTHING, _ROOT, _ALL], _FOLDER
    )
    pair = base[needs[href] * len(bases) + page].astype(np.int64) * len(spellings) + href
    code, pairs = dictionary_encode(pa.array(pair))
    base, href = np.divmod(to_numpy(pairs), max(len(spellings), 1))
    plain = is_whole[href] | (is_relative[href] & starts_with(base_urls, "http")[base])
    joined = pc.binary_join_element_wise(
        base_urls.take(base[plain]), spellings.take(href[plain]), ""
    )
    odd = (spellings.take(href[~plain]).to_pylist(), base_urls.take(base[~plain]).to_pylist())
    parsed = strings([url or "" for url in map(page_url, *odd)])
    place = np.where(plain, np.cumsum(plain), len(joined) + np.cumsum(~plain)) - 1
    return place[code], pa.concat_arrays([_finished(joined), parsed])


def page_urls(addresses: list[str]) -> list[str]:
    """The `page_url` of each address, or an empty string."""
    is_whole = _fit(texts := strings([a if a.isascii() else "" for a in addresses]), _WHOLE)
    plain = iter(_finished(texts.filter(is_whole)).to_pylist())
    return [
        next(plain) if whole else (address and page_url(address)) or ""
        for address, whole in zip(addresses, is_whole.tolist())
    ]


def _fit(texts: pa.Array, pattern: str, among: Bools | None = None) -> Bools:
    if among is None:
        return to_numpy(pc.match_substring_regex(texts, pattern))
    fits = among.copy()
    fits[among] = _fit(texts.filter(among), pattern)
    return fits


def _finished(urls: pa.Array) -> pa.Array:
    """Drop a final `index.html`, and end a bare host with a slash."""
    data, offsets = bytes_of(urls)
    slashes = count_bytes(urls, b"/")
    is_index = to_numpy(pc.ends_with(urls, f"/{_INDEX}")) & (slashes > 2)
    urls = cut(data, offsets[:-1], offsets[1:] - len(_INDEX) * is_index)
    return pc.binary_join_element_wise(
        urls, strings(["", "/"]).take(np.where(slashes == 2, 1, 0)), ""
    )
