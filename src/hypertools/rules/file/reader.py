"""From the text of a rules file to a model. Nothing in the file is ever executed."""

import re
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import find_strings, strings, to_numpy
from hypertools.errors import DataError
from hypertools.features.places import UNLINKED
from hypertools.files import files
from hypertools.files.paths import PathLike
from hypertools.methods import CLASS_METHODS, METHODS, RELATION_METHODS, Form
from hypertools.rules.builtin import model_path
from hypertools.rules.clauses import Bayes, Clause
from hypertools.rules.familiarity import ASPECTS, MEAN_PATTERN, Profile
from hypertools.rules.file.clause_reader import read_clause
from hypertools.rules.file.idle_rules import Idle, idle_clauses, idle_facts, idle_weights, warn_of
from hypertools.rules.file.prolog import (
    NUMBER,
    PLAIN_ATOM,
    Compound,
    PrologError,
    Sentence,
    read_sentences,
    without_block_comments,
)
from hypertools.rules.file.typed_terms import with_typed_terms_stemmed, wordlike_stems
from hypertools.rules.file.weight_columns import weight_columns
from hypertools.rules.file.writer import HEADER, LARGEST_FILE_BYTES, NUMBER_LEGENDS
from hypertools.rules.model import WEIGHTS, Model, Setting, join_weights
from hypertools.rules.seen_pages import LINE, SeenPages
from hypertools.store.schemas import RULES_VERSION
from hypertools.store.stems import languages
from hypertools.tables.names import MOST_CLASSES
from hypertools.tables.reader import source_name

LARGEST_FREE_TEXT_BYTES = 4 << 20  # all but comments and weights as `learn` writes them
MOST_CLAUSES = 10_000
LARGEST_NUMBER = 1e9

_SIMPLE_ATOM = rf"(?:{PLAIN_ATOM}|'[^',\\]+')"
_WEIGHT = rf"^weight\((?:{_SIMPLE_ATOM}, ){{4}}{NUMBER}\)\."
_SIMPLE_WEIGHT = rf"{_WEIGHT}(?: +%.*)?$"
_CHOICES = {
    "method": tuple(METHODS),
    "learns": ("classes", "relations"),
    "labels": ("exclusive", "overlapping"),
    "term_weighting": ("b", "a", "l"),
    "other_classes": ("some", "none"),
    "unlinked_pages": ("same", "skip_links"),
    "singles_by": ("probability", "odds"),
    "template": ("read", "left_out"),
    "term_values": ("plain", "roots"),
    "posterior": ("each_class", "all_classes"),
    "language": tuple(languages()),
}
_RANGES = {"neighbours": (1, LARGEST_NUMBER), "mix_trust": (0, 1), "centring": (0, 1)}
_SETTINGS = (*_CHOICES, *_RANGES, "stop_words", "stemmer", "penalty", "without", "held_out_on")


def load_model(model: "Model | PathLike") -> Model:
    """Read a rules file. A model that is already in memory is returned as it is."""
    if isinstance(model, Model):
        return model
    name = source_name(model)
    with files.reading(model_path(model), "a rules file") as stream:
        data = stream.read(LARGEST_FILE_BYTES + 1)
    if len(data) > LARGEST_FILE_BYTES:
        raise DataError(
            f"{name}: is over the limit of {LARGEST_FILE_BYTES >> 20} MB for a rules file"
        )
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DataError(f"{name}: line {line}: not UTF-8 text, which a rules file is") from None
    return parse_model(text, name)


def parse_model(text: str, name: str) -> Model:
    try:
        weights, seen, rest = _split_off_bulk(without_block_comments(text))
        reading = _Reading(seen)
        for sentence in read_sentences(rest):
            reading.add(sentence)
        model = reading.model(weights)
    except PrologError as error:
        raise DataError(f"{name}: {error}") from None
    # `learn` writes its rules between its header and its numbers.
    number_lines = [line for (kind, _), line in reading.first_lines.items() if kind != "setting"]
    first_added = min(number_lines, default=np.inf) if text.startswith(HEADER) else 0
    stems = wordlike_stems(model, first_added) if model.version == 1 else reading.stems
    model = _also_for_unlinked_pages(with_typed_terms_stemmed(model, stems), first_added)
    idle = idle_facts(model, reading.lines), idle_weights(model), idle_clauses(model)
    warn_of(name, chain(reading.idle, *idle))
    return model


def _also_for_unlinked_pages(model: Model, first_added: float) -> Model:
    """A person's rule about the page itself holds whether or not any page links to it.

    The person's rules start at the line `first_added`. It is 0 if `learn` did not write the file.
    """
    weights, place = model.weights, model.weights["place"]
    added = to_numpy(pc.equal(place, "page")) & (to_numpy(weights["line"]) >= first_added)
    if not (first_added and added.any() and pc.any(pc.equal(place, UNLINKED)).as_py()):
        return model
    twins = weights.filter(added).set_column(1, "place", pa.repeat(UNLINKED, int(added.sum())))
    return replace(model, weights=join_weights([weights, twins]))


