"""What a page says about itself: its title, its addresses, its language and its metadata."""

import re
from dataclasses import dataclass, field
from typing import Protocol

# The elements that `Head.note` reads.
TAGS = ("html", "title", "base", "meta", "link", "script")
# Inside these, they are not the page's own.
_FOREIGN = "svg,template,noframes,noembed,datalist,rp"
_MOST_METADATA = 200
_VALUE_CHARACTERS = 500
_REFRESH = re.compile(
    r"""\s*([\d.]+)(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(\S.*))""", re.I | re.S
)
# JSON-LD is often not valid JSON, and only its types are wanted.
_JSON_LD_TYPES = re.compile(r'"@type"\s*:\s*("[^"]{1,80}"|\[[^\]]{1,400}\])')
_QUOTED = re.compile(r'"([^"]+)"')


class Element(Protocol):
    """An element, as either reader gives it."""

    @property
    def text(self) -> str: ...

    def attr(self, name: str, /) -> str | None: ...

    def closest(self, tags: str, /) -> object:
        """Its nearest ancestor with one of some tags, which commas part, or None."""


@dataclass(slots=True)
class Head:
    """Where a page gives several titles, bases or refreshes, the first counts."""

    title: str | None = None
    base: str | None = None
    canonical: str = ""
    refresh: str = ""  # where `<meta http-equiv="refresh">` leads
    refresh_delay: float = 0  # in seconds
    language: str = ""
    metadata: dict[tuple[str, str], None] = field(default_factory=dict)  # names and values

    def note(self, tag: str, element: Element) -> None:
        """Read one element. Those that are not among TAGS say nothing."""
        if tag == "meta":
            self._note_meta(element)
        elif tag == "script":
            if "ld+json" in (element.attr("type") or "").lower():
                for types in _JSON_LD_TYPES.findall(element.text):
                    for name in _QUOTED.findall(types):
                        self._add("@type", name)
        elif tag == "link":
            roles = () if self.canonical else (element.attr("rel") or "").lower().split()
            if "canonical" in roles and not element.closest(_FOREIGN):
                self.canonical = element.attr("href") or ""
        elif tag == "title":
            if self.title is None and not element.closest(_FOREIGN):
                self.title = element.text
        elif tag == "base":
            if self.base is None and not element.closest(_FOREIGN):
                self.base = element.attr("href")
        elif tag == "html" and not self.language:
            self.language = _language(element.attr("lang") or element.attr("xml:lang"))

    def _note_meta(self, element: Element) -> None:
        if name := element.attr("property") or element.attr("name"):
            self._add(name.strip().lower(), element.attr("content") or "")
        header = (element.attr("http-equiv") or "").lower()
        if header == "content-language":
            self.language = self.language or _language(element.attr("content"))
        elif header == "refresh" and not self.refresh:
            found = _REFRESH.match(element.attr("content") or "")
            # Today's browsers run scripts, and so never follow a refresh in `noscript`.
            if found and not element.closest(f"{_FOREIGN},noscript"):
                self.refresh = next(filter(None, found.groups()[1:]), "")
                self.refresh_delay = float(found[1].partition(".")[0][:9] or 0)

    def _add(self, name: str, value: str) -> None:
        if len(self.metadata) < _MOST_METADATA:
            self.metadata[name[:80], value[:_VALUE_CHARACTERS].strip()] = None


def _language(declared: str | None) -> str:
    return (declared or "").partition(",")[0].strip().replace("_", "-").lower()[:35]
