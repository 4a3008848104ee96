"""Scoring with the clauses of relations."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Floats, run_starts
from hypertools.rules.clauses import Clause, IsA
from hypertools.rules.facts import Facts
from hypertools.rules.matcher import Tuples, match
from hypertools.rules.model import Model
from hypertools.score.clause_scorer import fields_of
from hypertools.store.web import Web
from hypertools.tables.names import name_key
from hypertools.tables.scores import DECIMALS, rule_column

THRESHOLD = 0.5


class PairScorer:
    """A pair's score is its best clause's confidence, times the chances of its pages' classes."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.fields = fields_of(model)
        self.types = {
            literal.classes
            for clause in model.clauses
            for literal in clause.body
            if isinstance(literal, IsA) and literal.variable in clause.head and not literal.negated
        }

    def facts(self, web: Web, membership: Mapping[str, Floats]) -> Facts:
        """Where a site has one page of a class, its candidates share a probability of 1."""
        adjusted = dict(membership)
        for (kind, name), is_set in self.model.numbers.items():
            if (
                kind == "single"
                and is_set
                and (value := membership.get(name_key(name))) is not None
            ):
                if self.model.settings.get("singles_by") == "odds":  # 0.9 is far from 0.999
                    value = np.sqrt(value / np.maximum(1 - value, 1e-6))
                best = np.maximum.reduceat(value, web.site_offsets[:-1])[web.site]
                adjusted[name_key(name)] = (value / np.maximum(best, 1e-300)) ** 4
        return Facts(web, self.model.weights, adjusted)

    def confidence(self, facts: Facts, clause: Clause, tuples: Tuples) -> Floats:
        score = np.full(len(tuples), clause.confidence)
        for variable in clause.head:
            tests = [
                x
                for x in clause.body
                if isinstance(x, IsA) and x.variable == variable and not x.negated
            ]
            chances = [facts.probability(test.classes)[tuples[variable]] for test in tests]
            score *= np.min([np.ones(len(tuples)), *chances], axis=0)
        return np.round(score, DECIMALS)

    def threshold(self, relation: str) -> float:
        return self.model.numbers.get(("threshold", relation), THRESHOLD)

    def score(self, web: Web, membership: Mapping[str, Floats]) -> pa.Table:
        facts, targets = self.facts(web, membership), list(self.model.targets)
        found = [np.zeros((5, 0))]
        for clause in self.model.clauses:
            tuples = match(facts, clause.body, clause.head)
            constant = np.outer([targets.index(clause.target), clause.line], np.ones(len(tuples)))
            pages = (tuples[variable] for variable in clause.head)
            found.append(np.vstack([*pages, constant, self.confidence(facts, clause, tuples)]))
        rows = np.hstack(found)
        score, (source, target, relation, line) = rows[4], rows[:4].astype(np.int64)
        key = (source * len(web) + target) * len(targets) + relation
        order = np.lexsort((line, -score, key))
        best = order[run_starts(key[order])]
        thresholds = np.array([self.threshold(name) for name in targets])
        return pa.table(
            {
                "source": web.url.take(source[best]),
                "target": web.url.take(target[best]),
                "site": strings(web.site_names).take(web.site[source[best]]),
                "relation": strings(targets).take(relation[best]),
                "score": score[best],
                "predicted": score[best] >= thresholds[relation[best]],
                "rule": rule_column(line[best]),
            }
        )
