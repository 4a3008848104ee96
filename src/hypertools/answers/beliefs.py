"""From a model's scores, or from none, to what answers can correct."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from hypertools.answers.correction import Belief
from hypertools.answers.likeness import Likeness, PageTraits
from hypertools.arrays.numeric import Bools, Floats
from hypertools.features.groups import groups
from hypertools.store.web import Web
from hypertools.tables.labels import Labelled, Labels
from hypertools.tables.names import find_name

_UNKNOWN = 5  # without a model, a page is as doubtful as among this many classes


def with_new_classes(targets: Sequence[str], labelled: Labelled) -> tuple[list[str], Bools]:
    """The model's classes and then those that only the labels have, and the labels over them."""
    classes = [*targets, *(name for name in labelled.classes if find_name(targets, name) is None)]
    positive = np.zeros((len(labelled.known), len(classes)), bool)
    positive[:, np.array([find_name(classes, name) for name in labelled.classes], int)] = (
        labelled.positive
    )
    return classes, positive


def belief_of(
    traits: PageTraits, pages: slice, score: Floats, classes: int, *, exclusive: bool = True
) -> Belief:
    """`score` has the model's columns for the whole web, or none. `classes` counts new ones too."""
    own = score[pages].clip(0, 1)
    if not own.shape[1]:
        return without_a_model(
            Likeness(traits, pages, np.full((len(own), _UNKNOWN), 1 / _UNKNOWN)), classes
        )
    known = np.column_stack([own, np.maximum(1 - own.sum(1), 0)])
    shares = known / known.sum(1, keepdims=True)
    chances = np.insert(
        shares if exclusive else known, [own.shape[1]] * (classes - own.shape[1]), 0, axis=1
    )
    is_new = (np.arange(classes + 1) >= own.shape[1]) & (np.arange(classes + 1) < classes)
    return Belief(Likeness(traits, pages, shares), chances, is_new, exclusive)


def without_a_model(likeness: Likeness, classes: int) -> Belief:
    """Every class is as likely as any other, and as one that no answer has named yet."""
    chances = np.full((len(likeness), classes + 1), 1 / max(classes + 1, 2))
    return Belief(likeness, chances, np.zeros(classes + 1, bool))


def with_one_more_class(belief: Belief) -> Belief:
    if not belief.is_new.any() and np.ptp(belief.chances) == 0:
        return without_a_model(belief.likeness, belief.chances.shape[1])
    chances, is_new = np.insert(belief.chances, -1, 0, axis=1), np.insert(belief.is_new, -1, True)
    return replace(belief, chances=chances, is_new=is_new)


def site_slices(web: Web) -> list[slice]:
    return [slice(start, stop) for start, stop in pairwise(web.site_offsets.tolist())]


def answers_on(web: Web, labels: Labels, *, required: bool = False) -> Labelled:
    """The labels of a web's pages. A row for a whole group labels those that have none."""
    group = groups(web) if labels.has_group_rows and web.markup else None
    return labels.match(web.url, web.directory, required=required, group=group)
