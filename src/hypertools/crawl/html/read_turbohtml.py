"""The fast HTML reader. Each list is one pass of the library over the tree, with no walk here."""

from collections.abc import Iterable
from html import escape
from itertools import repeat
from operator import attrgetter
from typing import cast

import turbohtml
from turbohtml import Document, DocumentFragment, Element, Node, Text, TokenType

from hypertools.crawl import limits
from hypertools.crawl.html import head as head_module
from hypertools.crawl.html import markup
from hypertools.crawl.html.head import Head
from hypertools.crawl.html.markup import OTHER, TEXT, Nodes, Page, is_shadow_root

_HIDDEN = frozenset(markup.HIDDEN)
_OF_INTEREST = (*{*head_module.TAGS, *markup.HIDDEN, *markup.TEXTLESS_LINKS},)
_MARKED = ",".join(f"[{name}]" for name in markup.MARKING_ATTRIBUTES)
# The spans that colour code give no structure, and are a third of a manual's nodes.
_COLOURING = "span:is(pre *, code *):not([itemtype], [itemprop], :has(:not(span)))"
# The parser stops nesting at 512 levels, and deeper links then lose their text.
_TOO_DEEP = turbohtml.XPath("/*" * 500)
_DEEP = 200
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
    head, has_textless_links = _read_head_and_prune(document)
    elements = document.select("*")
    if _is_deep(elements) and _TOO_DEEP(_parse(html)):
        document = _parse(_flatten(html))
        head, has_textless_links = _read_head_and_prune(document)
        elements = document.select("*")
    return Page.of(head, _nodes(document, elements, has_textless_links))


def _is_deep(elements: list[Element]) -> bool:
    """A test of a few elements, which holds for any tree that is twice as deep as `_DEEP`."""
    return any(len([*element.ancestors]) >= _DEEP for element in elements[_DEEP::_DEEP])


def _read_head_and_prune(document: Document) -> tuple[Head, bool]:
    """Take out what is not shown. Returns the head, and whether there may be textless links."""
    head, has_textless_links = Head(), False
    hidden: list[Node] = []
    for element in document.iter_elements(_OF_INTEREST):
        tag = element.tag
        head.note(tag, element)
        if tag == "template" and is_shadow_root(element):
            for content in element.children:
                if isinstance(content, DocumentFragment):
                    content.unwrap()
        elif tag in _HIDDEN:
            hidden.append(element)
        elif tag in markup.TEXTLESS_LINKS:
            has_textless_links = True
            hidden.extend(element.children)
    has_code = any(document.iter_elements(("pre", "code")))
    for node in hidden:
        node.extract()
    if has_code and document.root:
        document.root.strip_tags(_COLOURING).normalize()
    return head, has_textless_links


def _values(elements: Iterable[Element], attribute: str) -> list[str | None]:
    return list(map(Element.attr, elements, repeat(attribute)))


def _nodes(document: Document, elements: list[Element], has_textless_links: bool) -> Nodes:
    children = [
        TEXT if type(node) is Text else len(node) if type(node) is Element else OTHER
        for node in document.descendants
    ]
    classes = map(Element.attr, elements, repeat("class"), repeat(markup.NO_CLASS))
    marked, number = document.select(_MARKED), 0
    if has_textless_links:
        attributes = {"a": ("href", ""), "img": ("", "alt"), **markup.TEXTLESS_LINKS}
        links, named = (document.iter_elements((t, *markup.TEXTLESS_LINKS)) for t in ("a", "img"))
        addresses = [link.attr(attributes[link.tag][0]) for link in links]
        names = [element.attr(attributes[element.tag][1]) for element in named]
    else:
        addresses = _values(document.select("a"), "href")
        names = _values(document.select("img"), "alt")
    return Nodes(
        markup.packed_numbers(children),
        markup.packed_texts(document.strings),
        len(elements),
        markup.packed_texts(map(attrgetter("tag"), elements)),
        markup.packed_texts(cast(Iterable[str], classes)),
        [number := elements.index(element, number) for element in marked],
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
