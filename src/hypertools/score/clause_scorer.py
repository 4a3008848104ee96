"""Scoring pages with clauses: a page's score is the confidence of the best clause that fires."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.features.fields import FIELDS
from hypertools.features.spellings import as_written, words_in
from hypertools.rules.clauses import (
    Bayes,
    Clause,
    Has,
    all_variables,
    joins,
    page_variables,
)
from hypertools.rules.facts import Facts
from hypertools.rules.file.writer import clause_text
from hypertools.rules.matcher import Tuples, covered, match
from hypertools.rules.model import Model
from hypertools.rules.wording import clause_in_words
from hypertools.score.evidence import Account, Reason, witness
from hypertools.store.web import Web
from hypertools.tables.scores import Scored

_PREDICATE_WORDS = 6


def fields_of(model: Model) -> set[str]:
    read = {x.field for clause in model.clauses for x in clause.body if isinstance(x, Has)}
    read.update(model.weights["view"].unique().to_pylist())
    return {needed for field in read for needed in FIELDS[field].loads}


def best_first(model: Model, target: str) -> list[Clause]:
    return sorted((c for c in model.clauses if c.target == target), key=lambda c: -c.confidence)


class ClauseScorer:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.fields = fields_of(model)

    def score(self, web: Web) -> Scored:
        facts, model = Facts(web, self.model.weights), self.model
        shape = len(web), len(model.targets)
        score, rule = np.zeros(shape), np.zeros(shape, np.int32)
        has_fired = np.zeros(shape, bool)
        for column, target in enumerate(model.targets):
            for clause in best_first(model, target):
                page = clause.head[0]
                fired = covered(facts, clause.body, page, {page: ~has_fired[:, column]})
                has_fired[fired, column] = True
                score[fired, column], rule[fired, column] = clause.confidence, clause.line
        return Scored(score, has_fired & (score >= np.nan_to_num(model.thresholds)), rule)

    def explain(self, web: Web, pages: Sequence[int], top: int) -> Iterator[list[Account]]:
        facts, scored = Facts(web, self.model.weights), self.score(web)
        for page in pages:
            accounts = []
            for column, target in enumerate(self.model.targets):
                found = [(c, binding(facts, c, [page])) for c in best_first(self.model, target)]
                reasons = [
                    clause_reason(facts, c, one, c.confidence) for c, one in found if len(one)
                ]
                score, predicted = scored.score[page, column], scored.predicted[page, column]
                accounts.append(Account(target, float(score), bool(predicted), reasons[:top]))
            yield accounts


def binding(facts: Facts, clause: Clause, pages: list[int]) -> Tuples:
    """One way in which a clause holds for its head's pages, or none."""
    size = len(facts.web)
    within = {name: np.arange(size) == page for name, page in zip(clause.head, pages)}
    variables = all_variables(clause.body)
    chosen = match(facts, clause.body, clause.head, within).take(slice(1))
    # One variable at a time, so that a page with many links never has all its tuples listed.
    for name in (v for v in variables if v not in clause.head and len(chosen)):
        value = match(facts, clause.body, [clause.head[0], name], within)[name].min()
        rows = size if name in page_variables(clause.body) else len(facts.web.links.source)
        within[name] = np.arange(rows) == value
        chosen.columns[name] = np.array([value])
    return chosen


def predicate_words(model_weights: pa.Table, predicate: str) -> list[tuple[str, str]]:
    """The views and stems that speak for an invented predicate, the strongest first."""
    rows = model_weights.filter(
        pc.and_(pc.equal(model_weights["owner"], predicate), pc.greater(model_weights["weight"], 0))
    )
    rows = rows.take(pc.sort_indices(rows, [("weight", "descending")]))
    return list(zip(rows["view"].to_pylist(), rows["term"].to_pylist()))


def clause_reason(facts: Facts, clause: Clause, one: Tuples, amount: float) -> Reason:
    """A clause that fired, with the pages and words that made it true."""
    web = facts.web
    words: dict[str, list[str]] = {name: [] for name in one.columns}
    spellings = {}

    def spelled(variable: str, field: str, stem: str) -> list[str]:
        if FIELDS[field].view:
            return []
        return as_written(web, words_in(web, field, int(one[variable][0])), stem, most=1)

    for literal in clause.body:
        if isinstance(literal, Has) and FIELDS[literal.field].has_stems:
            if not literal.negated:
                words[literal.variable] += spelled(literal.variable, literal.field, literal.term)
            everywhere = np.arange(len(web.vocabulary.stem))
            shown = (
                words[literal.variable][-1:]
                if not (literal.negated or FIELDS[literal.field].view)
                else as_written(web, everywhere, literal.term)
            )
            spellings[literal.term] = min(shown, key=len, default=literal.term)
        elif isinstance(literal, Bayes):
            for variable, name in zip(literal.variables, literal.predicates):
                strongest = predicate_words(facts.weights, name)
                own = [w for field, stem in strongest for w in spelled(variable, field, stem)]
                words[variable] += own[:_PREDICATE_WORDS]
                shown = own or [stem for _, stem in strongest]
                spellings[name] = ", ".join(shown[:_PREDICATE_WORDS])
    pages = [witness(web, int(one[v][0]), words[v], v) for v in page_variables(clause.body)]
    for link in joins(clause.body):
        if link.link:
            anchor = web.snippets[web.links.anchor[one[link.link][0]]].as_py()
            role = f"{link.source} to {link.target}"
            pages.append(
                witness(
                    web, int(one[link.target][0]), words[link.link], role, anchor or "(no text)"
                )
            )
    return Reason(
        clause.line, clause_text(clause), clause_in_words(clause, spellings), amount, pages
    )
