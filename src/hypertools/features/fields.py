"""The fields: what `has(...)` can test in a clause, and what the papers' methods count."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from hypertools.arrays.sparse import Sparse, presence
from hypertools.features.places import PLACES, place
from hypertools.features.traits import LINK_TRAITS, PAGE_TRAITS
from hypertools.features.views import VIEWS, View
from hypertools.store.web import PLAIN_FIELDS, Web


@dataclass(frozen=True)
class Field:
    """A field of stems, of `traits`, or of the terms that a `view` has at a `place`."""

    name: str
    says: str
    loads: tuple[str, ...]  # what `Index.load` must be asked for
    of_link: bool = False
    traits: tuple[str, ...] = ()
    view: View | None = None
    place: str = "page"

    @property
    def has_stems(self) -> bool:
        return self.view.source.has_stems if self.view else not self.traits

    def is_allowed(self, evidence: Collection[str]) -> bool:
        """For a field of a view. The papers' methods read URLs only when asked to."""
        assert self.view
        needed = {"markup", *self.view.evidence, *PLACES[self.place].evidence}
        return needed - {"title", "headings"} <= {*evidence}

    def counts(self, web: Web) -> tuple[Sparse, pa.Array]:
        """For a field of a view: 1 where a page has a term, and the terms."""
        assert self.view
        found = self.view.source.features(web)
        present = presence(found.matrix.tocsr())
        terms = found.terms(np.arange(len(found.keys)))
        return place(web, self.place).read(np.arange(len(web)), present), terms


def _of_view(view: str, name: str = "", place: str = "page") -> Field:
    known = VIEWS[view]
    says = known.says.format("its" if place == "page" else "its parent page's")
    return Field(name or view, says, (*PLAIN_FIELDS, "markup"), view=known, place=place)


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
        *map(_of_view, ("top_heading", "folders", "short_texts", "declared_types")),
        *map(_of_view, ("classes", "tag_pairs", "build")),
        _of_view("title", "parent_title", "parent_page"),
    )
}
PAGE_WORD_FIELDS = tuple(
    name for name, f in FIELDS.items() if not (f.of_link or f.traits or f.view)
)
MARKUP_CLAUSE_FIELDS = tuple(name for name, field in FIELDS.items() if field.view)
