"""The settings of one `learn`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from hypertools.choices import DEFAULT_UNLABELLED, EVIDENCE, HEURISTICS, UNLABELLED, WEIGHTINGS
from hypertools.errors import UsageError
from hypertools.methods import CLASS_METHODS, METHODS, RELATION_METHODS, Form, methods_with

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
    unlabelled: str = DEFAULT_UNLABELLED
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
    min_sites: int | None = None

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
            if changed and (takers := methods_with(option.name)) and method not in takers:
                raise UsageError(f"{flag} is for --method {' or '.join(takers)}")
        if unknown := [kind for kind in (*self.without, *self.with_views) if kind not in EVIDENCE]:
            raise UsageError(
                f"{unknown[0]} is not one of the kinds of evidence {', '.join(EVIDENCE)}"
            )
        if "markup" in self.with_views and METHODS[method].form is not Form.CLAUSES:
            raise UsageError("--with markup is for --method foil, pilfs or hybrid")
        needs_links = relations or self.patterns or self.representation > 1
        if needs_links and "links" in self.without:
            raise UsageError("--without links leaves nothing to relations, patterns or neighbours")
        if not self.evidence(method, relations=relations):
            raise UsageError("--without leaves the method nothing to read")
        return method

    def evidence(self, method: str, *, relations: bool = False) -> list[str]:
        """A method from the papers reads what it reads there, unless told otherwise."""
        form = METHODS[method].form
        if form is Form.WEIGHTS or relations:
            chosen = set(EVIDENCE)
        else:
            follows_links = form is Form.CLAUSES or self.representation > 1
            chosen = {"text", *self.with_views, *(["links"] if follows_links else [])}
        removed = {*self.without, *(["anchors"] if "links" in self.without else [])}
        return [kind for kind in EVIDENCE if kind in chosen - removed]
