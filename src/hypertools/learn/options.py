"""The settings of one `learn`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from hypertools.choices import (
    CLASS_METHODS,
    CLAUSE_METHODS,
    HEURISTICS,
    RELATION_METHODS,
    UNLABELLED,
    VIEWS,
    WEIGHTINGS,
)
from hypertools.errors import UsageError

# The methods that each option has an effect on.
_METHODS_OF = {
    "max_rules": ("weighted", *CLAUSE_METHODS, "path-mcp"),
    "heuristic": ("foil", "path-mcp"),
    "word_literals": ("pilfs",),
    "thesis_form": ("pilfs", "hybrid"),
    "epsilon": ("pilfs",),
    "representation": ("bayes", "knn"),
    "neighbours": ("knn",),
    "weighting": ("knn",),
    "features": ("bayes", "knn"),
    "with_views": (*CLAUSE_METHODS, "bayes", "knn"),
}
_FLAGS = {"word_literals": "no-word-literals", "with_views": "with"}
_CHOICES = {
    "unlabelled": UNLABELLED,
    "heuristic": (None, *HEURISTICS),
    "representation": (1, 2, 3),
    "weighting": WEIGHTINGS,
}


@dataclass(frozen=True)
class LearnOptions:
    """How to learn. Each field is the `learn` option of the same name; `with_views` is `--with`."""

    method: str | None = None
    classes: Sequence[str] = ()
    without: Sequence[str] = ()
    with_views: Sequence[str] = ()
    unlabelled: str = "ignore"
    max_rules: int | None = None
    patterns: bool = False
    heuristic: str | None = None
    word_literals: bool = True
    thesis_form: bool = False
    epsilon: float = 0.01
    representation: int = 1
    neighbours: int = 5
    weighting: str = "lt"
    features: int | None = None

    def method_for(self, *, relations: bool) -> str:
        """The method to run, once the options are known to fit it."""
        known = RELATION_METHODS if relations else CLASS_METHODS
        method = self.method or known[0]
        if method not in known:
            learns = "relations" if relations else "classes (relations need --relations)"
            raise UsageError(f"--method {method}: the methods for {learns} are {', '.join(known)}")
        for option in fields(self):
            value, flag = getattr(self, option.name), _FLAGS.get(option.name, option.name)
            flag = f"--{flag.replace('_', '-')}"
            if option.name in _CHOICES and value not in _CHOICES[option.name]:
                raise UsageError(f"{flag} {value}: not a known choice")
            if type(value) in (int, float) and not value > 0:
                raise UsageError(f"{flag} {value}: must be more than 0")
            changed = value != option.default and value != []
            if changed and method not in _METHODS_OF.get(option.name, (method,)):
                raise UsageError(f"{flag} is for --method {' or '.join(_METHODS_OF[option.name])}")
        if unknown := [view for view in (*self.without, *self.with_views) if view not in VIEWS]:
            raise UsageError(f"{unknown[0]} is not one of the views {', '.join(VIEWS)}")
        needs_links = relations or self.patterns or self.representation > 1
        if needs_links and "links" in self.without:
            raise UsageError("--without links leaves nothing to relations, patterns or neighbours")
        if not self.views(method, relations=relations):
            raise UsageError("--without leaves the method nothing to read")
        return method

    def views(self, method: str, *, relations: bool = False) -> list[str]:
        """A method from the papers reads what it reads there, unless told otherwise."""
        if method == "weighted" or relations:
            chosen = set(VIEWS)
        else:
            follows_links = method in CLAUSE_METHODS or self.representation > 1
            chosen = {"text", *self.with_views, *["links"] * follows_links}
        removed = {*self.without, *["anchors"] * ("links" in self.without)}
        return [view for view in VIEWS if view in chosen - removed]
