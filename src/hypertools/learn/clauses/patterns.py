"""Learning the rule patterns of First-Order Hubs (thesis, section 5.3.2).

FOIL learns clauses of links that may name particular pages. Each named page then becomes a hub
variable, which any page of a new site may fill.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from hypertools.learn.clauses.candidates import CandidateCounter, Tests
from hypertools.learn.clauses.covering import Search, learn_clauses
from hypertools.learn.clauses.foil import MOST_VARIABLES, PageTask
from hypertools.learn.training import Training
from hypertools.rules.clauses import Body, Clause, Has, joins, page_variables, renamed
from hypertools.rules.facts import Facts

# A named page belongs to one site, so here a gain on one site is all that can be asked.
_SEARCH = Search(
    best_site_discount=0,
    least_coverage=5,
    least_accuracy=0.8,
    most_steps=3,
    length_penalty=0.03,
    back_ups=1,
)


def generalised(body: Body) -> tuple[tuple[str, ...], Body] | None:
    """The head and body of a clause's pattern, the same whatever its variables were called."""
    hubs = [v for v in dict.fromkeys(x.variable for x in body if isinstance(x, Has)) if v != "A"]
    if not hubs:
        return None
    others = [name for name in page_variables(body) if name not in ("A", *hubs)]
    hub_names = ["Hub"] if len(hubs) == 1 else [f"Hub{n + 1}" for n in range(len(hubs))]
    spellings = (
        sorted(
            (renamed(link, dict(zip((*h, *o), (*hub_names, *"BCD")))) for link in joins(body)),
            key=repr,
        )
        for h in permutations(hubs)
        for o in permutations(others)
    )
    return ("A", *hub_names), tuple(min(spellings, key=repr))


def learn_patterns(training: Training) -> Iterator[Clause]:
    """Each class's patterns, with the number of positive pages that their clauses cover."""
    facts, labels = Facts(training.web), training.labels
    for target, name in zip(training.targets, training.names):
        positive = labels.positive[:, target]
        tests = Tests.of(facts, {"identity": np.flatnonzero(~positive)}, len(positive))
        counter = CandidateCounter(facts, tests, MOST_VARIABLES, negations=False)
        task = PageTask(facts, positive, labels.known, counter.candidates)
        coverage: Counter[tuple[tuple[str, ...], Body]] = Counter()
        for clause in learn_clauses(task, name, _SEARCH):
            if (pattern := generalised(clause.body)) and clause.covers:
                coverage[pattern] += clause.covers[0]
        for (head, body), pages in coverage.most_common():
            yield Clause(head, name, pages, body)
