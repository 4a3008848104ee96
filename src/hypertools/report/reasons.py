"""The sections of the report that say why: rules, hubs and mistakes."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import to_numpy
from hypertools.explain.explain import explain
from hypertools.hubs.hubs import top_hubs
from hypertools.methods import Form
from hypertools.report.markup import Html, join, link, note, table, tag
from hypertools.report.pages import Pages
from hypertools.rules.facts import Facts
from hypertools.rules.file.writer import clause_text
from hypertools.rules.matcher import covered
from hypertools.rules.model import Model
from hypertools.rules.wording import clause_in_words
from hypertools.score.clause_scorer import best_first, binding, clause_reason, fields_of
from hypertools.score.evidence import Reason, witness
from hypertools.score.scorers import scorer_for
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.index import Index
from hypertools.tables.names import find_name

_RULES_PER_CLASS = 8
_EXAMPLES = 3
_EXAMPLE_PAGES = 5_000
_HUBS = 60
_MISTAKES = 20


def _illustrated(model: Model, index: Index) -> Iterator[tuple[str, list[Reason]]]:
    if model.form is Form.CLAUSES:
        facts = Facts(
            web := index.load(index.first_sites(_EXAMPLE_PAGES), fields_of(model)), model.weights
        )
        for target in model.targets:
            reasons = []
            for clause in best_first(model, target)[:_RULES_PER_CLASS]:
                pages = np.flatnonzero(covered(facts, clause.body, clause.head[0]))[
                    :_EXAMPLES
                ].tolist()
                says = clause_in_words(clause, {})
                if pages:
                    says = clause_reason(facts, clause, binding(facts, clause, pages[:1]), 0).says
                shown = [witness(web, page) for page in pages]
                reasons.append(
                    Reason(clause.line, clause_text(clause), says, clause.confidence, shown)
                )
            yield target, reasons
    elif isinstance(scorer := scorer_for(model), WeightScorer):
        owners = to_numpy(model.weights["owner"])
        rows = [
            row
            for target in model.targets
            for row in np.flatnonzero(owners == target)[:_RULES_PER_CLASS]
        ]
        found = scorer.illustrate(
            index.load(index.first_sites(_EXAMPLE_PAGES), scorer.fields), rows
        )
        owner_of = dict(zip(scorer.lines[rows].tolist(), owners[rows]))
        for target in model.targets:
            yield target, [reason for reason in found if owner_of[reason.line] == target]


def rules(model: Model, index: Index) -> Html:
    is_clauses = model.form is Form.CLAUSES
    parts = (
        [note("A is the page itself, and other letters are pages of its site.")]
        if is_clauses
        else []
    )
    for target, reasons in _illustrated(model, index):
        rows = [
            [
                tag("span", reason.says, title=reason.rule),
                reason.amount,
                reason.line,
                tag("ul", *(tag("li", link(page.url, page.title)) for page in reason.pages)),
            ]
            for reason in reasons
        ]
        header = ("Rule", "Confidence" if is_clauses else "Weight", "Line", "Example pages")
        parts += [tag("h3", target), tag("div", table(header, rows), class_="rules")]
    return join(parts or [note("This model stores training pages, not rules.")])


def hubs(scores: pa.Table, index: Index) -> Html:
    best = top_hubs(scores, index.name, 1)
    best = best.take(
        np.sort(np.argsort(-to_numpy(best["score"]), kind="stable")[:_HUBS])
    ).to_pylist()
    rows = [
        [hub["site"], hub["class"], link(hub["url"], hub["title"]), hub["score"]] for hub in best
    ]
    return join(
        [
            note("The page of each site that most clearly lists each class."),
            table(("Site", "Lists", "Page", "Strength"), rows),
        ]
    )


def _reason(reason: Reason, url: str) -> Html:
    others = [link(page.url, page.title) for page in reason.pages if page.url != url]
    sources = [part for other in others for part in (", ", other)][1:]
    return tag(
        "li", tag("b", f"{reason.amount:+.3f} "), reason.says, ": " if sources else "", *sources
    )


def mistakes(
    pages: Pages, index: Index | None, model_of_fold: Callable[[str], Model] | None
) -> Html:
    """The wrong predictions with the highest scores."""
    chance = pages.score[np.arange(len(pages.urls)), pages.decided]
    order = np.flatnonzero(pages.decided >= 0)
    order = order[np.argsort(-chance[order], kind="stable")].tolist()
    wrong = (
        p
        for p in order
        if pages.labels[p] and find_name(pages.labels[p], pages.classes[pages.decided[p]]) is None
    )
    chosen = [page for page, _ in zip(wrong, range(_MISTAKES))]
    why: dict[int, Html] = {}
    for fold in sorted({pages.folds[page] for page in chosen}) if index and model_of_fold else ():
        assert index and model_of_fold
        own = [page for page in chosen if pages.folds[page] == fold]
        explained = explain(
            model_of_fold(fold), index.name, [pages.urls[page] for page in own], top=3
        )
        for page, explanation in zip(own, explained):
            decided = pages.classes[pages.decided[page]]
            reasons = [
                r
                for a in explanation.accounts
                if a.target == decided
                for r in a.reasons
                if r.amount > 0
            ]
            why[page] = tag("ul", *(_reason(reason, pages.urls[page]) for reason in reasons))
    header = ("Page", "Label", "Predicted", "Score", "Why")[: 5 if why else 4]
    rows = [
        [
            link(pages.urls[p], pages.titles[p]),
            ", ".join(pages.labels[p]),
            pages.classes[pages.decided[p]],
            float(chance[p]),
            why.get(p),
        ][: len(header)]
        for p in chosen
    ]
    return table(header, rows) if rows else note("No prediction contradicts a label.")
