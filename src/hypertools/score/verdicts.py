"""What is said of each page in the end: the model's scores, its modesty, and a person's answers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hypertools.answers.beliefs import answers_on, belief_of, site_slices, with_new_classes
from hypertools.answers.correction import Correction
from hypertools.answers.likeness import PageTraits
from hypertools.arrays.numeric import Bools, Floats, Ints, best_among
from hypertools.errors import UsageError
from hypertools.features.groups import groups_by
from hypertools.rules.calibration import Calibration, decide, with_thresholds
from hypertools.rules.familiarity import Strangeness
from hypertools.rules.model import Model
from hypertools.score.evidence import Scorer
from hypertools.score.scorers import scorer_for
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.index import Index
from hypertools.store.web import PLAIN_FIELDS, Web
from hypertools.tables.labels import Labelled, Labels
from hypertools.tables.scores import Scored, significant

_NEARLY_CERTAIN = 0.999999
# A site may have the mistakes of this many more predictions, or one page would need a score of P.
_SPARE_PREDICTIONS = 10


@dataclass(frozen=True)
class Verdicts:
    """The arrays of `scored` have shape (pages, classes), and the others (pages,)."""

    classes: list[str]  # the model's, and then those that only the answers have
    scored: Scored
    is_unfamiliar: Bools  # whether the page's site is unlike the training sites
    is_odd: Bools  # whether its site or its group is
    is_answered: Bools
    answer: Ints  # the answered page that decided the page's class, or -1
    has_class: Bools  # shape (sites, classes): a new class is scored only where it was answered
    has_precision: bool = False  # whether pages were left undecided to keep a precision

    @cached_property
    def best(self) -> Ints:
        """Each page's predicted class or, if it has none, its likeliest."""
        predicted = self.scored.predicted
        return best_among(self.scored.score, predicted | ~predicted.any(1, keepdims=True))


