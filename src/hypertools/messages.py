"""Keeping text from crawls and labels plain, wherever it is shown."""

import re
from collections.abc import Collection, Sequence

# Control codes, and the marks that make a terminal reorder the text around them.
UNSAFE = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]"


def plain_text(text: str) -> str:
    """Text for a terminal or one line of a file: control characters become spaces."""
    return re.sub(UNSAFE, " ", text)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def some_of(names: Collection[str], limit: int = 8) -> str:
    """A short list for a message."""
    shown = ", ".join(sorted(names)[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def listed(items: Sequence[str]) -> str:
    """As in a sentence: a, b and c."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
