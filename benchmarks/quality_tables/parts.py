"""The default method with one part, or one kind of evidence, taken away."""

from dataclasses import replace
from functools import partial
from unittest.mock import patch

from hypertools.choices import EVIDENCE
from hypertools.features.views import VIEWS
from hypertools.learn import training
from hypertools.learn.weighted import task
from hypertools.workers.dispatch import ONE_CORE
from quality_tables.bench import WORKERS

# Views that say much the same go together. Any other view that is learned has a row of its own.
_FAMILIES = (
    ("text", "title", "headings", "opening", "opening_pairs"),
    ("text_shapes", "text_shape_pairs", "title_shapes", "anchor_shapes"),
    ("url", "url_shape", "folders"),
    ("anchors", "contexts", "outgoing_anchors", "list_headings"),
    ("size", "size_rank", "standing", "hierarchy"),
    ("content", "content_opening", "passages", "short_texts"),
    ("top_heading", "description"),
    ("layout", "shares"),
    ("tag_pairs", "text_tags", "classes", "declared_types"),
)
_PLACES = (
    ("linking_pages", "linked_pages", "beside_pages"),
    ("parent_page", "child_pages"),
    ("group",),
)


def _without(*names):
    """A patch that takes away some views or places."""

    def shares(view):
        return {p: share for p, share in view.shares.items() if not {p, view.name} & {*names}}

    return patch.dict(VIEWS, {name: replace(v, shares=shares(v)) for name, v in VIEWS.items()})


def _removals():
    learned = [view for view in VIEWS.values() if view.shares]
    family = {name: names for names in _FAMILIES for name in names}
    views = dict.fromkeys(family.get(view.name, (view.name,)) for view in learned)
    with_template = tuple(name for name in training.ALL_FIELDS if name != "no_template")
    return {
        **{", ".join(f"`{n}`" for n in names): _without(*names) for names in (*views, *_PLACES)},
        "Leaving out the template": patch.object(training, "ALL_FIELDS", with_template),
        "The cell variance": patch.object(task, "_CELL_VARIANCE", 0.0),
    }


def _figures_without_part(corpus, name):
    with _removals()[name]:
        return corpus.figures(corpus.crossval(workers=ONE_CORE))


def without_parts(bench):
    """How far each figure moves from that of the whole method."""
    whole, names = bench.corpus.figures(bench.default_scores), [*_removals()]
    found = WORKERS.map(partial(_figures_without_part, bench.corpus), names)
    return {
        name: [f"{x - before:+z.3f}" for x, before in zip(figures, whole)]
        for name, figures in zip(names, found)
    }


def without_evidence(bench):
    corpus = bench.corpus
    return {
        f"`--without {kind}`": corpus.figures(corpus.crossval(without=[kind], workers=WORKERS))
        for kind in EVIDENCE
        if kind not in corpus.without
    }
