"""The value of one attribute in each of many tags, as `Markup` spells them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import to_numpy
from hypertools.arrays.numeric import Bools
from hypertools.arrays.spans import bytes_of, count_bytes, cut
from hypertools.crawl.html.markup import ESCAPES

_QUOTE, _EQUALS, _FRAGMENT = b'"=#'


def first_value(html: pa.Array, tag: str, attribute: str) -> pa.Array:
    """In each piece of HTML, the value in the first such tag that has one, or else null."""
    return _unescaped(_escaped_value(html, tag, attribute))


def addresses(tags: pa.Array) -> tuple[Bools, pa.Array]:
    """Which `a` tags lead away from their page, and the `href` of those, up to any `#`."""
    data, offsets = bytes_of(tags)
    lead = ' href="'
    found = to_numpy(pc.find_substring(tags, lead))
    at = offsets[:-1] + found
    # Unless it follows the tag's name or a closing quote, that may be the end of another value.
    previous, earlier = (data.take(at - back, mode="clip") for back in (1, 2))
    sure = (found == len("<a")) | ((previous == _QUOTE) & (earlier != _EQUALS))
    if (doubted := (found >= 0) & ~sure).any():
        values = _escaped_value(tags.filter(doubted), "a", "href").fill_null("#")
        plain = pc.binary_join_element_wise(f"<a{lead}", values, '"', "")
        return addresses(pc.replace_with_mask(tags, pa.array(doubted), plain))
    start = at + len(lead)
    is_link = (found >= 0) & (data.take(start, mode="clip") != _FRAGMENT)
    stops = np.flatnonzero((data == _QUOTE) | (data == _FRAGMENT))
    stops = stops[(data[stops - 1] != ord("&")) | (data[stops] == _QUOTE)]  # `&#` starts an escape
    start = start[is_link]
    return is_link, _unescaped(cut(data, start, stops[np.searchsorted(stops, start)]))


def _escaped_value(html: pa.Array, tag: str, attribute: str) -> pa.Array:
    pattern = rf'<{tag}(?: [^ ][^ =]*="[^"]*")*? {attribute}="(?P<value>[^"]*)"'
    return pc.extract_regex(html, pattern).flatten()[0]


def _unescaped(values: pa.Array) -> pa.Array:
    escaped = count_bytes(values, b"&") > 0
    if not escaped.any():
        return values
    plain = values.filter(escaped)
    for escape, meaning in ESCAPES.items():
        plain = pc.replace_substring(plain, escape, meaning)
    return pc.replace_with_mask(values, pa.array(escaped), plain)
