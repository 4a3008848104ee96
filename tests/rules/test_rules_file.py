"""Writing and reading rules files."""

import random
import re
from dataclasses import replace

import pytest

from helpers import HEADER
from hypertools import api
from hypertools.arrays.arrow import strings
from hypertools.rules.clauses import Bayes, Clause, Differ, Has, IsA, LinkTo, Page
from hypertools.rules.file.reader import parse_model
from hypertools.rules.file.writer import model_text, numbered
from hypertools.rules.model import Model, weight_rows

CHARACTERS = "ab Z_9'\"\\,.()%/*\n\t\x1b é東\u2028\u202e\U0001f600"


def random_model(chance):
    def name():
        return chance.choice(["table", "".join(chance.choices(CHARACTERS, k=chance.randint(1, 6)))])

    def term():
        return name().lower().replace(" ", "_")

    def maybe():
        return chance.random() < 0.5

    targets, predicate = list({name(): None for _ in range(3)}), name()
    clauses = []
    for target in targets:
        tests = [
            Has("B", "title", term(), maybe()),
            IsA("A", (name(), name()), maybe()),
            Differ("A", "B"),
            LinkTo("B", "_", negated=True),
        ]
        tests.append(
            Bayes(("A", "B"), (predicate, predicate), round(chance.uniform(-9, 9), 3), maybe())
        )
        body = (
            Page("A"),
            LinkTo("B", "A", "L"),
            Has("L", "anchor", term()),
            Has("B", "text", term()),
            *chance.sample(tests, 3),
        )
        clauses.append(Clause(("A",), target, round(chance.random(), 4), body, (3, 1)))
    terms = strings([term() for _ in range(20)])
    weights = weight_rows(
        predicate, "page", "text", terms, [chance.gauss(0, 10) ** 5 for _ in terms]
    )
    return Model(
        {"method": "pilfs", "stop_words": name()},
        targets,
        clauses,
        (),
        {("threshold", targets[0]): 0.5},
        weights,
    )


def test_what_is_written_is_read_back_with_its_line_numbers():
    chance = random.Random(0)
    for _ in range(150):
        model = numbered(random_model(chance))
        text = model_text(model)
        assert all(line.isprintable() for line in text.split("\n"))
        assert parse_model(text, "m") == replace(
            model, clauses=[replace(c, covers=None) for c in model.clauses], patterns=[]
        )


def test_a_person_may_lay_the_file_out_freely():
    text = """\
format_version( 1 ). setting(method,pilfs). /* a comment
weight(p, page, text, ignored, 9).
over lines */ class(X, 'it''s', 1) :-   % another
    page(X), \\+ (has(X,text,'50%')),\r
    bayes([X], [p], -1.5e0).
weight(p,page,text,kept,2). % trailing
"""
    model = parse_model(text, "m")
    assert model.clauses == [
        Clause(
            ("X",),
            "it's",
            1,
            (Page("X"), Has("X", "text", "50%", True, "50"), Bayes(("X",), ("p",), -1.5)),
            line=3,
        )
    ]
    assert model.weights.select(["term", "line"]).to_pylist() == [{"term": "kept", "line": 6}]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("class(A, x, 0.5) :- page(A)", "expected a comma or a full stop"),
        ("class(A, x, 2) :- page(A).", "between 0 and 1"),
        ("class(A, Student, 1) :- page(A).", "a head is"),
        ("class(A, x, 1) :- page(A), shell(ls).", "'shell' is not a known literal"),
        (":- initialization(halt).", "only class, relation and pattern clauses"),
        ("class(A, x, 1) :- has(A, body, w).", "not one of the fields"),
        ("class(A, x, 1) :- \\+ has(A, text, w), page(A).", "no earlier literal binds"),
        ("class(A, x, 1) :- page(A), has(B, text, w).", "joins B to A"),
        ("class(A, x, 1) :- link_to(L, A, _), has(L, text, w).", "both as a page and as a link"),
        ("class(A, x, 1) :- page(A), bayes([A], [p], 0).", "has no weights"),
        ("relation(A, B, x, 1) :- link_to(A, B).", "learns, relations"),
        ("target(x). weight(x, nowhere, text, w, 1).", "'nowhere' is not one of"),
        ("format_version(99).", "newer"),
        ("/* open", "never ends"),
    ],
)
def test_mistakes_name_their_line(line, cause):
    with pytest.raises(api.DataError, match=f"^m: line 3: .*{cause}"):
        parse_model(HEADER + line, "m")


@pytest.mark.parametrize("name", ["foil", "pairs", "weighted"])
def test_fuzzing_ends_in_a_model_that_scores_or_in_one_line(demo, name):
    lines = (demo / f"{name}.rules").read_text().splitlines(keepends=True)
    lines = [line for line in lines if name != "weighted" or not line.startswith("%")]
    tokens = re.findall(r"\w+|\W", "".join(lines if len(lines) < 60 else lines[:25] + lines[-25:]))
    extras = [
        *tokens,
        "\\+",
        "_",
        "[",
        "]",
        "'",
        "\\",
        "/*",
        "1e99",
        "-",
        "\0",
        "[]",
        "0",
        "\\x110000\\",
    ]
    chance, models = random.Random(name), 0
    for _ in range(1500):
        mutated = list(tokens)
        for _ in range(chance.randint(1, 2)):
            place = chance.randrange(len(mutated))
            mutated[place : place + chance.randrange(2)] = chance.choices(
                extras, k=chance.randrange(2)
            )
        try:
            model = parse_model("".join(mutated), "m")
        except api.DataError as error:
            assert re.fullmatch(r"m: line \d+: .+", str(error))
            continue
        if (models := models + 1) % 12 == 0:
            try:
                table = api.score(
                    model,
                    demo / "index",
                    classes=demo / "scores.csv" if model.is_relational else None,
                )
                assert all(0 <= score <= 1 for score in table["score"].to_pylist())
            except api.DataError as error:
                assert "\n" not in str(error)
    assert 100 < models < 1400
