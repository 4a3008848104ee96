"""The registry of views: all that a weighted rule can read. Everything else derives from it.

A released view keeps its meaning. To change one, add another under a new name.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum

from hypertools.features.layout_measures import LAYOUT, SHARES
from hypertools.features.link_measures import SIZES, STANDING
from hypertools.features.measures import Directions, LogBins, RankBins, ShareBins
from hypertools.features.places import PLACES
from hypertools.features.site_measures import HIERARCHY
from hypertools.features.source import TermSource
from hypertools.features.symbols import (
    MarkupSymbols,
    class_word_in_words,
    declared_type_in_words,
    short_text_in_words,
    tag_pair_in_words,
    text_tag_in_words,
)
from hypertools.features.url_shape import UrlShape
from hypertools.features.words import Words


class Topic(Enum):
    """What a view is about. An explanation sums a page's own evidence by topic."""

    TEXT = "text"
    TITLE = "title"
    ADDRESS = "address"
    LAYOUT = "layout"
    MARKUP = "markup"
    LINKS_TO_IT = "links to it"
    POSITION = "position"


@dataclass(frozen=True)
class View:
    name: str
    source: TermSource  # computes the terms, and puts one into words
    evidence: tuple[str, ...]  # `--without` any of these kinds removes the view
    says: str  # where on a page a term is found, with `{}` for "its" or "their"
    topic: Topic
    shares: Mapping[str, float]  # where `learn` reads it, and how much of a page each makes up
    since: int = 1  # the format version that brought it

    def needs_links_at(self, place: str) -> bool:
        return (
            self.topic is Topic.LINKS_TO_IT
            or "links" in PLACES[place].evidence
            or self.source.reads_links
        )

    def is_allowed(self, evidence: Collection[str]) -> bool:
        return all(kind in evidence for kind in self.evidence)


