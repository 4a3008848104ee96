"""The fast HTML reader. The library writes the tree out, so Python touches few of its nodes."""

from html import escape
from typing import cast

import turbohtml
from turbohtml import Document, Element, Node, TokenType

from hypertools.crawl import limits
from hypertools.crawl.html import markup
from hypertools.crawl.html.markup import Markup

# Their text would be written out without escapes.
_VERBATIM = ("xmp", "plaintext")
_OF_INTEREST = ("base", "meta", *markup.HIDDEN, *markup.TEXTLESS_LINKS, *_VERBATIM)
_NOT_THE_PAGE = ("svg", *markup.HIDDEN)
_COMMENTS = turbohtml.XPath("//comment()")
# The parser stops nesting at 512 levels, and deeper links then lose their text.
# The second test is asked only if the first, which is cheaper, holds.
_DEEP, _TOO_DEEP = (turbohtml.XPath("/*" * levels) for levels in (32, 500))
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
    if _DEEP(document) and _TOO_DEEP(document):
        document = _parse(_flatten(html))
    title, base, refresh = None, None, ""
    hidden, textless = [], []
    for element in document.iter_elements(_OF_INTEREST):
        tag = element.tag
        if tag == "meta":
            if (element.attr("http-equiv") or "").lower() == "refresh" and not refresh:
                target = markup.refresh_target(element.attr("content") or "")
                refresh = target if _counts(element) else ""
        elif tag in markup.HIDDEN:
            hidden.append(element)
            if tag == "title" and title is None and _counts(element):
                title = element.text
        elif tag == "base":
            base = element.attr("href") if base is None and _counts(element) else base
        elif tag in _VERBATIM:
            element.tag = "pre"
        else:
            textless.append(element)
    if len(textless) > limits.LINKS_PER_PAGE:
        raise limits.Refused(limits.TOO_MANY_LINKS)
    for element in textless:
        element.replace_with(_as_image_link(element))
    for node in (*hidden, *cast(list[Node], _COMMENTS(document))):
        node.extract()
    return markup.finished(title or "", document.html.encode(), base or "", refresh)


def _counts(element: Element) -> bool:
    """Whether a title, base or refresh is the page's own."""
    return getattr(element.parent, "tag", "") == "head" or not any(
        getattr(outer, "tag", "") in _NOT_THE_PAGE for outer in element.ancestors
    )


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
