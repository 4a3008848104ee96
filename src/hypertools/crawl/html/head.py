"""What a page says about itself: its title, its addresses, its language and its metadata."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

Attribute = Callable[[str], str | None]
# The elements that `Head.note` reads.
TAGS = ("html", "title", "base", "meta", "link", "script")
# Inside these, they are not the page's own.
FOREIGN = ("svg", "template", "noframes", "noembed", "datalist", "rp")
_MOST_METADATA = 200
_VALUE_CHARACTERS = 500
_REFRESH = re.compile(
    r"""\s*([\d.]+)(?:\s*[;,]\s*|\s+)(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(\S.*))""", re.I | re.S
)
# JSON-LD is often not valid JSON, and only its types are wanted.
_JSON_LD_TYPES = re.compile(r'"@type"\s*:\s*("[^"]{1,80}"|\[[^\]]{1,400}\])')
_QUOTED = re.compile(r'"([^"]+)"')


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

    def note(
        self,
        tag: str,
        attribute: Attribute,
        text: Callable[[], str],
        is_inside: Callable[[Sequence[str]], bool],
    ) -> None:
        """Read one element of TAGS.

        `is_inside` tells if it has an ancestor with one of some tags.
        """
        if tag == "meta":
            self._note_meta(attribute, is_inside)
        elif tag == "link":
            is_canonical = "canonical" in (attribute("rel") or "").lower().split()
            if is_canonical and not self.canonical and not is_inside(FOREIGN):
                self.canonical = attribute("href") or ""
        elif tag == "script":
            if "ld+json" in (attribute("type") or "").lower():
                for types in _JSON_LD_TYPES.findall(text()):
                    for name in _QUOTED.findall(types):
                        self._add("@type", name)
        elif tag == "title":
            if self.title is None and not is_inside(FOREIGN):
                self.title = text()
        elif tag == "base":
            if self.base is None and not is_inside(FOREIGN):
                self.base = attribute("href")
        else:
            self.language = self.language or _language(attribute("lang") or attribute("xml:lang"))

    def _note_meta(self, attribute: Attribute, is_inside: Callable[[Sequence[str]], bool]) -> None:
        if name := attribute("property") or attribute("name"):
            self._add(name.strip().lower(), attribute("content") or "")
        header = (attribute("http-equiv") or "").lower()
        if header == "content-language":
            self.language = self.language or _language(attribute("content"))
        elif header == "refresh" and not self.refresh:
            found = _REFRESH.match(attribute("content") or "")
            # Today's browsers run scripts, and so never follow a refresh in `noscript`.
            if found and not is_inside((*FOREIGN, "noscript")):
                self.refresh = next(filter(None, found.groups()[1:]), "")
                self.refresh_delay = float(found[1].partition(".")[0][:9] or 0)

    def _add(self, name: str, value: str) -> None:
        if len(self.metadata) < _MOST_METADATA:
            self.metadata[name[:80], value[:_VALUE_CHARACTERS].strip()] = None


def _language(declared: str | None) -> str:
    return (declared or "").partition(",")[0].strip().replace("_", "-").lower()[:35]
