"""The plain HTML reader: Beautiful Soup and one walk over the tree."""

import warnings

from bs4 import BeautifulSoup
from bs4.element import NavigableString, PageElement, PreformattedString, Tag

from hypertools.crawl import limits
from hypertools.crawl.html import markup
from hypertools.crawl.html.markup import Markup

_KEPT_ATTRIBUTE = {"a": "href", "img": "alt"}


class _Soup(BeautifulSoup):
    def pushTag(self, tag: Tag) -> None:
        if len(self.tagStack) > limits.NESTING:
            raise limits.Refused(limits.TOO_DEEP)
        super().pushTag(tag)

    def _linkage_fixer(self, el: Tag) -> None:
        """Skipped: it climbs all ancestors for every text, and the walk reads only `contents`."""


def _attribute(tag: Tag, name: str, missing: str = "") -> str:
    return str(tag.get(name, missing))


def read(html: str) -> Markup:
    with warnings.catch_warnings(action="ignore"):  # of text that looks like XML or like a URL
        soup = _Soup(html.replace("\0", ""), "lxml")
    pieces, titles, bases, refreshes = [], [], [], []
    # Plain strings on the stack are end tags; elements are still to be opened.
    stack: list[PageElement | str] = [soup]
    while stack:
        node = stack.pop()
        if not isinstance(node, Tag):
            if not isinstance(node, PreformattedString):
                text = str(node)
                pieces.append(markup.escaped(text) if isinstance(node, NavigableString) else text)
            continue
        if node.name == "title" and not node.find_parent("svg"):
            titles.append("".join(str(c) for c in node.contents if isinstance(c, NavigableString)))
        elif node.name == "base" and node.has_attr("href"):
            bases.append(_attribute(node, "href"))
        elif node.name == "meta" and _attribute(node, "http-equiv").lower() == "refresh":
            refreshes.append(markup.refresh_target(_attribute(node, "content")))
        if node.name in markup.TEXTLESS_LINKS:
            address, name = markup.TEXTLESS_LINKS[node.name]
            link = _tag("a", "href", _attribute(node, address, markup.NO_LINK))
            pieces.append(f"<p>{link}{_tag('img', 'alt', _attribute(node, name))}</a></p>")
        if node.name in (*markup.HIDDEN, "iframe"):
            continue
        if node.has_attr(kept := _KEPT_ATTRIBUTE.get(node.name, "")):
            pieces.append(_tag(node.name, kept, _attribute(node, kept)))
        else:
            pieces.append(f"<{node.name}>")
        stack.append(f"</{node.name}>")
        stack.extend(reversed(node.contents))
    title, base, refresh = (
        next(iter(found), "") for found in (titles, bases, filter(None, refreshes))
    )
    return markup.finished(title, "".join(pieces).encode(), base, refresh)


def _tag(name: str, attribute: str, value: str) -> str:
    return f'<{name} {attribute}="{markup.escaped(value)}">'
