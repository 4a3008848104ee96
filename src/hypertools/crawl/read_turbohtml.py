"""The fast HTML reader. It edits the tree in bulk, so that Python touches few of its nodes."""

from html import escape
from typing import cast

import turbohtml
from turbohtml import Document, Element, Node, Text, TokenType

from hypertools.crawl import limits, markup
from hypertools.crawl.markup import Markup

_HIDDEN = ",".join(markup.HIDDEN)
_INLINE = ",".join((*markup.INLINE, *markup.SPACES))
_LINKS = 'a[href]:not([href^="#"]),area[href]:not([href^="#"]),frame[src],iframe[src]'
_NAMELESS = "a img[alt],area,frame,iframe"
_OF_INTEREST = ("base", "meta", *markup.HEADINGS, *markup.SPACES)
# The parser stops nesting at 512 levels, and deeper links then lose their text.
# Each test is asked only if the cheaper one before it holds.
_DEPTHS = [turbohtml.XPath("/*" * levels) for levels in (32, 500)]
_RAW_TEXT = ("script", "style", "noframes", "noembed", "iframe")
_KEPT_WHEN_FLAT = (
    *("base", "meta", "textarea", *markup.LINK_ATTRIBUTE),
    *(*markup.HIDDEN, *markup.HEADINGS, *markup.SPACES),
)
_SELF_ENDING = (
    *("p", "li", "dt", "dd", "tr", "td", "th", "option", "a", "hr", "input", "link", "meta"),
    *("area", "wbr", *markup.SPACES),
)


def _parse(html: str) -> Document:
    return turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)


def read(html: str) -> Markup:
    document = _parse(html)
    if all(reaches(document) for reaches in _DEPTHS):
        document = _parse(_flatten(html))
    title = next((e.text for e in document.iter_elements("title") if not e.closest("svg")), "")
    document.remove(_HIDDEN)
    links = document.select(_LINKS)
    if len(links) > limits.LINKS_PER_PAGE:
        raise limits.Refused(limits.TOO_MANY_LINKS)
    hrefs, names = _mark_links(document, links)
    base, refresh = None, ""
    for element in list(document.iter_elements(_OF_INTEREST)):
        tag = element.tag
        if tag in markup.SPACES:
            element.text = " "
        elif tag == "base":
            base = element.attr("href") if base is None else base
        elif tag != "meta":
            element.insert(0, Text(markup.HEADING_START))
            element.append(Text(markup.HEADING_END))
        elif not refresh and (element.attr("http-equiv") or "").lower() == "refresh":
            refresh = markup.refresh_target(element.attr("content") or "")
    for comment in cast(list[Node], document.xpath("//comment()")):
        comment.extract()
    # With inline elements gone, every seam between two texts is the edge of a block.
    document.strip_tags(_INLINE)
    cast(Element, document.root).normalize()
    return Markup(title, markup.EDGE.join(document.strings), hrefs, names, base or "", refresh)


def _mark_links(document: Document, links: list[Element]) -> tuple[list[str], dict[int, str]]:
    hrefs = [link.attr("href") or "" for link in links]
    names = {}
    if nameless := document.select(_NAMELESS):
        number_of = {link: number for number, link in enumerate(links)}
        for element in reversed(nameless):
            link = element.closest("a") if (tag := element.tag) == "img" else element
            element.clear()
            if link is not None and link in number_of:
                names[number_of[link]] = element.attr(markup.NAMING.get(tag, "alt")) or ""
                hrefs[number_of[link]] = link.attr(markup.LINK_ATTRIBUTE[link.tag]) or ""
    for link in links:
        link.insert(0, Text(markup.LINK_START))
        link.append(Text(markup.LINK_END))
    return hrefs, names


def _flatten(html: str) -> str:
    """The same words, links and headings, with a rule in place of every block's start and end."""
    pieces = []
    depth, raw = 0, False
    for token in turbohtml.tokenize(html):
        tag = token.tag or ""
        if token.type == TokenType.TEXT:
            pieces.append("" if raw else escape(token.data or ""))
        elif token.type in (TokenType.START_TAG, TokenType.END_TAG):
            starts = token.type == TokenType.START_TAG
            raw = starts and tag in _RAW_TEXT
            if tag not in _SELF_ENDING:
                depth = max(0, depth + (1 if starts else -1))
            if depth > limits.NESTING:
                raise limits.Refused(limits.TOO_DEEP)
            if tag in _KEPT_WHEN_FLAT:
                attributes = "".join(f' {k}="{escape(v or "")}"' for k, v in token.attrs or ())
                pieces.append(f"<{tag}{attributes}>" if starts else f"</{tag}>")
            elif tag not in markup.INLINE:
                pieces.append("<hr>")
    return "".join(pieces)
