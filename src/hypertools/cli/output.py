"""Text and JSON on standard output."""

import json
from collections.abc import Iterable, Sequence

import click

from hypertools.messages import plain_text


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2, allow_nan=False))


def print_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(plain_text(line).rstrip() for line in lines))


def aligned(rows: Sequence[Sequence[object]], names: int = 1) -> list[str]:
    """The first `names` columns are set to the left, and the rest to the right."""
    cells = [
        ["-" if v is None else f"{v:.3f}" if isinstance(v, float) else str(v) for v in row]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return [
        "  ".join(
            cell.ljust(width) if n < names else cell.rjust(width)
            for n, (cell, width) in enumerate(zip(row, widths))
        )
        for row in cells
    ]