def _split_off_bulk(text: str) -> tuple[pa.Table, list[str], list[tuple[int, str]]]:
    """Weights and fingerprints in their usual form, and the other lines with their numbers."""
    lines = pc.ascii_trim_whitespace(pc.split_pattern(strings([text]), "\n").flatten())
    is_weight = to_numpy(pc.match_substring_regex(lines, _SIMPLE_WEIGHT))
    lengths = to_numpy(pc.binary_length(lines))
    is_seen = to_numpy(pc.match_substring_regex(lines, rf"^trained_on\('{LINE}'\)\.$"))
    seen = pc.utf8_slice_codeunits(lines.filter(is_seen), len("trained_on('"), -3).to_pylist()
    other = np.flatnonzero(
        ~is_weight & ~is_seen & (lengths > 0) & ~to_numpy(pc.starts_with(lines, "%"))
    )
    if len(over := other[np.cumsum(lengths[other]) > LARGEST_FREE_TEXT_BYTES]):
        limit = f"{LARGEST_FREE_TEXT_BYTES >> 20} MB"
        raise PrologError(over[0] + 1, f"the file's clauses are over the limit of {limit}")
    facts = lines.filter(is_weight)
    if pc.any(pc.match_substring(facts, "%")).as_py():
        facts = pc.replace_substring_regex(facts, rf"({_WEIGHT}).*", r"\1", max_replacements=1)
    inner = pc.utf8_slice_codeunits(facts, len("weight("), -2)
    cells = pc.split_pattern(inner, ", ")
    columns = [pc.ascii_trim(pc.list_element(cells, n), "'") for n in range(5)]
    columns[4] = columns[4].cast(pa.float64())
    weights = pa.table([*columns, np.flatnonzero(is_weight).astype(np.int32) + 1], schema=WEIGHTS)
    return weights, seen, list(zip((other + 1).tolist(), lines.take(other).to_pylist()))


@dataclass
class _Reading:
    seen: list[str]
    version: float | None = None
    settings: dict[str, Setting] = field(default_factory=dict)
    targets: dict[str, None] = field(default_factory=dict)
    clauses: list[Clause] = field(default_factory=list)
    patterns: list[Clause] = field(default_factory=list)
    numbers: dict[tuple[str, str], float] = field(default_factory=dict)
    weights: list[dict[str, object]] = field(default_factory=list)
    stems: list[str] = field(default_factory=list)
    profiles: dict[str, Profile] = field(default_factory=dict)
    cuts: dict[float, float] = field(default_factory=dict)
    # Of each setting, as ("setting", key), and of each number: its last line, and its first.
    lines: dict[tuple[str, str], int] = field(default_factory=dict)
    first_lines: dict[tuple[str, str], int] = field(default_factory=dict)
    idle: list[Idle] = field(default_factory=list)

    def _note(self, fact: tuple[str, str], line: int) -> None:
        if fact in self.lines:
            self.idle.append((self.lines[fact], f"line {line} sets it again"))
        self.lines[fact] = line
        self.first_lines.setdefault(fact, line)

    def add(self, sentence: Sentence) -> None:
        line = sentence.line
        match sentence.head, sentence.body:
            case ":-", (Compound("encoding", ("utf8",)),):
                pass
            case Compound("format_version", (float(version),)), ():
                if version > RULES_VERSION:
                    raise PrologError(
                        line,
                        f"format version {version:g} is newer than this program's"
                        f" {RULES_VERSION}; upgrade hypertools",
                    )
                self.version = version
            case _ if self.version is None:
                raise PrologError(line, "not a rules file, which starts with format_version(1).")
            case Compound("class" | "relation" | "pattern" as kind), _:
                (self.patterns if kind == "pattern" else self.clauses).append(read_clause(sentence))
                if len(self.clauses) + len(self.patterns) > MOST_CLAUSES:
                    raise PrologError(line, f"more clauses than the limit of {MOST_CLAUSES:,}")
            case Compound(name, arguments), ():
                self._add_fact(line, name, arguments)
            case _:
                raise PrologError(line, "only class, relation and pattern clauses have a body")

    def _add_fact(self, line: int, name: str, arguments: tuple[object, ...]) -> None:
        match name, arguments:
            case "setting", (str(key), str() | float() as value):
                _check_setting(line, key, value)
                self.settings[key] = value
                self._note((name, key), line)
                if key not in _SETTINGS:
                    self.idle.append((line, f"there is no setting {key[:40]!r}"))
            case "stems", (list(stems),) if all(isinstance(stem, str) for stem in stems):
                self.stems += stems
            case "score_for_precision", (float(precision), float(score)):
                self.cuts[precision] = score
            case "profile", (
                str(aspect),
                float(usual),
                float(of_sites),
                float(of_pages),
                list(means),
            ) if (
                aspect in ASPECTS
                and of_sites > 0
                and means
                and all(re.fullmatch(MEAN_PATTERN, str(m)) for m in means)
            ):
                self.profiles[aspect] = Profile(usual, of_sites, of_pages, tuple(means))
            case "trained_on", (str(fingerprints),) if re.fullmatch(LINE, fingerprints):
                self.seen.append(fingerprints)
            case "target", (str(target),):
                self.targets[target] = None
                if len(self.targets) > MOST_CLASSES:
                    raise PrologError(line, f"more targets than the limit of {MOST_CLASSES:,}")
            case "weight", (str(), str(), str(), str(), float()):
                self.weights.append(dict(zip(WEIGHTS.names, (*arguments, line))))
            case _, (str(owner), float(value)) if name in NUMBER_LEGENDS:
                if abs(value) > LARGEST_NUMBER or (name == "share" and not 0 < value <= 1):
                    raise PrologError(line, f"{value:g} is out of range for {name}")
                self.numbers[name, owner] = value
                self._note((name, owner), line)
            case _:
                raise PrologError(
                    line,
                    f"{name[:40]!r} with these {len(arguments)} arguments is not a known fact;"
                    " put quotes around a name that starts with a capital or a digit",
                )

    def model(self, weights: pa.Table) -> Model:
        if self.version is None:
            raise PrologError(1, "not a rules file, which starts with format_version(1).")
        if "method" not in self.settings:
            raise PrologError(1, "the file lacks setting(method, ...).")
        if self.weights:
            weights = pa.concat_tables([weights, pa.Table.from_pylist(self.weights, WEIGHTS)])
            weights = weights.take(pc.sort_indices(weights["line"]))
        targets = list({**self.targets, **{clause.target: None for clause in self.clauses}})
        if not targets and not self.patterns:
            raise PrologError(1, "the file has no target and no clause")
        model = Model(
            self.settings,
            targets,
            self.clauses,
            self.patterns,
            self.numbers,
            weights.combine_chunks(),
            SeenPages.of_lines(self.seen),
            self.profiles,
            self.cuts,
            int(self.version),
        )
        _check_clauses(model)
        _check_weights(model)
        return model


