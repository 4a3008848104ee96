from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import click

from hypertools.cli import shared
from hypertools.cli.output import aligned, print_json, print_lines

_MOST_LINES = 20


@click.command("info", short_help="Describe a corpus, index, rules or scores file.")
@click.argument("path", type=shared.PATH)
@shared.as_json
def command(path: str, as_json: bool) -> None:
    """Describe a corpus, an index, or a rules, scores or labels file: counts, sites, settings, and
    what was skipped and why.

    \b
        hypertools info corpus
    """
    from hypertools.info import info

    if as_json:
        print_json(info(path))
    else:
        print_lines(_lines(info(path)))


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key.replace('_', ' ')} {_text(item)}" for key, item in value.items())
    return (
        "default"
        if value is None
        else f"{value:,}"
        if isinstance(value, int)
        else f"{value:g}"
        if isinstance(value, float)
        else str(value)
    )


def _lines(described: Mapping[str, Any]) -> Iterator[str]:
    facts = [
        [key.replace("_", " "), _text(v)]
        for key, v in described.items()
        if not isinstance(v, Mapping)
    ]
    yield from aligned(facts, 2)
    for key, group in described.items():
        if isinstance(group, Mapping) and group:
            yield from ("", key.replace("_", " "))
            yield from aligned(
                [["", name, _text(v)] for name, v in islice(group.items(), _MOST_LINES)], 3
            )
            if len(group) > _MOST_LINES:
                yield f"  and {len(group) - _MOST_LINES:,} more; --json lists all"