_TEXT, _TITLE, _HEADINGS, _URL = ("text",), ("title",), ("headings",), ("url",)
_ANCHORS, _LINKS, _MARKUP = ("anchors",), ("links",), ("markup",)
# A view without shares is no longer learned, but stored models and edits can read it.
_OF_WORDS = (
    View(
        "text",
        Words("text"),
        _TEXT,
        "in {} text",
        Topic.TEXT,
        {"page": 1, "linking_pages": 0.45, "linked_pages": 0.25, "beside_pages": 1, "group": 0.9},
    ),
    View(
        "opening",
        Words("text", head=40),
        _TEXT,
        "in {} opening words",
        Topic.TEXT,
        {"page": 0.6, "linking_pages": 0.1},
    ),
    View(
        "opening_pairs",
        Words("text", singles=False, pairs=True, head=40),
        _TEXT,
        "in {} opening words",
        Topic.TEXT,
        {"page": 0.1},
    ),
    View(
        "text_shapes", Words("text", shapes=True), _TEXT, "in {} text", Topic.TEXT, {"page": 0.35}
    ),
    View(
        "text_shape_pairs",
        Words("text", shapes=True, singles=False, pairs=True, head=1000),
        _TEXT,
        "in {} text",
        Topic.TEXT,
        {"page": 0.2},
    ),
    View(
        "title",
        Words("title"),
        _TITLE,
        "in {} title",
        Topic.TITLE,
        {
            "page": 0.4,
            "linking_pages": 0.3,
            "beside_pages": 0.15,
            "group": 0.2,
            "parent_page": 0.35,
        },
    ),
    View(
        "title_pairs",
        Words("title", singles=False, pairs=True),
        _TITLE,
        "in {} title",
        Topic.TITLE,
        {},
    ),
    View(
        "title_shapes",
        Words("title", shapes=True, pairs=True),
        _TITLE,
        "in {} title",
        Topic.TITLE,
        {"page": 0.2},
    ),
    View(
        "headings",
        Words("headings"),
        _HEADINGS,
        "in {} headings",
        Topic.TITLE,
        {"page": 0.2, "group": 0.7},
    ),
    View(
        "first_heading",
        Words("headings", head=6),
        _HEADINGS,
        "at the start of {} headings",
        Topic.TITLE,
        {},
    ),
    View("url", Words("url"), _URL, "in {} web address", Topic.ADDRESS, {"page": 0.8}),
    View(
        "url_shape",
        UrlShape(),
        _URL,
        "",
        Topic.ADDRESS,
        {"page": 0.25, "linking_pages": 0.45, "group": 0.2},
    ),
)
_OF_LINKS = (
    View(
        "anchors",
        Words("anchors"),
        _ANCHORS,
        "in {} incoming links",
        Topic.LINKS_TO_IT,
        {"page": 0.2, "linking_pages": 0.5, "parent_page": 1.3},
    ),
    View(
        "anchor_shapes",
        Words("anchors", shapes=True, pairs=True),
        _ANCHORS,
        "in {} incoming links",
        Topic.LINKS_TO_IT,
        {"page": 0.35, "beside_pages": 0.5},
    ),
    View(
        "contexts",
        Words("contexts"),
        _ANCHORS,
        "around {} incoming links",
        Topic.LINKS_TO_IT,
        {"page": 0.1},
    ),
    View(
        "context_shapes",
        Words("contexts", shapes=True, pairs=True),
        _ANCHORS,
        "around {} incoming links",
        Topic.LINKS_TO_IT,
        {},
    ),
    View(
        "outgoing_anchors",
        Words("outgoing_anchors"),
        _ANCHORS,
        "in {} own links",
        Topic.TEXT,
        {"page": 0.1},
    ),
    View(
        "outgoing_anchor_shapes",
        Words("outgoing_anchors", shapes=True, pairs=True),
        _ANCHORS,
        "in {} own links",
        Topic.TEXT,
        {},
    ),
    View(
        "size",
        LogBins(SIZES),
        (),
        "",
        Topic.POSITION,
        {"page": 0.25, "linking_pages": 0.3, "linked_pages": 0.15},
    ),
    View("size_rank", RankBins(SIZES), (), "", Topic.POSITION, {"page": 0.1}),
    View("standing", LogBins(STANDING), _LINKS, "", Topic.POSITION, {"page": 0.4}),
)
_OF_MARKUP = (
    View("content", Words("content"), _TEXT + _MARKUP, "in {} text", Topic.TEXT, {"page": 0.7}, 2),
    View(
        "content_opening",
        Words("content", head=30),
        _TEXT + _MARKUP,
        "in {} opening words",
        Topic.TEXT,
        {"page": 0.2},
        2,
    ),
    View(
        "passages", Words("passages"), _TEXT + _MARKUP, "in {} text", Topic.TEXT, {"page": 0.3}, 2
    ),
    View(
        "short_texts",
        MarkupSymbols("short_texts", short_text_in_words, 0.7),
        _TEXT + _MARKUP,
        "",
        Topic.TEXT,
        {"page": 0.3},
        2,
    ),
    View(
        "top_heading",
        Words("top_heading"),
        _HEADINGS + _MARKUP,
        "in {} main heading",
        Topic.TITLE,
        {"page": 0.1, "linking_pages": 0.2, "parent_page": 0.1},
        2,
    ),
    View(
        "description",
        Words("description"),
        _TEXT + _MARKUP,
        "in {} description for search engines",
        Topic.TITLE,
        {"page": 0.5},
        2,
    ),
    View(
        "folders",
        Words("folders", by_rarity=False),
        _URL + _MARKUP,
        "in {} web address",
        Topic.ADDRESS,
        {"page": 0.9, "linked_pages": 0.15},
        2,
    ),
    View(
        "list_headings",
        Words("list_headings"),
        _ANCHORS + _MARKUP,
        "in the headings above {} incoming links",
        Topic.LINKS_TO_IT,
        {"page": 0.6, "group": 0.2},
        2,
    ),
    View("hierarchy", LogBins(HIERARCHY), _MARKUP, "", Topic.POSITION, {"page": 0.7}, 2),
    View(
        "layout",
        LogBins(LAYOUT),
        _MARKUP,
        "",
        Topic.LAYOUT,
        {"page": 0.9, "group": 1.1, "child_pages": 0.2},
        2,
    ),
    View("shares", ShareBins(SHARES), _MARKUP, "", Topic.LAYOUT, {"page": 0.25, "group": 0.2}, 2),
    View(
        "tag_pairs",
        MarkupSymbols("tag_pairs", tag_pair_in_words, 0.2),
        _MARKUP,
        "",
        Topic.MARKUP,
        {"page": 0.3},
        2,
    ),
    View(
        "text_tags",
        MarkupSymbols("text_tags", text_tag_in_words, 0.3),
        _MARKUP,
        "",
        Topic.MARKUP,
        {"page": 0.2},
        2,
    ),
    View(
        "classes",
        MarkupSymbols("classes", class_word_in_words, 0.4),
        _MARKUP,
        "",
        Topic.MARKUP,
        {"page": 0.35},
        2,
    ),
    View(
        "declared_types",
        MarkupSymbols("declared_types", declared_type_in_words),
        _MARKUP,
        "",
        Topic.MARKUP,
        {"page": 0.25},
        2,
    ),
)
# The measures again, as one rule for each direction. Small models read these in place of bins.
_OF_DIRECTIONS = (
    View("link_counts", Directions(SIZES + STANDING), (), "", Topic.POSITION, {}, 2),
    View("position", Directions(HIERARCHY), _MARKUP, "", Topic.POSITION, {}, 2),
    View("build", Directions(LAYOUT + SHARES), _MARKUP, "", Topic.LAYOUT, {}, 2),
)
VIEWS = {view.name: view for view in (*_OF_WORDS, *_OF_LINKS, *_OF_MARKUP, *_OF_DIRECTIONS)}
