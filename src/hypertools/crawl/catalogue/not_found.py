"""One "not found" body that a site serves with the status 200 at many addresses."""

import numpy as np

from hypertools.arrays.numeric import Bools, Ints, find_first
from hypertools.crawl.catalogue.entries import Entries
from hypertools.crawl.symptoms import Symptom, steady_digests

# The more text a body has, the likelier it is a real page that mentions errors.
_LEAST_ADDRESSES, _LEAST_IF_LONG, _LONG_TEXT = 3, 6, 4_000
ERROR_PAGE = r"(?i)/(404|(page-?)?not[-_]?found)(\.\w+|/)?$"
_HOME_PAGE = r"^[^/]*//[^/]*/$"
_NUMBERED = r"/(3[1-9]|4[6-9])\d(\.\w+|/)?$"  # near 404, and no HTTP status


def skip_not_found(entries: Entries, pages: Ints, site: Ints) -> None:
    """The site's own error page, such as `404.html`, stays. It also shows what to look for."""
    pages = pages[~entries.show(Symptom.PLACEHOLDER)[pages]]
    says_so, digest = entries.show(Symptom.NOT_FOUND)[pages], entries.text_digest[pages]
    if says_so.any():
        contents = entries.contents(["title", "text"], pages[says_so])
        digest[says_so] = np.concatenate([steady_digests(rows) for [rows] in contents])
    body = digest + site[pages].astype(np.uint64)
    _, group, sizes = np.unique(body, return_inverse=True, return_counts=True)
    repeated = sizes[group] > 1
    pages, says_so, group = pages[repeated], says_so[repeated], group[repeated]

    def in_group(holds: Bools) -> Bools:
        return np.isin(group, group[holds])

    is_error_page = entries.url_matches(pages, ERROR_PAGE)
    least = np.where(entries.text_bytes[pages] > _LONG_TEXT, _LEAST_IF_LONG, _LEAST_ADDRESSES)
    many = sizes[group] >= least
    # The `404.html` of an app is often a copy of its home page.
    by_name = in_group(is_error_page) & ~in_group(entries.url_matches(pages, _HOME_PAGE))
    # Among numbered pages, 404 is just the next number.
    by_name &= ~in_group(entries.url_matches(pages, _NUMBERED))
    gone = says_so & (many | by_name) | by_name & many
    entries.skip(pages[gone & ~is_error_page], "a not-found page at one of many addresses")
    twins, group = pages[gone & is_error_page], group[gone & is_error_page]
    first = twins[find_first(group, group)]
    entries.merge(twins[twins != first], first[twins != first], "a copy of the site's error page")
