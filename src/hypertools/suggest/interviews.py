"""Opening an index for questions, with a model, with one learned from the labels, or with none."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hypertools.answers.beliefs import answers_on
from hypertools.answers.interview import Interview, Opinion
from hypertools.arrays.numeric import Ints
from hypertools.choices import EVIDENCE
from hypertools.learn.learn import fit
from hypertools.learn.options import LearnOptions
from hypertools.learn.training import Training
from hypertools.rules.model import Model
from hypertools.score.verdicts import Judge
from hypertools.store.index import Index
from hypertools.store.web import ALL_FIELDS, PLAIN_FIELDS, Web
from hypertools.tables.labels import Labelled, Labels, LabelSource

log = logging.getLogger(__name__)
# Without a model, sites are asked about together: shards drawn at random until they have this many.
POOL_PAGES = 20_000
# Below this many labels for each class, likeness alone knows more than a model of them would.
# Likeness says less from one site to another.
_LABELS_ON_ONE_SITE, _LABELS_ON_SEVERAL = 12, 2


def pool(index: Index, pages: int, seed: int) -> Ints:
    shards = index.shards()
    drawn = [shards[n] for n in np.random.default_rng(seed).permutation(len(shards))]
    return index.first_sites(pages, np.concatenate(drawn))


def _answers(web: Web, labels: Labels | None) -> Labelled:
    if labels:
        return answers_on(web, labels)
    return Labelled([], np.zeros((len(web), 0), bool), np.zeros(len(web), bool))


def interview_with_model(
    index: Index, judge: Judge, sites: Ints, seed: int = 0, *, joint: bool = False
) -> Interview:
    web = index.load(sites, judge.fields(likeness=True), quotes=False)
    score = replace(judge, labels=None).verdicts(web).scored.score
    opinion = Opinion(
        judge.model.targets,
        score,
        judge.evidence,
        judge.model.exclusive,
    )
    return Interview(web, opinion, _answers(web, judge.labels), joint=joint, seed=seed)


def interview_without_model(
    index: Index,
    labels: Labels | None,
    sites: Ints,
    without: Sequence[str] = (),
    seed: int = 0,
    *,
    joint: bool = True,
) -> Interview:
    removed = {*without, *([] if index.has("markup") else ["markup"])}
    evidence = [kind for kind in EVIDENCE if kind not in removed]
    web = index.load(sites, ALL_FIELDS if index.has("markup") else PLAIN_FIELDS, quotes=False)
    opinion = Opinion([], np.zeros((len(web), 0)), evidence)
    return Interview(web, opinion, _answers(web, labels), joint=joint, seed=seed)


def model_of_labels(index: Index, labels: LabelSource, without: Sequence[str]) -> Model | None:
    """None if the labels are too few to learn from."""
    training = Training.open(index, labels, None, LearnOptions(without=without))
    classes = len(training.targets)
    each = _LABELS_ON_ONE_SITE if len(training.web.site_names) == 1 else _LABELS_ON_SEVERAL
    is_enough = classes > 1 and training.labels.known.sum() >= each * classes
    return fit(training) if is_enough else None
