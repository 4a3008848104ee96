"""What the two HTML readers share: the role of each tag, and the form of their result."""

import re
from dataclasses import dataclass

from hypertools.crawl import limits
from hypertools.crawl.html.head import Attribute, Head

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
# An element with one of these is marked.
MARKING_ATTRIBUTES = ("id", "role", "itemtype", "itemprop")
ELEMENT, TEXT, OTHER = range(3)

_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)((?:\s[^<>]*?)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>", re.S)


@dataclass(slots=True)
class Nodes:
    """A page's tree, without what is never shown, as flat lists in document order."""

    kinds: bytes  # of each node: ELEMENT, TEXT or OTHER
    children: list[int]  # of each node: how many it has
    texts: list[str]  # of each text
    tags: list[str]  # of each element
    classes: list[str | None]  # of each element
    is_marked: bytes  # of each element: whether it has any of MARKING_ATTRIBUTES
    marks: list[list[str | None]]  # for each of those attributes, of each marked element
    addresses: list[str | None]  # of each element in LINKS
    names: list[str | None]  # of each `img` and each textless link: its `alt` or `title`


@dataclass(slots=True)
class Page:
    """A page as read: what it says about itself, and its tree."""

    head: Head
    nodes: Nodes

    @classmethod
    def of(cls, head: Head, nodes: Nodes) -> "Page":
        """The page with its refresh as one more link, unless it has too many."""
        if len(nodes.addresses) > limits.LINKS_PER_PAGE:
            links = sum(not (address or NO_LINK).startswith("#") for address in nodes.addresses)
            if links > limits.LINKS_PER_PAGE:
                raise limits.Refused(limits.TOO_MANY_LINKS)
        if head.refresh:
            nodes.children[0] += 1
            nodes.children.append(0)
            nodes.kinds += bytes([ELEMENT])
            nodes.is_marked += b"\0"
            nodes.tags.append(REFRESH)
            nodes.classes.append(None)
            nodes.addresses.append(head.refresh)
            nodes.names.append(None)
        return cls(head, nodes)


def plain_text_page(text: str) -> Page:
    marks: list[list[str | None]] = [[] for _ in MARKING_ATTRIBUTES]
    return Page(
        Head(), Nodes(bytes([ELEMENT, TEXT]), [1, 0], [text], ["pre"], [None], b"\0", marks, [], [])
    )


def xhtml_as_html(xhtml: str) -> str:
    """Respell what XML reads differently: to HTML, `<script/>` swallows the rest of the page."""
    text = _CDATA.sub(lambda found: found[1].replace("&", "&amp;").replace("<", "&lt;"), xhtml)
    return _SELF_CLOSED.sub(r"<\1\2></\1>", text)


def is_shadow_root(attribute: Attribute) -> bool:
    """Whether a `template` is a declarative shadow root, whose content a browser shows."""
    return (attribute("shadowrootmode") or attribute("shadowroot") or "").lower() in (
        "open",
        "closed",
    )