def _check_setting(line: int, key: str, value: Setting) -> None:
    if key not in _SETTINGS and (near := get_close_matches(key, _SETTINGS, 1)):
        raise PrologError(line, f"there is no setting {key[:40]!r}; did you mean {near[0]}?")
    if key in _CHOICES and value not in _CHOICES[key]:
        choices = ", ".join(str(choice).removesuffix(".0") for choice in _CHOICES[key])
        raise PrologError(line, f"the setting {key} must be one of {choices}")
    if key in _RANGES:
        low, high = _RANGES[key]
        if not (isinstance(value, float) and low <= value <= high):
            raise PrologError(line, f"the setting {key} must be a number from {low} to {high:,.0f}")


def _check_clauses(model: Model) -> None:
    allowed = RELATION_METHODS if model.is_relational else CLASS_METHODS
    if model.method not in allowed:
        raise PrologError(1, f"the method {model.method} does not go with setting(learns, ...)")
    invented = set(model.weights["owner"].unique().to_pylist())
    for clause in model.clauses:
        if model.form is not Form.CLAUSES:
            raise PrologError(clause.line, f"a {model.method} model has weights, not clauses")
        if model.is_relational != (len(clause.head) == 2):
            raise PrologError(
                clause.line,
                "setting(learns, relations) goes with relation clauses, and only with them",
            )
    for clause in (*model.clauses, *model.patterns):
        used = {
            p for literal in clause.body if isinstance(literal, Bayes) for p in literal.predicates
        }
        if missing := sorted(used - invented):
            raise PrologError(clause.line, f"the predicate {missing[0]!r} has no weights")


def _check_weights(model: Model) -> None:
    weights = model.weights
    for column, known in weight_columns(model).items():
        if len(bad := np.flatnonzero(find_strings(strings(known), weights[column]) < 0)):
            found = weights[column][bad[0]].as_py()
            raise PrologError(
                weights["line"][bad[0]].as_py(), f"{found[:40]!r} is not one of {', '.join(known)}"
            )
    if len(bad := np.flatnonzero(np.abs(to_numpy(weights["weight"])) > LARGEST_NUMBER)):
        raise PrologError(weights["line"][bad[0]].as_py(), "the weight is out of range")
