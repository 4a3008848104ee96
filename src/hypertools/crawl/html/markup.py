"""What the two HTML readers share: the role of each tag, and the form of their result."""

import re
from typing import NamedTuple

from hypertools.crawl import limits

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
NO_LINK = "#"
ESCAPES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&nbsp;": "\xa0", "&#13;": "\r", "&amp;": "&"}

_REFRESH = re.compile(
    r"""\s*[\d.]+(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(\S.*))""", re.I | re.S
)
_LINK = re.compile(rb'<a(?: [^<>]*?)? href="(?!#)')
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)((?:\s[^<>]*?)?)/>")
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>", re.S)


class Markup(NamedTuple):
    """A page as read. `html` is what it shows, written out again in a form that splits in bulk.

    There, text and values hold no `<` or `>`, and no escapes but `ESCAPES`. Names are in lower
    case, and values in double quotes. Every kind of link is an `a` element with an end tag.
    """

    title: str
    html: bytes
    base: str = ""
    refresh: str = ""


def finished(title: str, html: bytes, base: str, refresh: str) -> Markup:
    """The page with its refresh as one more link, unless it has too many."""
    most = limits.LINKS_PER_PAGE
    # Each test spares most pages the next, which is slower.
    if len(html) > 8 * most and html.count(b"</a>") > most and len(_LINK.findall(html)) > most:
        raise limits.Refused(limits.TOO_MANY_LINKS)
    if refresh:
        html += f'<p><a href="{escaped(refresh)}"></a>'.encode()
    return Markup(title, html, base, refresh)


def escaped(text: str) -> str:
    for escape, meaning in reversed(ESCAPES.items()):
        text = text.replace(meaning, escape)
    return text


def refresh_target(content: str) -> str:
    """Where `<meta http-equiv="refresh">` leads, or an empty string."""
    found = _REFRESH.match(content)
    return next(filter(None, found.groups()), "") if found else ""


def xhtml_as_html(xhtml: str) -> str:
    """Respell what XML reads differently: to HTML, `<script/>` swallows the rest of the page."""
    text = _CDATA.sub(lambda found: found[1].replace("&", "&amp;").replace("<", "&lt;"), xhtml)
    return _SELF_CLOSED.sub(r"<\1\2></\1>", text)
