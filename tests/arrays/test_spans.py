"""Work on the bytes of many strings, against regular expressions."""

import random
import re

from hypertools.arrays.arrow import strings
from hypertools.arrays.spans import has_digit, identifier_words


def test_words_and_digits_of_names_agree_with_regular_expressions():
    chance = random.Random(0)
    names = ["".join(chance.choices("azAZ09_ -é@[`{", k=chance.randrange(9))) for _ in range(500)]
    runs, words = identifier_words(strings(names))
    for row, name in enumerate(names):
        apart = re.sub("([a-z])([A-Z])", r"\1 \2", name).lower()
        assert words.take(runs.row(row)).to_pylist() == re.findall("[a-z]+", apart)
    assert has_digit(strings(names)).tolist() == [bool(re.search("[0-9]", n)) for n in names]
