"""The registry of views: all that a weighted rule can read. Everything else derives from it.

A released view keeps its meaning. To change one, add another under a new name.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from hypertools.features.link_measures import SIZES, STANDING
from hypertools.features.measures import LogBins, RankBins
from hypertools.features.source import TermSource
from hypertools.features.url_shape import UrlShape
from hypertools.features.words import Words


@dataclass(frozen=True)
class View:
    name: str
    source: TermSource  # computes the terms, and puts one into words
    evidence: tuple[str, ...]  # `--without` any of these kinds removes the view
    says: str  # what stands between a term and a place, in a sentence about a rule
    shares: Mapping[str, float]  # where `learn` reads it, and how much of a page each makes up
    since: int = 1  # the format version that brought it
    needs_neighbours: bool = False  # whether it changes when other pages are missing

    def is_allowed(self, evidence: Collection[str]) -> bool:
        return all(kind in evidence for kind in self.evidence)


_TEXT, _TITLE, _HEADINGS, _URL, _ANCHORS, _LINKS = (
    ("text",),
    ("title",),
    ("headings",),
    ("url",),
    ("anchors",),
    ("links",),
)
_ALL = (
    View(
        "text",
        Words("text"),
        _TEXT,
        "in the text of",
        {"page": 1.5, "linking_pages": 1, "linked_pages": 0.5, "beside_pages": 0.4},
    ),
    View(
        "opening",
        Words("text", head=40),
        _TEXT,
        "in the opening words of",
        {"page": 0.3, "linking_pages": 0.3},
    ),
    View(
        "opening_pairs",
        Words("text", singles=False, pairs=True, head=40),
        _TEXT,
        "in the opening words of",
        {"page": 0.3},
    ),
    View("text_shapes", Words("text", shapes=True), _TEXT, "in the text of", {"page": 0.3}),
    View(
        "text_shape_pairs",
        Words("text", shapes=True, singles=False, pairs=True, head=1000),
        _TEXT,
        "in the text of",
        {"page": 0.4},
    ),
    View(
        "title",
        Words("title"),
        _TITLE,
        "in the title of",
        {"page": 0.5, "linking_pages": 0.7, "beside_pages": 0.4, "mutual_pages": 0.25},
    ),
    View(
        "title_pairs",
        Words("title", singles=False, pairs=True),
        _TITLE,
        "in the title of",
        {"page": 0.15},
    ),
    View(
        "title_shapes",
        Words("title", shapes=True, pairs=True),
        _TITLE,
        "in the title of",
        {"page": 0.2},
    ),
    View("headings", Words("headings"), _HEADINGS, "in the headings of", {"page": 0.25}),
    View(
        "first_heading",
        Words("headings", head=6),
        _HEADINGS,
        "in the first words of the headings of",
        {"page": 0.2},
    ),
    View("url", Words("url"), _URL, "in the URL of", {"page": 0.25}),
    View(
        "url_shape",
        UrlShape(),
        _URL,
        "for",
        {"page": 0.5, "linking_pages": 0.15, "linked_pages": 0.15},
    ),
    View(
        "anchors",
        Words("anchors"),
        _ANCHORS,
        "in the links that lead to",
        {"page": 0.25, "linking_pages": 0.4, "beside_pages": 0.2},
        needs_neighbours=True,
    ),
    View(
        "anchor_shapes",
        Words("anchors", shapes=True, pairs=True),
        _ANCHORS,
        "in the links that lead to",
        {"page": 0.25, "beside_pages": 0.2},
        needs_neighbours=True,
    ),
    View(
        "contexts",
        Words("contexts"),
        _ANCHORS,
        "around the links that lead to",
        {"page": 0.25},
        needs_neighbours=True,
    ),
    View(
        "context_shapes",
        Words("contexts", shapes=True, pairs=True),
        _ANCHORS,
        "around the links that lead to",
        {"page": 0.15},
        needs_neighbours=True,
    ),
    View(
        "outgoing_anchors", Words("outgoing_anchors"), _ANCHORS, "in the links on", {"page": 0.25}
    ),
    View(
        "outgoing_anchor_shapes",
        Words("outgoing_anchors", shapes=True, pairs=True),
        _ANCHORS,
        "in the links on",
        {"page": 0.15},
    ),
    View(
        "size",
        LogBins(SIZES),
        (),
        "for",
        {"page": 0.4, "linking_pages": 0.25, "linked_pages": 0.4},
        needs_neighbours=True,
    ),
    View("size_rank", RankBins(SIZES), (), "for", {"page": 0.4}, needs_neighbours=True),
    View("standing", LogBins(STANDING), _LINKS, "for", {"page": 0.4}, needs_neighbours=True),
)
VIEWS = {view.name: view for view in _ALL}
