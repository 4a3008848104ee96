"""The plain HTML reader: Beautiful Soup and one walk over the tree."""

import warnings
from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import Any

from bs4 import BeautifulSoup
from bs4.builder import LXMLTreeBuilder  # type: ignore[attr-defined]
from bs4.element import NavigableString, PageElement, PreformattedString, Tag

from hypertools.crawl import limits
from hypertools.crawl.html import head as head_module
from hypertools.crawl.html import markup
from hypertools.crawl.html.head import Head
from hypertools.crawl.html.markup import Nodes, Page, is_shadow_root

_DEEPEST = 500
_KEPT_WHEN_DEEP = (
    *markup.LINKS,
    *markup.HIDDEN,
    *markup.HEADINGS,
    *markup.SPACES,
    *head_module.TAGS,
)


class _ShallowBuilder(LXMLTreeBuilder):  # type: ignore[misc]
    """Stops nesting where a browser does. Beautiful Soup takes time for each level of each text."""

    def __init__(self) -> None:
        super().__init__(multi_valued_attributes=None)
        self._was_kept: list[bool] = []

    def start(self, tag: Any, attrib: Any, nsmap: Any = None) -> None:
        if len(self._was_kept) > limits.NESTING:
            raise limits.Refused(limits.TOO_DEEP)
        self._was_kept.append(len(self._was_kept) < _DEEPEST or tag in _KEPT_WHEN_DEEP)
        if self._was_kept[-1]:
            super().start(tag, attrib)
        else:
            self._part_words(tag)

    def end(self, tag: Any) -> None:
        if self._was_kept.pop():
            super().end(tag)
        else:
            self._part_words(tag)

    def _part_words(self, tag: str) -> None:
        if tag not in markup.INLINE:
            super().start("hr", {})
            super().end("hr")


def _attribute(tag: Tag, name: str) -> str | None:
    return str(tag[name]) if tag.has_attr(name) else None


def _text(tag: Tag) -> str:
    return "".join(str(child) for child in tag.contents if isinstance(child, NavigableString))


def _is_inside(tag: Tag, names: Sequence[str]) -> bool:
    return tag.find_parent(names) is not None


def _is_shown(node: PageElement) -> bool:
    if not isinstance(node, Tag):
        return not isinstance(node, PreformattedString)
    is_shadow = node.name == "template" and is_shadow_root(partial(_attribute, node))
    return is_shadow or node.name not in markup.HIDDEN


def read(html: str) -> Page:
    with warnings.catch_warnings(action="ignore"):  # of text that looks like XML or like a URL
        soup = BeautifulSoup(html.replace("\0", ""), builder=_ShallowBuilder())
    head = Head()
    for tag in soup.find_all(head_module.TAGS):
        head.note(tag.name, partial(_attribute, tag), partial(_text, tag), partial(_is_inside, tag))
    kinds, children, texts, elements = [], [], [], []
    stack: list[PageElement] = [soup]
    while stack:
        node, inside = stack.pop(), []
        if isinstance(node, Tag):
            if node.name not in markup.TEXTLESS_LINKS:
                inside = [*filter(_is_shown, node.contents)]
            kinds.append(markup.OTHER if node is soup else markup.ELEMENT)
            elements += [] if node is soup else [node]
        else:
            kinds.append(markup.TEXT)
            texts.append(str(node))
        children.append(len(inside))
        stack.extend(reversed(inside))
    is_marked = [any(map(tag.has_attr, markup.MARKING_ATTRIBUTES)) for tag in elements]
    addresses = {"a": "href", **{tag: names[0] for tag, names in markup.TEXTLESS_LINKS.items()}}
    names = {"img": "alt", **{tag: names[1] for tag, names in markup.TEXTLESS_LINKS.items()}}
    nodes = Nodes(
        bytes(kinds),
        children,
        texts,
        [tag.name for tag in elements],
        [_attribute(tag, "class") for tag in elements],
        bytes(is_marked),
        [
            [_attribute(tag, name) for tag in compress(elements, is_marked)]
            for name in markup.MARKING_ATTRIBUTES
        ],
        [_attribute(tag, addresses[tag.name]) for tag in elements if tag.name in addresses],
        [_attribute(tag, names[tag.name]) for tag in elements if tag.name in names],
    )
    return Page.of(head, nodes)
