"""The questions and answers about a whole web, whose sites or other parts are asked about apart."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hypertools.answers.beliefs import belief_of, site_slices, with_new_classes, with_one_more_class
from hypertools.answers.correction import Belief
from hypertools.answers.likeness import PageTraits
from hypertools.answers.questions import LARGE_PAGES, LEAST_ERROR, SURE, Questioner, chance_of_error
from hypertools.arrays.numeric import Floats, Ints
from hypertools.rules.calibration import with_rest
from hypertools.store.web import Web
from hypertools.tables.labels import Labelled
from hypertools.tables.names import find_name
from hypertools.urls.identity import fingerprint


@dataclass(frozen=True)
class Suggestion:
    page: int
    rank: tuple[bool, float]  # the higher, the sooner it is to be asked
    guess: str  # empty if there is none
    chance: float
    followers: Ints  # the pages that it stands for, with itself


@dataclass(frozen=True)
class Opinion:
    """What a model makes of a web's pages. `score` has shape (pages, targets), and may be empty."""

    targets: Sequence[str]
    score: Floats
    evidence: Collection[str]
    exclusive: bool = True
    worth: Floats | None = None  # how much each page's error matters, if not all the same


class Interview:
    """An answer moves only the pages of its own part: its site or, if `joint`, the whole web."""

    def __init__(
        self, web: Web, opinion: Opinion, answers: Labelled, *, joint: bool = False, seed: int = 0
    ) -> None:
        self.web, self._opinion = web, opinion
        self.classes, self.positive = with_new_classes(opinion.targets, answers)
        self._first_classes = len(self.classes)
        self.skipped: set[int] = set()
        self._parts = [slice(0, len(web))] if joint else site_slices(web)
        self._starts = np.array([part.start for part in self._parts])
        self._traits = PageTraits(web, opinion.evidence, joint=joint)
        # By the pages' keys, so that other sites in the batch do not change a site's questions.
        self._order = (web.key.astype(np.uint64) ^ np.uint64(fingerprint(str(seed)))) * np.uint64(
            0x9E3779B97F4A7C15
        )
        error: Floats = np.ones(len(web))
        if opinion.targets:
            error = chance_of_error(with_rest(opinion.score), exclusive=opinion.exclusive)
        is_open = web.has_text & ~answers.known
        self._wrong = np.add.reduceat(error * is_open, self._starts)
        sizes = np.add.reduceat(is_open, self._starts, dtype=int)
        has_unsure = np.logical_or.reduceat(is_open & (error > 1 - SURE), self._starts)
        was_answered = np.logical_or.reduceat(answers.known, self._starts)
        # No question of a part can rank above its bound, so most small sites need no look.
        gains = np.where(was_answered, np.inf, self._wrong + LEAST_ERROR * sizes)
        bounds = zip((has_unsure | was_answered | (sizes >= LARGE_PAGES)).tolist(), gains.tolist())
        self._bounds = {part: bound for part, bound in enumerate(bounds) if sizes[part]}
        self._opened: dict[int, tuple[Belief, Questioner]] = {}
        self._asked: dict[tuple[int, int], list[Suggestion]] = {}

    @property
    def wrong_pages(self) -> float:
        """How many pages are probably wrong, as of the last `ask`."""
        return float(self._wrong.sum())

    def ask(self, count: int | None, per_part: int | None = None) -> list[Suggestion]:
        """The best questions, the most useful first: at most `count`, and `per_part` of a part."""
        each = min(limit for limit in (count, per_part) if limit)
        found: list[Suggestion] = []
        for part in sorted(self._bounds, key=self._bounds.__getitem__, reverse=True):
            if count and len(found) == count and found[-1].rank > self._bounds[part]:
                break
            if (part, each) not in self._asked:
                self._asked[part, each] = self._ask_part(part, each)
            found += self._asked[part, each]
            if count:
                found = best_suggestions(found, count)
        return best_suggestions(found, count)

    def _ask_part(self, part: int, count: int) -> list[Suggestion]:
        pages, opinion = self._parts[part], self._opinion
        if part not in self._opened:
            worth = (
                np.ones(pages.stop - pages.start) if opinion.worth is None else opinion.worth[pages]
            )
            belief = belief_of(
                self._traits, pages, opinion.score, len(self.classes), exclusive=opinion.exclusive
            )
            self._opened[part] = (
                belief,
                Questioner(belief, self._order[pages], self.web.has_text[pages], count, worth),
            )
        (belief, questioner), positive = self._opened[part], self.positive[pages]
        skipped = [
            page - pages.start for page in sorted(self.skipped) if pages.start <= page < pages.stop
        ]
        questions, self._wrong[part] = questioner.ask(belief, positive, count, skipped)
        followers = questioner.followers(
            [question.page for question in questions], belief, positive
        )
        found, rank = [], (True, np.inf)
        for question, own in zip(questions, followers):
            rank = min(rank, (question.is_needed, question.gain))
            best = (
                int(question.chances.argmax())
                if opinion.exclusive
                else int(question.chances[:-1].argmax())
            )
            has_guess = best < len(self.classes) and np.ptp(question.chances) > 0
            guess = self.classes[best] if has_guess else ""
            found.append(
                Suggestion(
                    question.page + pages.start,
                    rank,
                    guess,
                    float(question.chances[best]),
                    own + pages.start,
                )
            )
        return found

    def answer(self, page: int, name: str) -> str:
        """Returns the class as it is spelled here."""
        if (column := find_name(self.classes, name)) is None:
            column = len(self.classes)
            self.classes.append(name)
            self.positive = np.pad(self.positive, ((0, 0), (0, 1)))
            self._opened = {
                part: (with_one_more_class(belief), questioner)
                for part, (belief, questioner) in self._opened.items()
            }
        self.positive[page, column] = True
        self._changed(page)
        return self.classes[column]

    def skip(self, page: int) -> None:
        self.skipped.add(page)
        self._changed(page)

    def withdraw(self, page: int) -> None:
        """Take back the last answer or skip, and any class that it brought."""
        self.positive[page] = False
        if len(self.classes) > self._first_classes and not self.positive[:, -1].any():
            self.classes, self.positive = self.classes[:-1], self.positive[:, :-1]
            self._opened, self._asked = {}, {}
        self.skipped.discard(page)
        self._changed(page)

    def _changed(self, page: int) -> None:
        part = int(np.searchsorted(self._starts, page, "right")) - 1
        self._bounds[part] = True, np.inf
        self._asked = {key: found for key, found in self._asked.items() if key[0] != part}


def best_suggestions(found: Iterable[Suggestion], count: int | None) -> list[Suggestion]:
    return sorted(found, key=lambda suggestion: suggestion.rank, reverse=True)[:count]
