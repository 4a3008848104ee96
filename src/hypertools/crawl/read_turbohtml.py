"""The fast HTML reader. The library writes the tree out, so Python touches few of its nodes."""

from html import escape
from typing import cast

import turbohtml
from turbohtml import Document, Element, Node, TokenType

from hypertools.crawl import limits, markup
from hypertools.crawl.markup import Markup

# Their text would be written out without escapes.
_VERBATIM = ("xmp", "plaintext")
_OF_INTEREST = ("base", "meta", *markup.HIDDEN, *markup.TEXTLESS_LINKS, *_VERBATIM)
_NOT_THE_PAGE = frozenset(("svg", *markup.HIDDEN))
_COMMENTS = turbohtml.XPath("//comment()")
# The parser stops nesting at 512 levels, and deeper links then lose their text.
# Each test is asked only if the cheaper one before it holds.
_DEPTHS = [turbohtml.XPath("/*" * levels) for levels in (32, 500)]
_RAW_TEXT = ("script", "style", "noframes", "noembed", "iframe")
_KEPT_WHEN_FLAT = (
    *("base", "meta", "textarea", "a", *markup.TEXTLESS_LINKS),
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
    titles, bases, refreshes = [], [], []
    hidden = []
    for element in list(document.iter_elements(_OF_INTEREST)):
        tag = element.tag
        if tag == "meta":
            if (element.attr("http-equiv") or "").lower() == "refresh" and _counts(element):
                refreshes.append(element.attr("content") or "")
        elif tag in markup.HIDDEN:
            hidden.append(element)
            if tag == "title" and _counts(element):
                titles.append(element.text)
        elif tag == "base":
            bases.append(element.attr("href") if _counts(element) else None)
        elif tag in _VERBATIM:
            element.tag = "pre"
        else:
            element.replace_with(_as_image_link(element))
    for node in (*hidden, *cast(list[Node], _COMMENTS(document))):
        node.extract()
    return markup.first_of_each(titles, document.html.encode(), bases, refreshes)


def _counts(element: Element) -> bool:
    """Whether a title, base or refresh is the page's own."""
    return _NOT_THE_PAGE.isdisjoint(getattr(outer, "tag", "") for outer in element.ancestors)


def _as_image_link(element: Element) -> Element:
    address, name = markup.TEXTLESS_LINKS[element.tag]
    image = Element("img", {"alt": element.attr(name) or ""})
    link = Element("a", {"href": element.attr(address, markup.NO_LINK)}, [image])
    return Element("p", None, [link])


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
