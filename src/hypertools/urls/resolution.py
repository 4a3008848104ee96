"""Resolving many links against their pages' base URLs, with few calls of the URL parser."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import Ints
from hypertools.arrays.spans import count_bytes, starts_with
from hypertools.urls.identity import page_url

# How much of its base URL a link depends on.
_ALL, _FOLDER, _ROOT, _NOTHING = range(4)


def base_url(location: str, declared: str) -> str:
    """What a page's links start from, given its own URL and the `href` of its `<base>`."""
    base = page_url(declared, location) if declared else None
    return base if base and "://" in base else location.partition("#")[0]


def join_links(bases: list[str], page: Ints, hrefs: pa.Array) -> tuple[Ints, pa.Array]:
    """A code for each link, and the `page_url` of each code (empty if it has none).

    Link `n` is resolved against `bases[page[n]]`. Each base is first cut down to what the link
    depends on, so that a menu which a whole folder shares is parsed once.
    """
    href, spellings = dictionary_encode(hrefs)
    folders = [base.partition("?")[0].rpartition("/")[0] + "/" for base in bases]
    roots = ["/".join(folder.split("/", 3)[:3]) for folder in folders]
    nothing = ["about:blank"] * len(bases)
    base, base_urls = dictionary_encode(strings([*bases, *folders, *roots, *nothing]))
    base = base.reshape(4, len(bases))[_dependence(spellings)[href], page]
    code, pairs = dictionary_encode(pa.array(base.astype(np.int64) * len(spellings) + href))
    base, href = np.divmod(to_numpy(pairs), max(len(spellings), 1))
    urls = map(page_url, to_numpy(spellings)[href], to_numpy(base_urls)[base])
    return code, strings([*urls]).fill_null("")


def _dependence(hrefs: pa.Array) -> Ints:
    """`_ALL` is always right, so only the commonest forms of link need to be recognised."""
    is_absolute = to_numpy(pc.match_substring_regex(hrefs, "^(https?://|ftp://|mailto:)"))
    is_path = to_numpy(pc.match_substring_regex(hrefs, r"^[\w.]")) & (count_bytes(hrefs, b":") == 0)
    return np.select(
        [is_absolute, starts_with(hrefs, "/"), is_path], [_NOTHING, _ROOT, _FOLDER], _ALL
    )