@dataclass(frozen=True)
class Judge:
    """A model made ready for use, with the answers to apply and the precision to keep."""

    model: Model
    scorer: Scorer
    evidence: list[str]  # what both the model allows and the index has
    labels: Labels | None = None
    precision: float | None = None
    markup_fields: tuple[str, ...] = ()  # those that the index has

    @classmethod
    def of(
        cls,
        model: Model,
        index: Index,
        labels: Labels | None = None,
        precision: float | None = None,
    ) -> "Judge":
        check_precision(precision)
        evidence = [kind for kind in model.evidence if kind != "markup" or index.has("markup")]
        return cls(
            model,
            scorer_for(model),
            evidence,
            labels,
            precision,
            ("markup",) * index.has("markup"),
        )

    def fields(self, *, likeness: bool = False, groups: bool = False) -> set[str]:
        """What to load. Answers, `likeness` and `groups` need more than the rules read."""
        likeness = likeness or bool(self.labels)
        return {
            *self.scorer.fields,
            *PLAIN_FIELDS * likeness,
            *self.markup_fields * (likeness or groups),
        }

    def verdicts(self, web: Web, *, with_rules: bool = False) -> Verdicts:
        """`with_rules`, a model of weights also finds each page's weightiest rule."""
        scorer = self.scorer
        plain = (
            scorer.score(web, with_rules=with_rules)
            if isinstance(scorer, WeightScorer)
            else scorer.score(web)
        )
        scored, is_unfamiliar, is_odd = self._modest(web, plain)
        found = Verdicts(
            [*self.model.targets],
            scored,
            is_unfamiliar,
            is_odd,
            is_answered=np.zeros(len(web), bool),
            answer=np.full(len(web), -1),
            has_class=np.ones((len(web.site_names), len(self.model.targets)), bool),
        )
        if self.labels:
            found = self._answered(web, found, answers_on(web, self.labels))
        # A page without text keeps its scores, but is predicted no class.
        kept = found.scored.predicted & (web.has_text | found.is_answered)[:, None]
        if self.precision is not None:
            kept &= found.scored.score >= self.model.least_score(self.precision)
            kept &= _within_precision(web, found.scored.score, kept, self.precision)
        return replace(
            found,
            scored=replace(found.scored, predicted=kept),
            has_precision=self.precision is not None,
        )

    def _modest(self, web: Web, scored: Scored) -> tuple[Scored, Bools, Bools]:
        if not self.model.profiles:
            return scored, np.zeros(len(web), bool), np.zeros(len(web), bool)
        strangeness = Strangeness.of(web, self.model.profiles, groups_by(web, self.evidence))
        columns = len(self.model.targets) + Calibration.of(self.model).has_rest
        score = significant(
            strangeness.modest(scored.score, 1 / columns if self.model.exclusive else 0.5)
        )
        predicted = with_thresholds(self.model, score, scored.predicted)
        return (
            Scored(score, predicted, scored.rule),
            strangeness.unfamiliar_sites[web.site],
            strangeness.unfamiliar_pages,
        )

    def _answered(self, web: Web, found: Verdicts, labelled: Labelled) -> Verdicts:
        model, before = self.model, found.scored
        classes, positive = with_new_classes(model.targets, labelled)
        padding = (0, 0), (0, len(classes) - len(model.targets))
        score, predicted = np.pad(before.score, padding), np.pad(before.predicted, padding)
        rule = np.pad(before.rule, padding)
        answer, is_answered = found.answer.copy(), labelled.known
        shares = web.site_means(is_answered)
        sites = np.flatnonzero((shares > 0) & (shares < 1))
        traits, slices = PageTraits(web, self.evidence) if len(sites) else None, site_slices(web)
        exclusive = model.exclusive
        for pages in (slices[site] for site in sites):
            assert traits
            belief = belief_of(traits, pages, before.score, len(classes), exclusive=exclusive)
            chances, likest = Correction(belief, positive[pages]).apply(
                np.arange(pages.stop - pages.start)
            )
            # Only an answer makes a page certain.
            score[pages] = np.minimum(significant(chances[:, :-1]), _NEARLY_CERTAIN)
            decided = decide(score[pages], exclusive=exclusive)
            own = slice(len(model.targets))
            decided[:, own] = with_thresholds(model, score[pages, own], decided[:, own])
            if exclusive:  # a class that reaches its threshold also goes before a new one
                decided[:, own.stop :] &= ~decided[:, own].any(1, keepdims=True)
            moved = (decided != predicted[pages]).any(1)
            answer[pages] = np.where(moved & (likest >= 0), likest + pages.start, -1)
            predicted[pages] = decided
        score[is_answered], predicted[is_answered] = positive[is_answered], positive[is_answered]
        answer[is_answered] = np.flatnonzero(is_answered)
        # A guess of the model's that comes back unchanged keeps its class, and also its doubt.
        same = labelled.guessed & (positive == np.pad(before.predicted, padding)).all(1)
        score[same], answer[same] = np.pad(before.score[same], padding), -1
        is_answered = is_answered & ~same
        rule[answer >= 0] = 0
        has_class = np.pad(found.has_class, padding) | (web.site_sums(positive) > 0)
        return Verdicts(
            classes,
            Scored(score, predicted, rule),
            found.is_unfamiliar,
            found.is_odd,
            is_answered,
            answer,
            has_class,
        )


def _within_precision(web: Web, score: Floats, predicted: Bools, precision: float) -> Bools:
    """From each site's best score down, as long as few enough mistakes are to be expected."""
    page, column = np.nonzero(predicted)
    order = np.lexsort((-score[page, column], web.site[page]))
    site, chance = web.site[page[order]], score[page, column][order]
    spent = np.append(0, np.cumsum(precision - chance))
    is_over = spent[1:] - spent[np.searchsorted(site, site)] > _SPARE_PREDICTIONS * (1 - precision)
    highest_over = np.full(len(web.site_names), -np.inf)
    np.maximum.at(highest_over, site[is_over], chance[is_over])
    within: Bools = score > highest_over[web.site, None]
    return within


def check_precision(precision: float | None) -> None:
    if precision is not None and not 0 < precision < 1:
        raise UsageError(f"--precision {precision:g}: must lie between 0 and 1, such as 0.95")
