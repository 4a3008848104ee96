"""The plain HTML reader: Beautiful Soup and one walk over the tree."""

import warnings

from bs4 import BeautifulSoup
from bs4.element import NavigableString, PageElement, PreformattedString, Tag

from hypertools.crawl import limits, markup
from hypertools.crawl.markup import Markup


class _Soup(BeautifulSoup):
    def pushTag(self, tag: Tag) -> None:
        if len(self.tagStack) > limits.NESTING:
            raise limits.Refused(limits.TOO_DEEP)
        super().pushTag(tag)

    def _linkage_fixer(self, el: Tag) -> None:
        """Skipped: it climbs all ancestors for every text, and the walk reads only `contents`."""


def _attribute(tag: Tag, name: str) -> str:
    return str(tag.get(name) or "")


def read(html: str) -> Markup:
    with warnings.catch_warnings(action="ignore"):  # of text that looks like XML or like a URL
        soup = _Soup(html.replace("\0", ""), "lxml")
    pieces: list[str] = []
    hrefs: list[str] = []
    names: dict[int, str] = {}
    titles, bases, refreshes = [], [], []
    # Strings on the stack are text to write; elements are still to be opened.
    stack: list[PageElement | str] = [soup]
    while stack:
        node = stack.pop()
        if not isinstance(node, Tag):
            if not isinstance(node, PreformattedString):
                pieces.append(str(node))
            continue
        if node.name == "title" and not node.find_parent("svg"):
            titles.append("".join(str(c) for c in node.contents if isinstance(c, NavigableString)))
        elif node.name == "base" and node.has_attr("href"):
            bases.append(_attribute(node, "href"))
        elif node.name == "meta" and _attribute(node, "http-equiv").lower() == "refresh":
            refreshes.append(markup.refresh_target(_attribute(node, "content")))
        if node.name in markup.HIDDEN:
            continue
        before, after = _edges(node.name)
        source = markup.LINK_ATTRIBUTE.get(node.name, "")
        if node.has_attr(source) and (source == "src" or _attribute(node, source)[:1] != "#"):
            if len(hrefs) == limits.LINKS_PER_PAGE:
                raise limits.Refused(limits.TOO_MANY_LINKS)
            names[len(hrefs)] = _name(node)
            hrefs.append(_attribute(node, source))
            before, after = before + markup.LINK_START, markup.LINK_END + after
        pieces.append(before)
        stack.append(after)
        if node.name != "iframe":
            stack.extend(reversed(node.contents))
    title, base, refresh = (
        next(iter(found), "") for found in (titles, bases, filter(None, refreshes))
    )
    return Markup(title, "".join(pieces), hrefs, names, base, refresh)


def _edges(tag: str) -> tuple[str, str]:
    if tag in markup.HEADINGS:
        return markup.EDGE + markup.HEADING_START, markup.HEADING_END + markup.EDGE
    if tag in markup.SPACES:
        return " ", ""
    return ("", "") if tag in markup.INLINE else (markup.EDGE, markup.EDGE)


def _name(link: Tag) -> str:
    if link.name in markup.NAMING:
        return _attribute(link, markup.NAMING[link.name])
    nearby = list(link.contents)
    for node in nearby:
        if isinstance(node, Tag) and node.name != "a":
            if node.name == "img" and node.has_attr("alt"):
                return _attribute(node, "alt")
            nearby.extend(node.contents)
    return ""
