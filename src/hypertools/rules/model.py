"""A model: all that a rules file holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from hypertools.arrays.numeric import Array
from hypertools.choices import DEFAULT_LANGUAGE, EVIDENCE
from hypertools.methods import METHODS, Form
from hypertools.rules.clauses import Clause
from hypertools.rules.familiarity import Profile
from hypertools.rules.seen_pages import SeenPages
from hypertools.store.schemas import RULES_VERSION

# `owner` is a class, an invented predicate or a stored example. `line` is its line in the file.
WEIGHTS = pa.schema(
    {
        **dict.fromkeys(("owner", "place", "view", "term"), pa.string()),
        "weight": pa.float64(),
        "line": pa.int32(),
    }
)
Setting: TypeAlias = str | float


@dataclass(frozen=True)
class Model:
    """`targets` are the classes or relations. `numbers` holds the small facts, such as a bias.

    The fact `bias(student, 0.2)` is `numbers["bias", "student"] == 0.2`.
    """

    settings: dict[str, Setting]
    targets: Sequence[str]
    clauses: Sequence[Clause] = ()
    patterns: Sequence[Clause] = ()
    numbers: dict[tuple[str, str], float] = field(default_factory=dict)
    weights: pa.Table = field(default_factory=WEIGHTS.empty_table)
    seen: SeenPages = field(default_factory=SeenPages)
    profiles: dict[str, Profile] = field(default_factory=dict)  # of the training pages, by aspect
    score_for_precision: dict[float, float] = field(default_factory=dict)
    version: int = RULES_VERSION  # of the format that it was read in
    # What `learn` writes in comments, which are not read back: some sentences for each class and,
    # in a small model, one for each place, view and term.
    portraits: dict[str, list[str]] = field(default_factory=dict, compare=False)
    sentences: dict[tuple[str, str, str], str] = field(default_factory=dict, compare=False)

    @property
    def method(self) -> str:
        return str(self.settings["method"])

    @property
    def form(self) -> Form:
        return METHODS[self.method].form

    @property
    def language(self) -> str:
        return str(self.settings.get("language", DEFAULT_LANGUAGE))

    @property
    def evidence(self) -> list[str]:
        """The kinds of evidence that answers to this model may be spread by."""
        removed = str(self.settings.get("without", "")).split("_")
        return [kind for kind in EVIDENCE if kind not in removed]

    def least_score(self, precision: float) -> float:
        """From which score up a share `precision` of the predictions is expected to be right."""
        cuts = self.score_for_precision
        if above := [level for level in cuts if level >= precision]:
            return cuts[min(above)]
        # Held-out pages never showed so much, so each single prediction must be that likely.
        return max([precision, *cuts.values()])

    def column(self, fact: str, default: float) -> Array:
        """One of `numbers` for each target."""
        return np.array([self.numbers.get((fact, name), default) for name in self.targets])

    @property
    def thresholds(self) -> Array:
        """For each target, the least score at which it is predicted, or NaN if none is set."""
        return self.column("threshold", np.nan)

    @property
    def is_relational(self) -> bool:
        return self.settings.get("learns") == "relations"

    @property
    def exclusive(self) -> bool:
        return self.settings.get("labels") == "exclusive"


def weight_rows(
    owner: str | pa.Array,
    place: str | pa.Array,
    view: str | pa.Array,
    terms: pa.Array,
    weights: Array,
) -> pa.Table:
    """Rows of the weights table. A plain string stands for a whole column."""
    names = [pa.repeat(c, len(terms)) if isinstance(c, str) else c for c in (owner, place, view)]
    lines = np.zeros(len(terms), np.int32)
    return pa.table([*names, terms, np.asarray(weights, np.float64), lines], schema=WEIGHTS)


def rounded(values: Array, digits: int = 3) -> Array:
    """To a few significant digits, so that a file does not show the noise of arithmetic."""
    values = np.asarray(values, np.float64)
    decimals = np.clip(digits - 1 - np.floor(np.log10(np.abs(values) + 1e-300)), 0, 6)
    result: Array = np.round(values * 10**decimals) / 10**decimals + 0.0
    return result


def join_weights(tables: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables([WEIGHTS.empty_table(), *tables]).combine_chunks()
