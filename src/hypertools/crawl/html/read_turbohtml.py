"""The fast HTML reader. Each list is one pass of the library over the tree, with no walk here."""

from collections.abc import Iterable, Sequence
from functools import partial
from html import escape
from itertools import compress, repeat
from operator import attrgetter
from typing import cast

import turbohtml
from turbohtml import Document, Element, Node, Text, TokenType

from hypertools.crawl import limits
from hypertools.crawl.html import head as head_module
from hypertools.crawl.html import markup
from hypertools.crawl.html.head import Head
from hypertools.crawl.html.markup import Nodes, Page, is_shadow_root

_OF_INTEREST = (*{*head_module.TAGS, *markup.HIDDEN, *markup.TEXTLESS_LINKS},)
_KINDS: dict[type, int] = {Element: markup.ELEMENT, Text: markup.TEXT}
_IS_ELEMENT = bytes(kind == markup.ELEMENT for kind in range(256))
_MARKED = ",".join(f"[{name}]" for name in markup.MARKING_ATTRIBUTES)
# The parser stops nesting at 512 levels, and deeper links then lose their text.
# The second test is asked only if the first, which is cheaper, holds.
_DEEP, _TOO_DEEP = (turbohtml.XPath("/*" * levels) for levels in (32, 500))
_RAW_TEXT = ("script", "style", "noframes", "noembed", "iframe")
_KEPT_WHEN_FLAT = (
    *("base", "meta", "link", "html", "textarea", "a", *markup.TEXTLESS_LINKS),
    *(*markup.HIDDEN, *markup.HEADINGS, *markup.SPACES),
)
_SELF_ENDING = (
    *("p", "li", "dt", "dd", "tr", "td", "th", "option", "a", "hr", "input", "link", "meta"),
    *("area", "wbr", *markup.SPACES),
)


def _parse(html: str) -> Document:
    return turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)


def read(html: str) -> Page:
    document = _parse(html)
    if _DEEP(document) and _TOO_DEEP(document):
        document = _parse(_flatten(html))
    head, has_textless_links = Head(), False
    hidden: list[Node] = []
    for element in document.iter_elements(_OF_INTEREST):
        tag = element.tag
        if tag in head_module.TAGS:
            head.note(tag, element.attr, partial(_text, element), partial(_is_inside, element))
        if tag in markup.HIDDEN and not (tag == "template" and is_shadow_root(element.attr)):
            hidden.append(element)
        elif tag in markup.TEXTLESS_LINKS:
            has_textless_links = True
            hidden.extend(element.children)
    for node in hidden:
        node.extract()
    return Page.of(head, _nodes(document, has_textless_links))


def _text(element: Element) -> str:
    return element.text


def _is_inside(element: Element, tags: Sequence[str]) -> bool:
    return any(getattr(outer, "tag", "") in tags for outer in element.ancestors)


def _values(elements: Iterable[Element], attribute: str) -> list[str | None]:
    return list(map(Element.attr, elements, repeat(attribute)))


def _nodes(document: Document, has_textless_links: bool) -> Nodes:
    nodes = [document, *document.descendants]
    kinds = bytes(map(_KINDS.get, map(type, nodes), repeat(markup.OTHER)))
    elements = cast(list[Element], list(compress(nodes, kinds.translate(_IS_ELEMENT))))
    is_marked = bytes(map(set(document.select(_MARKED)).__contains__, elements))
    marked = list(compress(elements, is_marked))
    links, named = (document.iter_elements((tag, *markup.TEXTLESS_LINKS)) for tag in ("a", "img"))
    if has_textless_links:
        attributes = {"a": ("href", ""), "img": ("", "alt"), **markup.TEXTLESS_LINKS}
        addresses = [link.attr(attributes[link.tag][0]) for link in links]
        names = [element.attr(attributes[element.tag][1]) for element in named]
    else:
        addresses, names = _values(links, "href"), _values(named, "alt")
    return Nodes(
        kinds,
        list(map(len, nodes)),
        list(document.strings),
        list(map(attrgetter("tag"), elements)),
        _values(elements, "class"),
        is_marked,
        [_values(marked, name) for name in markup.MARKING_ATTRIBUTES],
        addresses,
        names,
    )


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
