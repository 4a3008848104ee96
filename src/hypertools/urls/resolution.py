"""Resolving many links against their pages' base URLs, with few calls of the URL parser."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import Ints
from hypertools.arrays.spans import bytes_of, count_bytes, cut, starts_with
from hypertools.urls.identity import page_url

# How much of its base URL a link depends on.
_ALL, _FOLDER, _ROOT, _NOTHING = range(4)
# A host, the root or some steps up, and then a path that needs no escapes and has no dot segments.
_STEP = r"[\w~-]+(\.[\w~-]+)*"
_PLAIN = rf"^(https?://[\w.-]+/|/|(\.\./)*){_STEP}(/{_STEP})*/?$"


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
    code, base, href = _distinct_pairs(base, href, len(spellings))
    heads, tails = _without_plain_tails(spellings)
    head, heads = dictionary_encode(heads)
    parsed, base, head = _distinct_pairs(base, head[href], len(heads))
    urls = strings([*map(page_url, to_numpy(heads)[head], to_numpy(base_urls)[base])])
    return code, pc.binary_join_element_wise(urls.take(parsed), tails.take(href), "").fill_null("")


def _distinct_pairs(first: Ints, second: Ints, seconds: int) -> tuple[Ints, Ints, Ints]:
    """A code for each pair, and both halves of each code."""
    code, pairs = dictionary_encode(pa.array(first.astype(np.int64) * seconds + second))
    return code, *np.divmod(to_numpy(pairs), max(seconds, 1))


def _without_plain_tails(hrefs: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each as a head, and a tail that the parser would only copy. Most heads are then alike."""
    data, offsets = bytes_of(hrefs)
    is_plain = to_numpy(pc.match_substring_regex(hrefs, _PLAIN))
    is_plain = is_plain & ~to_numpy(pc.ends_with(hrefs, "index.html"))
    slashes = np.append(np.flatnonzero(data == ord("/")), [len(data)] * 3)
    start, middle = offsets[:-1], offsets[1:].copy()
    first = np.searchsorted(slashes, start)
    # The head ends after this many slashes.
    ups = to_numpy(pc.count_substring(hrefs, "../"))
    count = np.where(count_bytes(hrefs, b":") > 0, 3, ups + starts_with(hrefs, "/"))
    rows = np.flatnonzero(is_plain)
    middle[rows] = np.where(count[rows], slashes[(first + count - 1)[rows]] + 1, start[rows])
    heads = pc.if_else(is_plain & (count == 0), "./", cut(data, start, middle))
    return heads, cut(data, middle, offsets[1:])


def _dependence(hrefs: pa.Array) -> Ints:
    """`_ALL` is always right, so only the commonest forms of link need to be recognised."""
    is_absolute = to_numpy(pc.match_substring_regex(hrefs, "^(https?://|ftp://|mailto:)"))
    is_path = to_numpy(pc.match_substring_regex(hrefs, r"^[\w.]")) & (count_bytes(hrefs, b":") == 0)
    return np.select(
        [is_absolute, starts_with(hrefs, "/"), is_path], [_NOTHING, _ROOT, _FOLDER], _ALL
    )
