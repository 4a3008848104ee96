"""Why a page, or a pair of pages, got its scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hypertools.arrays.arrow import to_numpy
from hypertools.arrays.numeric import Floats, Ints, distinct
from hypertools.errors import DataError, UsageError
from hypertools.explain.grounds import grounds
from hypertools.explain.kinds import rivals
from hypertools.explain.why import contest_of, reasons
from hypertools.files.paths import PathLike
from hypertools.rules.model import Model
from hypertools.score.clause_scorer import best_first, binding, clause_reason
from hypertools.score.evidence import Account, Witness, witness
from hypertools.score.pair_scorer import PairScorer
from hypertools.score.review import reviews
from hypertools.score.score import membership_for, open_answers
from hypertools.score.scorers import open_model
from hypertools.score.verdicts import Judge, Verdicts
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.index import Index
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.web import Web
from hypertools.tables.labels import LabelSource, sites_on_hosts
from hypertools.tables.reader import TableSource
from hypertools.urls.addresses import Addresses

# The kinds shown are the weightiest, until they make up this share of the evidence.
MOST_KINDS, ENOUGH = 9, 0.9
# The weightiest kind against is shown if it comes to this share of all that speaks for the class.
_NOTABLE_AGAINST = 0.1


@dataclass(frozen=True)
class Ground:
    """One kind of evidence. `share` is of all that speaks for the class; below 0, it is against."""

    kind: str
    share: float
    says: str


@dataclass(frozen=True)
class Decision:
    """A page's best class beside its `rival`, which is empty for "none of these"."""

    target: str
    score: float
    predicted: bool
    rival: str
    rival_score: float
    review: str
    grounds: list[Ground]


@dataclass(frozen=True)
class Explanation:
    """One page, or two for a relation, with an account for each class, the best first."""

    pages: list[Witness]
    method: str
    accounts: list[Account]
    decision: Decision | None = None  # for a page


def _decisions(judge: Judge, web: Web, verdicts: Verdicts, pages: Ints) -> Iterator[Decision]:
    found = reasons(judge, web, verdicts, pages, MOST_KINDS, ENOUGH).to_pylist()
    weighed = np.unique([one["row"] for one in found if one["amount"]]).astype(int)
    against = {}
    if isinstance(judge.scorer, WeightScorer):
        contest = contest_of(judge, verdicts, pages[weighed]).reversed()
        against = {
            weighed[one["row"]]: one
            for one in grounds(judge.scorer, web, contest, 1, 1).to_pylist()
        }
    review = reviews(web, verdicts)
    for row, page in enumerate(pages.tolist()):
        own = [one for one in found if one["row"] == row]
        shown = [Ground(one["kind"], round(one["share"], 3), one["says"]) for one in own]
        if other := against.get(row):
            share = other["amount"] / own[0]["amount"] * own[0]["share"]
            shown += [Ground(other["kind"], -round(share, 3), other["says"])] * (
                share >= _NOTABLE_AGAINST
            )
        best, score = int(verdicts.best[page]), verdicts.scored.score[page]
        # The model's rules can only be weighed against a class that it has.
        known = score if verdicts.answer[page] >= 0 else score[: len(judge.model.targets)]
        rival = int(rivals(judge.model, known[None], verdicts.best[[page]])[0])
        rest = 1 - (score.sum() if judge.model.exclusive else score[best])
        yield Decision(
            verdicts.classes[best],
            float(score[best]),
            bool(verdicts.scored.predicted[page, best]),
            verdicts.classes[rival] if rival >= 0 else "",
            float(score[rival] if rival >= 0 else max(rest, 0)),
            review[page].as_py(),
            shown,
        )


def _of_pages(judge: Judge, web: Web, pages: Ints, top: int) -> Iterator[Explanation]:
    verdicts = judge.verdicts(web)
    score, predicted = verdicts.scored.score, verdicts.scored.predicted
    by_rules = judge.scorer.explain(web, pages.tolist(), top)
    for page, own, decision in zip(
        pages.tolist(), by_rules, _decisions(judge, web, verdicts, pages)
    ):
        own += [Account(name, 0, False, []) for name in verdicts.classes[len(own) :]]
        accounts = [
            replace(account, score=float(score[page, n]), predicted=bool(predicted[page, n]))
            for n, account in enumerate(own)
        ]
        yield Explanation(
            [witness(web, page)],
            judge.model.method,
            sorted(accounts, key=lambda a: -a.score),
            decision,
        )


def _sites_of(index: Index, urls: Sequence[str]) -> Ints:
    candidates = sites_on_hosts(index, urls)
    sites = candidates if len(candidates) else index.shards()[0]
    pages = index.addresses(sites)
    found = Addresses(urls).find(index.directory(sites))
    if (found < 0).any():
        raise DataError(
            f"{index.name}: has no page {urls[int(found.argmin())]};"
            f" its pages have URLs like {pages['url'][0]}"
        )
    return to_numpy(pages["site"])[found]


def _pair_accounts(
    scorer: PairScorer, web: Web, membership: dict[str, Floats], pair: list[int], top: int
) -> list[Account]:
    facts, accounts = scorer.facts(web, membership), []
    for target in scorer.model.targets:
        found = [
            (clause, binding(facts, clause, pair)) for clause in best_first(scorer.model, target)
        ]
        reasons = [
            clause_reason(facts, c, one, float(scorer.confidence(facts, c, one)[0]))
            for c, one in found
            if len(one)
        ]
        reasons.sort(key=lambda reason: -reason.amount)
        score = reasons[0].amount if reasons else 0.0
        accounts.append(
            Account(
                target, score, bool(reasons) and score >= scorer.threshold(target), reasons[:top]
            )
        )
    return accounts


def explain(
    model: Model | PathLike,
    index: PathLike,
    urls: Sequence[str],
    *,
    classes: TableSource | None = None,
    top: int = 5,
    labels: LabelSource | None = None,
    precision: float | None = None,
    sites: Sites = ALL_SITES,
) -> list[Explanation]:
    """Explain each page or, for a model of relations, the pair that the two URLs make.

    `labels` and `precision` are as for `score`.
    """
    opened = Index(index, sites)
    model = open_model(model, opened)
    if isinstance(urls, str) or not urls or (model.is_relational and len(urls) != 2):
        raise UsageError(
            "give one or more URLs for a model of classes, and exactly two for relations"
        )
    site = _sites_of(opened, urls)
    if not (membership := membership_for(model, classes)):
        judge = Judge.of(model, opened, open_answers(labels, opened), precision)
        web = opened.load(distinct(site), judge.fields())
        return [*_of_pages(judge, web, Addresses(urls).find(web.directory), top)]
    if labels or precision:
        raise UsageError("--labels and --precision are for a model of classes, not of relations")
    if site[0] != site[1]:
        raise DataError(f"{urls[0]} and {urls[1]} are on two sites, and a relation lies within one")
    scorer = PairScorer(model)
    web = opened.load(site[:1], {*scorer.fields, "anchors"})
    pair = Addresses(urls).find(web.directory).tolist()
    accounts = _pair_accounts(scorer, web, membership.of(web.url, web.directory), pair, top)
    return [
        Explanation(
            [witness(web, page) for page in pair],
            model.method,
            sorted(accounts, key=lambda a: -a.score),
        )
    ]
