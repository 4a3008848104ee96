"""What the two HTML readers share: the role of each tag, and the form of their result."""

import re
from typing import NamedTuple

# Marks in a page's text. They are lone surrogates, which decoded text never holds, and they
# become the bytes 0xF8 to 0xFC, which UTF-8 never holds.
LINK_START, LINK_END, HEADING_START, HEADING_END, EDGE = map(chr, range(0xDCF8, 0xDCFD))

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
LINK_ATTRIBUTE = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}
# Attributes that name a link that has no text.
NAMING = {"area": "alt", "frame": "title", "iframe": "title"}

_REFRESH = re.compile(
    r"""\s*[\d.]+(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(\S.*))""", re.I | re.S
)
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)((?:\s[^<>]*?)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>", re.S)


class Markup(NamedTuple):
    """A page as read. `text` has one pair of link marks for each of `hrefs`, in order.

    `names` holds, by link, the words that stand in for a missing anchor text.
    """

    title: str
    text: str
    hrefs: list[str]
    names: dict[int, str]
    base: str
    refresh: str


def refresh_target(content: str) -> str:
    """Where `<meta http-equiv="refresh">` leads, or an empty string."""
    found = _REFRESH.match(content)
    return next(filter(None, found.groups()), "") if found else ""


def xhtml_as_html(xhtml: str) -> str:
    """Respell what XML reads differently: to HTML, `<script/>` swallows the rest of the page."""
    text = _CDATA.sub(lambda found: found[1].replace("&", "&amp;").replace("<", "&lt;"), xhtml)
    return _SELF_CLOSED.sub(r"<\1\2></\1>", text)
