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
_OF_INTEREST = ("title", "base", "meta", *markup.HEADINGS, *markup.SPACES)
# The parser stops nesting at 512 levels, and deeper links then lose their text.
_FAIRLY_DEEP = turbohtml.XPath("/*" * 32)
_TOO_DEEP = turbohtml.XPath("/*" * 500)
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
    if _FAIRLY_DEEP(document) and _TOO_DEEP(document):
        document = _parse(_flatten(html))
    title = next((e.text for e in document.iter_elements("title") if not e.closest("svg")), "")
    document.remove(_HIDDEN)
    links = document.select(_LINKS)
    if len(links) > limits.LINKS_PER_PAGE:
        raise limits.Refused(limits.TOO_MANY_LINKS)
    hrefs, names = _mark_links(links)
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


def _mark_links(links: list[Element]) -> tuple[list[str], dict[int, str]]:
    hrefs, names = [], {}
    for number, link in enumerate(links):
        tag = link.tag
        hrefs.append(link.attr(markup.LINK_ATTRIBUTE[tag]) or "")
        text = link.text
        if tag != "a":
            names[number] = link.attr(markup.NAMING[tag]) or ""
            link.text = markup.LINK_START + markup.LINK_END
        elif len(link) == 1 and type(link[0]) is Text:
            link.text = markup.LINK_START + text + markup.LINK_END
        else:
            if not text.strip() and (image := link.select_one("img[alt]")):
                names[number] = image.attr("alt") or ""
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
