from typing import Any

import click

from hypertools import choices
from hypertools.cli import shared
from hypertools.errors import UsageError


@click.command("suggest", short_help="Pick the pages most worth labelling.")
@click.argument("index", type=shared.PATH)
@shared.labels()
@click.option(
    "-n",
    "count",
    metavar="N",
    type=click.IntRange(1, 10_000),
    default=choices.DEFAULT_SUGGESTIONS,
    show_default=True,
    help="How many pages.",
)
@shared.output(shared.TABLE)
@click.option("--check", is_flag=True, help="List the existing labels that look wrong instead.")
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="Another seed gives other pages.",
)
@shared.without
@shared.sites
@shared.jobs
def command(output: str, check: bool, seed: int, workers: Any, **values: Any) -> None:
    """Write pages with their titles and an empty label column. Fill that in, and give the file to
    `learn`. With no labels, the pages cover the kinds of page; with some, they are those that a
    model is least sure of.

    \b
        hypertools suggest index --labels round1.csv -o round2.csv
    """
    from hypertools.suggest.suggest import doubtful_labels, suggest
    from hypertools.tables.labels import refuse_to_replace_labels
    from hypertools.tables.writer import check_table_path, write_table

    if check and not values["labels"]:
        raise UsageError("--check needs --labels")
    check_table_path(output)
    refuse_to_replace_labels(output)
    table = doubtful_labels(workers=workers, **values) if check else suggest(seed=seed, **values)
    write_table(table, output)
