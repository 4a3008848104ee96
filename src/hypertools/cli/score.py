from typing import Any

import click

from hypertools.cli import shared


@click.command("score", short_help="Score every page of an index with a rules file.")
@click.argument("model", metavar="MODEL.rules", type=shared.PATH)
@click.argument("index", type=shared.PATH)
@shared.output(shared.TABLE)
@shared.best
@shared.titles
@shared.labels()
@shared.precision
@shared.classes_file
@shared.sites
@shared.workers
def command(classes_file: str | None, **values: Any) -> None:
    """Score every page for every class or, with a model of relations, find the related pairs.
    With --labels, a labelled page gets its label, and the pages like it follow.

    \b
        hypertools score model.rules index --best -o classes.csv
    """
    from hypertools.score.score import score_to_file

    score_to_file(classes=classes_file, **values)
