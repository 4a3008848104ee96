"""The fields: what `has(...)` can test in a clause, and what the papers' methods count."""

from dataclasses import dataclass

from hypertools.features.traits import LINK_TRAITS, PAGE_TRAITS


@dataclass(frozen=True)
class Field:
    name: str
    says: str
    loads: tuple[str, ...]  # what `Index.load` must be asked for
    of_link: bool = False
    traits: tuple[str, ...] = ()  # its terms, if they are not stems


FIELDS = {
    field.name: field
    for field in (
        Field("text", "in its text", ("text",)),
        Field("title", "in its title", ("title",)),
        Field("headings", "in its headings", ("headings",)),
        Field("url", "in its URL", ("url",)),
        Field("anchors", "in the anchors that lead to it", ("anchors",)),
        Field("trait", "", (), traits=PAGE_TRAITS),
        Field("anchor", "in its anchor", ("anchors",), of_link=True),
        Field("context", "around it", ("anchors",), of_link=True),
        Field("link_trait", "", ("anchors", "title"), of_link=True, traits=LINK_TRAITS),
    )
}
PAGE_WORD_FIELDS = tuple(name for name, f in FIELDS.items() if not (f.of_link or f.traits))
