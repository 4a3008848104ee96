"""Getting the full worth of a few labels: a labelled page stands for its group."""

import numpy as np

from hypertools.arrays.sparse import mapping
from hypertools.features.groups import groups_by, is_generated
from hypertools.learn.training import Training
from hypertools.tables.labels import Labelled

# A site has few labels if at most this share of its pages has one.
_FEW = 0.25
# A group with this share of its site may hold every kind of page, and needs so many labels.
_NEARLY_ALL, _LABELS_FOR_ALL = 0.8, 5


def spread_over_groups(training: Training) -> Labelled:
    """Only on generated sites with few labels, and only in groups whose labels are all the same."""
    web, labels = training.web, training.labels
    has_few = (web.site_means(labels.known) <= _FEW)[web.site]
    if not (has_few & labels.known).any():
        return labels
    group = groups_by(web, training.evidence)
    members = mapping(group, len(web))
    votes, voters = (
        members.T @ labels.positive.astype(float),
        members.T @ labels.known.astype(float),
    )
    size = np.bincount(group, minlength=len(web))
    has_few &= is_generated(web, group)
    is_site = size > _NEARLY_ALL * web.site_sizes[web.site]
    enough = voters >= np.where(is_site, _LABELS_FOR_ALL, 1)
    agrees = ((votes == 0) | (votes == voters[:, None])).all(1) & enough
    implied = has_few & agrees[group] & ~labels.known & web.has_text
    positive = labels.positive | (votes > 0)[group] & implied[:, None]
    return Labelled(labels.classes, positive, labels.known | implied, labels.implied | implied)
