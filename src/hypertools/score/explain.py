"""Why a page, or a pair of pages, got its scores."""

from collections.abc import Sequence
from dataclasses import dataclass

from hypertools.arrays.arrow import to_numpy
from hypertools.arrays.numeric import Floats, Ints, distinct
from hypertools.errors import DataError, UsageError
from hypertools.files.paths import PathLike
from hypertools.rules.model import Model
from hypertools.score.clause_scorer import best_first, binding, clause_reason
from hypertools.score.evidence import Account, Witness, witness
from hypertools.score.pair_scorer import PairScorer
from hypertools.score.score import membership_for
from hypertools.score.scorers import open_model, scorer_for
from hypertools.store.index import Index
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.store.web import Web
from hypertools.tables.labels import sites_on_hosts
from hypertools.tables.reader import TableSource
from hypertools.urls.addresses import Addresses


@dataclass(frozen=True)
class Explanation:
    """One page, or two for a relation, with an account for each class, the best first."""

    pages: list[Witness]
    method: str
    accounts: list[Account]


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
    sites: Sites = ALL_SITES,
) -> list[Explanation]:
    """Explain each page or, for a model of relations, the pair that the two URLs make."""
    opened = Index(index, sites)
    model = open_model(model, opened)
    if isinstance(urls, str) or not urls or (model.is_relational and len(urls) != 2):
        raise UsageError(
            "give one or more URLs for a model of classes, and exactly two for relations"
        )
    site = _sites_of(opened, urls)
    if membership := membership_for(model, classes):
        if site[0] != site[1]:
            raise DataError(
                f"{urls[0]} and {urls[1]} are on two sites, and a relation lies within one"
            )
        pairs = PairScorer(model)
        web = opened.load(site[:1], {*pairs.fields, "anchors"})
        pair = Addresses(urls).find(web.directory).tolist()
        found = [
            (pair, _pair_accounts(pairs, web, membership.of(web.url, web.directory), pair, top))
        ]
    else:
        scorer = scorer_for(model)
        web = opened.load(distinct(site), scorer.fields)
        pages = Addresses(urls).find(web.directory).tolist()
        found = [
            ([page], accounts) for page, accounts in zip(pages, scorer.explain(web, pages, top))
        ]
    return [
        Explanation(
            [witness(web, page) for page in pages],
            model.method,
            sorted(accounts, key=lambda a: -a.score),
        )
        for pages, accounts in found
    ]
