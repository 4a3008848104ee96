from typing import Any

import click

from hypertools import choices
from hypertools.cli import shared


@click.command("report", short_help="Write results as one HTML file.")
@click.argument("scores", metavar="SCORES...", nargs=-1, required=True, type=shared.PATH)
@shared.output("The HTML file to write.", required=True)
@shared.labels()
@click.option(
    "--model",
    type=shared.PATH,
    help="A rules file, or the folder of `crossval --models`: adds rules and explanations.",
)
@click.option("--index", type=shared.PATH, help="The index that was scored: adds titles and hubs.")
@shared.classes
@shared.min_positives
@click.option(
    "--title", default=choices.DEFAULT_TITLE, show_default=True, help="The report's heading."
)
def command(**values: Any) -> None:
    """Write one HTML file that works offline: what each site is made of and a table of pages and,
    with labels, the measures, curves and mistakes. Single pages are those of the first SCORES.

    \b
        hypertools report scores.csv --model model.rules --index index -o report.html
    """
    from hypertools.report.report import report

    report(**values)
