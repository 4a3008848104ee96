"""A page's evidence for one class over another, summed by kind.

On the page itself a kind is a view's topic. Anywhere else it is the place, such as the parent page.
"""

from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats, Ints
from hypertools.features.groups import groups
from hypertools.features.places import PLACES, UNLINKED, place
from hypertools.features.views import VIEWS, Topic
from hypertools.methods import Form
from hypertools.rules.calibration import Calibration, with_rest
from hypertools.rules.model import Model
from hypertools.score.weight_block import WeightBlock
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.web import Web

OWN_PLACES = ("page", UNLINKED)
_GROUPS = ("group", "lookalikes")
KINDS = (
    *(topic.value for topic in Topic),
    *(name.replace("_", " ") for name in PLACES if name not in OWN_PLACES),
)


def rivals(model: Model, score: Floats, winner: Ints) -> Ints:
    """Each row's runner-up, or -1 for "none of these"."""
    if not model.exclusive:
        return np.full(len(winner), -1)
    has_rest = Calibration.of(model).has_rest and model.form is Form.WEIGHTS
    chances = with_rest(score) if has_rest or score.shape[1] == 1 else score
    rival = np.where(np.arange(chances.shape[1]) == winner[:, None], -1, chances).argmax(1)
    return np.where(rival < score.shape[1], rival, -1)


@dataclass(frozen=True)
class Contest:
    """For some pages, a class and its rival. The rival -1 is "none of these"."""

    pages: Ints
    winner: Ints
    rival: Ints
    contrast: Floats  # shape (pages, classes): the log-odds that a unit of each class's sum adds

    @classmethod
    def of(cls, model: Model, pages: Ints, score: Floats, winner: Ints) -> "Contest":
        """`score` and `winner` have a row for each of the pages."""
        slope, rival = Calibration.of(model).slope, rivals(model, score, winner)
        # What adds to any class takes from "none of these". Classes that overlap have no rival.
        towards = np.vstack([np.diag(slope), np.full(len(slope), -slope.mean() * model.exclusive)])
        return cls(pages, winner, rival, towards[winner] - towards[rival])

    def take(self, rows: Array) -> "Contest":
        return Contest(self.pages[rows], self.winner[rows], self.rival[rows], self.contrast[rows])

    def reversed(self) -> "Contest":
        return Contest(self.pages, self.rival, self.winner, -self.contrast)


@dataclass(frozen=True)
class Contributions:
    """`amount` and `kind` have shape (pages of the contest, blocks)."""

    blocks: list[WeightBlock]
    amount: Floats
    kind: Ints

    @classmethod
    def of(cls, scorer: WeightScorer, web: Web, contest: Contest) -> "Contributions":
        blocks, alone, pages = scorer.used_blocks(web), scorer.judged_alone(web), contest.pages
        amount = np.zeros((len(pages), len(blocks)), np.float32, order="F")
        kind = np.zeros(amount.shape, np.int8, order="F")
        for number, block in enumerate(blocks):
            sums = place(web, block.place).gather(block.matrix @ block.value)[pages]
            amount[:, number] = (
                np.einsum("pc,pc->p", sums, contest.contrast) * scorer.applies(block, alone)[pages]
            )
            own = KINDS.index(VIEWS[block.view].topic.value)
            elsewhere = (
                own if block.place in OWN_PLACES else KINDS.index(block.place.replace("_", " "))
            )
            kind[:, number] = np.where(reads_itself(web, block.place)[pages], own, elsewhere)
        return cls(blocks, amount, kind)

    def by_kind(self) -> Floats:
        """Shape (pages, kinds)."""
        sums, rows = np.zeros((len(self.kind), len(KINDS))), np.arange(len(self.kind))
        for amount, kind in zip(self.amount.T, self.kind.T):
            sums[rows, kind] += amount
        return sums


def reads_itself(web: Web, name: str) -> Bools:
    """The pages for which a place is just the page, as a group of one is."""
    if name not in _GROUPS:
        return np.full(len(web), name in OWN_PLACES)
    group = groups(web, by_folder=name == "group")
    is_single: Bools = np.bincount(group)[group] == 1
    return is_single
