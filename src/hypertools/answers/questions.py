"""Choosing the pages to ask about: those whose answer would explain most of the expected errors."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hypertools.answers.correction import Belief, Correction, noise, representatives
from hypertools.arrays.numeric import Array, Bools, Floats, Ints

# Questions are sought among, and judged by, a sample of this many pages.
_SAMPLED = 500
_MOST_SAMPLED = 2_000
# Beyond this many, further questions are simply the most doubtful pages.
_MOST_SOUGHT = 200
# A page is sampled in proportion to its chance of being wrong, plus this.
_SAMPLING_FLOOR = 0.1
# Even a sure page is taken to be wrong this often.
LEAST_ERROR = 0.017
SURE = 0.9
# A group is large if it has this share of the pages, and at least this many.
_LARGE_SHARE, LARGE_PAGES = 0.05, 10
# An answer stands for the pages that correlate with it at least this well, and with no other more.
_FOLLOWS_FROM = 0.7
_COLUMNS_AT_ONCE = 16


@dataclass(frozen=True)
class Question:
    page: int
    gain: float  # about how many errors its answer would explain
    chances: Floats  # of each class, given the answers so far
    is_needed: bool = False  # whether the page is unsure, or its group large and unconfirmed


class Questioner:
    """For the pages of one `Belief`. `order` breaks ties, and so decides the sample."""

    def __init__(
        self, belief: Belief, order: Array, can_ask: Bools, wanted: int, worth: Floats
    ) -> None:
        self._likeness, self._can_ask = belief.likeness, can_ask
        size = int(np.clip(3 * wanted, _SAMPLED, _MOST_SAMPLED))
        self._sample, self._weight = _sample(belief, order, can_ask, size)
        self._worth = worth[self._sample]
        self._covariance = self._likeness.covariance(self._sample, self._sample).astype(np.float64)
        sizes = np.bincount(self._likeness.group, minlength=len(can_ask))
        site_size = np.bincount(self._likeness.site)[self._likeness.site]
        self._group_size = sizes[self._likeness.group]
        self._is_large = self._group_size >= np.maximum(_LARGE_SHARE * site_size, LARGE_PAGES)
        self._alike: dict[int, tuple[Ints, Floats]] = {}

    def ask(
        self, belief: Belief, positive: Bools, count: int, skipped: Collection[int] = ()
    ) -> tuple[list[Question], float]:
        """The best questions, each given those before it, and how many pages are probably wrong."""
        sample, likeness, is_answered = self._sample, self._likeness, np.asarray(positive.any(1))
        chances, left = belief.chances[sample], self._covariance.copy()
        if correction := Correction(belief, positive) if is_answered.any() else None:
            chances = correction.apply(sample)[0]
            cross = likeness.covariance(sample, correction.pages)
            left -= cross @ correction.inverse @ cross.T
        error = chance_of_error(chances, exclusive=belief.exclusive) * ~is_answered[sample]
        own_noise = noise(likeness.doubt[sample])
        stake = self._weight * (error + LEAST_ERROR) / (likeness.variance[sample] + own_noise)
        stake *= self._worth * ~is_answered[sample]
        group, is_open = likeness.group[sample], ~is_answered[sample] & ~np.isin(sample, [*skipped])
        unconfirmed = self._is_large[sample] & ~np.isin(group, likeness.group[is_answered])
        unconfirmed &= ~np.isin(group, likeness.group[np.array([*skipped], int)])
        questions: list[Question] = []

        def explain_away(row: int) -> None:
            column = left[row] / np.sqrt(left[row, row] + own_noise[row])
            left[:] -= np.outer(column, column)

        for row in np.flatnonzero(np.isin(sample, [*skipped])).tolist():
            explain_away(row)  # or its twin would be asked next
        while len(questions) < min(count, _MOST_SOUGHT) and is_open.any():
            gain = np.round(stake @ np.square(left) / (left.diagonal() + own_noise), 6)
            is_needed = is_open & (unconfirmed | (error > 1 - SURE))
            row = int(
                np.where(is_needed if (unconfirmed & is_open).any() else is_open, gain, -1).argmax()
            )
            questions.append(
                Question(int(sample[row]), float(gain[row]), chances[row], bool(is_needed[row]))
            )
            is_open[row], unconfirmed = False, unconfirmed & (group != group[row])
            explain_away(row)
        if len(questions) < count:
            asked = [*skipped, *(question.page for question in questions)]
            pages = np.setdiff1d(np.flatnonzero(self._can_ask & ~is_answered), asked)
            questions += _most_doubtful(belief, correction, pages)[: count - len(questions)]
        return questions, float(self._weight @ error)

    def followers(self, pages: Sequence[int], belief: Belief, positive: Bools) -> list[Ints]:
        """For each of some questions, the unanswered pages that it stands for, with itself."""
        is_answered = positive.any(1)
        answers = representatives(belief, positive).tolist()
        best = np.where(is_answered, np.inf, _FOLLOWS_FROM).astype(np.float32)
        owner = np.full(len(best), -1)
        heads = [*answers, *pages[:_MOST_SOUGHT]]
        self._find_alike([page for page in heads if page not in self._alike])
        for number, page in enumerate(heads, -len(answers)):
            alike, correlation = self._alike[page]
            closer = correlation > best[alike]
            best[alike[closer]], owner[alike[closer]] = correlation[closer], number
        owner[np.array(pages, int)] = np.arange(len(pages))
        order = np.argsort(owner, kind="stable")
        bounds = np.searchsorted(owner[order], np.arange(len(pages) + 1))
        return [order[start:stop] for start, stop in pairwise(bounds)]

    def _find_alike(self, pages: list[int]) -> None:
        for start in range(0, len(pages), _COLUMNS_AT_ONCE):
            some = pages[start : start + _COLUMNS_AT_ONCE]
            for page, column in zip(
                some, self._likeness.correlation(slice(None), np.array(some)).T
            ):
                alike = np.flatnonzero(column > _FOLLOWS_FROM).astype(np.int32)
                self._alike[page] = alike, column[alike]


def _most_doubtful(belief: Belief, correction: Correction | None, pages: Ints) -> list[Question]:
    chances = correction.apply(pages)[0] if correction and len(pages) else belief.chances[pages]
    order = np.argsort(-chance_of_error(chances, exclusive=belief.exclusive), kind="stable")
    return [Question(int(pages[row]), 0, chances[row]) for row in order.tolist()]


def chance_of_error(chances: Floats, *, exclusive: bool) -> Floats:
    """Each page's chance of being wrong."""
    error: Floats = 1 - (
        chances.max(1) if exclusive else np.maximum(chances, 1 - chances)[:, :-1].prod(1)
    )
    return error


def _sample(belief: Belief, order: Array, can_ask: Bools, size: int) -> tuple[Ints, Floats]:
    """Pages at even steps through the groups, the doubtful ones more often, with their weights."""
    pages = np.flatnonzero(can_ask)
    chances = belief.chances[pages]
    pages = pages[np.lexsort((order[pages], chances.argmax(1), belief.likeness.group[pages]))]
    if len(pages) <= size:
        return pages, np.ones(len(pages))
    share = chance_of_error(belief.chances[pages], exclusive=belief.exclusive) + _SAMPLING_FLOOR
    share = np.minimum(share * size / share.sum(), 1)
    taken = np.diff(np.floor(np.cumsum(share) + 0.5), prepend=0) > 0
    return pages[taken], 1 / share[taken]
