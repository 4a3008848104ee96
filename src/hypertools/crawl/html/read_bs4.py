"""The plain HTML reader: Beautiful Soup and one walk over the tree."""

import warnings
from dataclasses import dataclass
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


@dataclass(frozen=True)
class _Element:
    tag: Tag

    @property
    def text(self) -> str:
        return "".join(str(node) for node in self.tag.contents if isinstance(node, NavigableString))

    def attr(self, name: str) -> str | None:
        return str(self.tag[name]) if self.tag.has_attr(name) else None

    def closest(self, tags: str) -> object:
        return self.tag.find_parent(tags.split(","))


def _is_shown(node: PageElement) -> bool:
    if not isinstance(node, Tag):
        return bool(str(node)) and not isinstance(node, PreformattedString)
    is_shadow = node.name == "template" and is_shadow_root(_Element(node))
    return is_shadow or node.name not in markup.HIDDEN


def read(html: str) -> Page:
    with warnings.catch_warnings(action="ignore"):  # of text that looks like XML or like a URL
        soup = BeautifulSoup(html.replace("\0", ""), builder=_ShallowBuilder())
    head = Head()
    for tag in soup.find_all(head_module.TAGS):
        head.note(tag.name, _Element(tag))
    children, texts, tags, elements = [], [], [], []
    stack = [*filter(_is_shown, reversed(soup.contents))]
    while stack:
        node = stack.pop()
        if isinstance(node, Tag):
            inside = [] if node.name in markup.TEXTLESS_LINKS else node.contents
            stack += (shown := [*filter(_is_shown, reversed(inside))])
            children.append(len(shown))
            tags.append(node.name)
            elements.append(_Element(node))
        else:
            children.append(markup.TEXT)
            texts.append(str(node))
    marked = [
        number
        for number, element in enumerate(elements)
        if any(map(element.tag.has_attr, markup.MARKING_ATTRIBUTES))
    ]
    addresses = {"a": "href", **{tag: names[0] for tag, names in markup.TEXTLESS_LINKS.items()}}
    names = {"img": "alt", **{tag: names[1] for tag, names in markup.TEXTLESS_LINKS.items()}}
    nodes = Nodes(
        markup.packed_numbers(children),
        markup.packed_texts(texts),
        len(elements),
        markup.packed_texts(tags),
        markup.packed_texts(str(element.tag.get("class", markup.NO_CLASS)) for element in elements),
        marked,
        [[elements[n].attr(name) for n in marked] for name in markup.MARKING_ATTRIBUTES],
        [element.attr(addresses[tag]) for tag, element in zip(tags, elements) if tag in addresses],
        [element.attr(names[tag]) for tag, element in zip(tags, elements) if tag in names],
    )
    return Page.of(head, nodes)
