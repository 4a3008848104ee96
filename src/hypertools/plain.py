"""Keeping text from crawls and labels plain, wherever it is shown."""

import re

# Control codes, and the marks that make a terminal reorder the text around them.
UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"


def harmless(text: str) -> str:
    """Text for a terminal or one line of a file: control characters become spaces."""
    return re.sub(UNSAFE, " ", text)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
