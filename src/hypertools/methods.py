"""The methods that `learn` offers. This module is light, so that `--help` can list them."""

from dataclasses import dataclass
from enum import Enum


class Form(Enum):
    """What a method's model is made of, which decides how it is read and applied."""

    WEIGHTS = "weight(Class, Where, View, Term, Weight): for the class if positive, else against"
    LOG_ODDS = "weight(Class, Where, View, Stem, LogOdds)"
    EXAMPLES = "weight(Example, Where, View, Stem, Weight): the training pages, with their labels"
    CLAUSES = "weight(Predicate, page, View, Stem, LogOdds): the invented predicates"


@dataclass(frozen=True)
class Method:
    name: str
    form: Form  # its value is the legend above the weights in a rules file
    options: tuple[str, ...]  # the fields of `LearnOptions` that only some methods take
    facts: tuple[str, ...] = ()  # the settings and numbers that only some methods read
    learns_classes: bool = True
    learns_relations: bool = False


_CLAUSES = ("max_rules", "with_views")
_BAGS = ("representation", "features", "with_views")
_CALIBRATION = (
    "offset",
    "slope",
    "share",
    "other_classes",
    "mix_trust",
    "centring",
    "template",
    "term_values",
    "penalty",
)
_UNLINKED = tuple(f"unlinked_{name}" for name in ("pages", "bias", "shift", "slope", "offset"))
# The first that can learn classes is the default for them, and likewise for relations.
METHODS = {
    method.name: method
    for method in (
        Method(
            "weighted",
            Form.WEIGHTS,
            ("max_rules", "min_sites"),
            ("bias", *_UNLINKED, *_CALIBRATION),
        ),
        Method(
            "path-mcp",
            Form.CLAUSES,
            ("max_rules", "heuristic"),
            learns_classes=False,
            learns_relations=True,
        ),
        Method("foil", Form.CLAUSES, (*_CLAUSES, "heuristic"), learns_relations=True),
        Method("pilfs", Form.CLAUSES, (*_CLAUSES, "word_literals", "thesis_form", "epsilon")),
        Method("hybrid", Form.CLAUSES, (*_CLAUSES, "thesis_form")),
        Method("bayes", Form.LOG_ODDS, _BAGS, ("bias", "posterior")),
        Method(
            "knn",
            Form.EXAMPLES,
            (*_BAGS, "neighbours", "weighting"),
            ("neighbours", "term_weighting"),
        ),
    )
}
CLASS_METHODS = tuple(name for name, method in METHODS.items() if method.learns_classes)
RELATION_METHODS = tuple(name for name, method in METHODS.items() if method.learns_relations)


def methods_with(feature: str) -> list[str]:
    """The methods that take an option or read a fact. None are named if it is common to all."""
    return [name for name, m in METHODS.items() if feature in (*m.options, *m.facts)]
