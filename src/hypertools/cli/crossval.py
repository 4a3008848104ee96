from functools import partial
from typing import Any

import click

from hypertools.cli import shared


@click.command("crossval", short_help="Score each labelled site with rules from the others.")
@click.argument("index", metavar="INDEX...", nargs=-1, required=True, type=shared.PATH)
@shared.labels(required=True)
@shared.relations
@shared.classes_file
@shared.output(shared.TABLE)
@click.option(
    "--leave-out",
    metavar="N",
    type=click.IntRange(1),
    help="Leave out every set of N sites.",
)
@click.option(
    "--folds",
    metavar="K",
    type=click.IntRange(2),
    help="Deal the sites into K folds. Default: a fold for each site, or 10 folds of more than 50"
    " sites, or 10 folds of the pages of a single site.",
)
@click.option(
    "--models", metavar="DIR", type=shared.PATH, help="Keep each fold's rules file in this folder."
)
@shared.precision
@shared.learning
@shared.sites
@shared.jobs
def command(output: str, classes_file: str | None, **values: Any) -> None:
    """Leave each labelled site out in turn, learn from the others, and score it. This shows how the
    rules will do on sites that they have never seen.

    \b
        hypertools crossval index --labels labels.csv | hypertools evaluate - --labels labels.csv
    """
    from hypertools.crossval.crossval import crossval
    from hypertools.tables.writer import check_table_path, write_table

    check_table_path(output)
    check_rows = partial(check_table_path, output)
    write_table(crossval(classes=classes_file, check_rows=check_rows, **values), output)
