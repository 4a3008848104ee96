"""What the two HTML readers share: the role of each tag, and the form of their result."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from struct import pack

from hypertools.crawl import limits
from hypertools.crawl.html.head import Element, Head

# Never shown. Frames and `noframes` hold raw markup for browsers that lack frames.
HIDDEN = ("script", "style", "template", "noframes", "noembed", "title", "datalist", "rp")
# These do not part words. Every other element does, unknown ones included.
INLINE = (
    *("span", "a", "code", "b", "i", "font", "em", "strong", "tt", "sup", "sub", "small", "big"),
    *("u", "s", "strike", "abbr", "acronym", "cite", "dfn", "kbd", "samp", "var", "q", "mark"),
    *("ins", "del", "time", "data", "bdi", "bdo", "nobr", "wbr", "blink", "ruby", "picture"),
)
# These part words without ending the paragraph.
SPACES = ("br", "img")
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# Links that hold no text: the attribute with the address, and the one with a name.
TEXTLESS_LINKS = {"area": ("href", "alt"), "frame": ("src", "title"), "iframe": ("src", "title")}
REFRESH = "meta-refresh"  # the tag of the link that stands for a page's refresh
LINKS = ("a", *TEXTLESS_LINKS, REFRESH)
NO_LINK = "#"
NO_CLASS = "\1"
# An element with one of these is marked.
MARKING_ATTRIBUTES = ("id", "role", "itemtype", "itemprop")
# In place of a number of children, for a node that is no element.
TEXT, OTHER = -1, -2

_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)((?:\s[^<>]*?)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>", re.S)


@dataclass(slots=True)
class Nodes:
    """A page's tree, without what is never shown, in document order.

    What every node has is packed at once, so that a batch holds few objects.
    """

    children: bytes  # of each node, by `packed_numbers`: how many it has, or TEXT or OTHER
    texts: bytes  # of each text, by `packed_texts`; none is empty
    elements: int  # how many there are
    tags: bytes  # of each element, by `packed_texts`
    classes: bytes  # the same, with NO_CLASS for one that has none
    marked: list[int]  # the numbers of the elements that have any of MARKING_ATTRIBUTES
    marks: list[list[str | None]]  # for each of those attributes, of each marked element
    addresses: list[str | None]  # of each element in LINKS
    names: list[str | None]  # of each `img` and each textless link: its `alt` or `title`


def packed_numbers(numbers: Sequence[int]) -> bytes:
    """As int32."""
    return pack(f"{len(numbers)}i", *numbers)


def packed_texts(texts: Iterable[str]) -> bytes:
    """In UTF-8, each after a NUL. No parser leaves one in a name, a value or a text."""
    return "\0".join(["", *texts]).encode(errors="replace")


@dataclass(slots=True)
class Page:
    """A page as read: what it says about itself, and its tree."""

    head: Head
    nodes: Nodes
    has_routes: bool = True  # whether a link's route counts, unlike any other fragment

    @classmethod
    def of(cls, head: Head, nodes: Nodes) -> "Page":
        """The page with its refresh as one more link, unless it has too many."""
        if len(nodes.addresses) > limits.LINKS_PER_PAGE:
            links = sum(not (address or NO_LINK).startswith("#") for address in nodes.addresses)
            if links > limits.LINKS_PER_PAGE:
                raise limits.Refused(limits.TOO_MANY_LINKS)
        if head.refresh:
            nodes.children += packed_numbers([0])
            nodes.elements += 1
            nodes.tags += packed_texts([REFRESH])
            nodes.classes += packed_texts([NO_CLASS])
            nodes.addresses.append(head.refresh)
            nodes.names.append(None)
        return cls(head, nodes)


def plain_text_page(text: str) -> Page:
    marks: list[list[str | None]] = [[] for _ in MARKING_ATTRIBUTES]
    tree = packed_numbers([1, TEXT]), packed_texts([text.replace("\0", " ") or " "])
    return Page(
        Head(), Nodes(*tree, 1, packed_texts(["pre"]), packed_texts([NO_CLASS]), [], marks, [], [])
    )


def xhtml_as_html(xhtml: str) -> str:
    """Respell what XML reads differently: to HTML, `<script/>` swallows the rest of the page."""
    text = _CDATA.sub(lambda found: found[1].replace("&", "&amp;").replace("<", "&lt;"), xhtml)
    return _SELF_CLOSED.sub(r"<\1\2></\1>", text)


def is_shadow_root(template: Element) -> bool:
    """Whether a `template` is a declarative shadow root, whose content a browser shows."""
    mode = template.attr("shadowrootmode") or template.attr("shadowroot") or ""
    return mode.lower() in ("open", "closed")
