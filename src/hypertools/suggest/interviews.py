"""Opening an index for questions, with a model, with one learned from the labels, or with none."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from hypertools.answers.beliefs import answers_on
from hypertools.answers.interview import Interview, Opinion
from hypertools.arrays.numeric import Floats, Ints
from hypertools.choices import EVIDENCE
from hypertools.features.groups import groups_by, is_generated
from hypertools.learn.learn import fit
from hypertools.learn.options import LearnOptions
from hypertools.learn.training import Training
from hypertools.rules.model import Model
from hypertools.score.verdicts import Judge
from hypertools.store.index import Index
from hypertools.store.web import ALL_FIELDS, PLAIN_FIELDS, Web
from hypertools.tables.labels import Labelled, Labels, LabelSource

# Without a model, sites are asked about together: shards drawn at random until they have this many.
POOL_PAGES = 20_000
# With fewer labels than these, likeness alone knows more than a model of them would.
_LABELS_ON_ONE_SITE, _LABELS_FOR_A_CLASS = 20, 2
_EVENING, _MOST_LINKS = 0.75, 5


def pool(index: Index, pages: int, seed: int) -> Ints:
    shards = index.shards()
    drawn = [shards[n] for n in np.random.default_rng(seed).permutation(len(shards))]
    return index.first_sites(pages, np.concatenate(drawn))


def _answers(web: Web, labels: Labels | None) -> Labelled:
    if labels:
        return answers_on(web, labels)
    return Labelled([], np.zeros((len(web), 0), bool), np.zeros(len(web), bool))


def _worth_for_learning(web: Web, score: Floats, evidence: Collection[str]) -> Floats:
    """On a hand-made site most pages are of no interest, and would take up every question.

    The others are those that a model gives a rare class or, before there is one, that are
    linked to.
    """
    if score.shape[1]:
        worth = score @ np.maximum(score.mean(0), 1e-3) ** -_EVENING
    else:
        worth = np.minimum(web.graph.reversed.degree, _MOST_LINKS) + 0.3
    worth = np.square(worth)
    return np.where(is_generated(web, groups_by(web, evidence)), 1, worth / max(worth.mean(), 1e-9))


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
        _worth_for_learning(web, score, judge.evidence) if joint else None,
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
    score = np.zeros((len(web), 0))
    worth = _worth_for_learning(web, score, evidence) if joint else None
    opinion = Opinion([], score, evidence, worth=worth)
    return Interview(web, opinion, _answers(web, labels), joint=joint, seed=seed)


def model_of_labels(index: Index, labels: LabelSource, without: Sequence[str]) -> Model | None:
    """None if the labels are too few to learn from."""
    training = Training.open(index, labels, None, LearnOptions(without=without))
    classes = len(training.targets)
    least = max(
        _LABELS_FOR_A_CLASS * classes, _LABELS_ON_ONE_SITE * (len(training.web.site_names) == 1)
    )
    is_enough = classes > 1 and training.labels.known.sum() >= least
    return fit(training) if is_enough else None
