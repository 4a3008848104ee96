"""Whether a page has the words of the page that it names as canonical.

Most of a short page's words may be its site's template, so shared words alone prove little. The
titles must agree too, and the less alike the addresses are, the fewer words may differ.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_WORD = re.compile(r"\w+")
_VERSIONS = ("amp", "mobile", "print")
_VERSION_MARK = re.compile(
    rf"[/._-]({'|'.join(_VERSIONS)})(?=/?$|\.\w+$)|\.(s?html?|php|aspx?)$", re.IGNORECASE
)
# Two pages that start and end with this many equal words are taken to have one template.
_EDGE_WORDS = 3
# The word pairs that a copy may have of its own: a number, or else a share of those in common.
_OWN_PAIRS = 8
_SHARE_IN_ONE_TEMPLATE, _SHARE_IN_ANOTHER = 0.15, 0.7
_SHARE_UNDER_ANOTHER_NAME, _LEAST_PAIRS_UNDER_ANOTHER_NAME = 0.25, 20


class Document(NamedTuple):
    url: str
    title: str
    text: str


def is_copy(copy: Document, page: Document) -> bool:
    title, page_title = ({*_words(one.title)} - {*_VERSIONS} for one in (copy, page))
    if not (title <= page_title or page_title <= title):
        return False
    words, (page_words, page_pairs) = _words(copy.text), _words_and_pairs(page.text)
    has_its_name = _name(copy.url) == _name(page.url)
    if words == page_words:
        return has_its_name or title == page_title
    same_start = words[:_EDGE_WORDS] == page_words[:_EDGE_WORDS]
    same_end = words[-_EDGE_WORDS:] == page_words[-_EDGE_WORDS:]
    if not has_its_name and (same_start or same_end):
        return False
    pairs = set(pairwise(words))
    shared = len(pairs & page_pairs)
    own = len(pairs) - shared
    if not has_its_name:
        enough = shared >= _LEAST_PAIRS_UNDER_ANOTHER_NAME
        return enough and own <= _SHARE_UNDER_ANOTHER_NAME * shared
    share = _SHARE_IN_ONE_TEMPLATE if same_start and same_end else _SHARE_IN_ANOTHER
    return own <= max(min(_OWN_PAIRS, shared), share * shared)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(1)  # all of a site's pages may name one page
def _words_and_pairs(text: str) -> tuple[list[str], set[tuple[str, str]]]:
    words = _words(text)
    return words, set(pairwise(words))


def _name(url: str) -> tuple[str, list[str], str]:
    """The last step of the path, the query and the route, less the marks of a version."""
    address, _, route = url.partition("#")
    path, _, query = address.split("/", 3)[-1].partition("?")
    name = _VERSION_MARK.sub("", f"/{path}").removesuffix("/").rpartition("/")[2]
    parameters = [p for p in query.split("&") if p and not {*_words(p)} & {*_VERSIONS}]
    return name, parameters, route
