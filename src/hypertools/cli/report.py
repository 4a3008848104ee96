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
    help="A rules file, or the folder of `crossval --models`: adds each page's reason, and rules.",
)
@click.option(
    "--index", type=shared.PATH, help="The index that was scored: adds titles, groups and hubs."
)
@shared.classes
@shared.min_positives
@click.option(
    "--title", default=choices.DEFAULT_TITLE, show_default=True, help="The report's heading."
)
@shared.jobs
def command(**values: Any) -> None:
    """Write one HTML file that works offline: what each site is made of, and its pages to search
    and correct. Labels add measures and mistakes. Further SCORES are compared with the first.

    \b
        hypertools report scores.csv --model model.rules --index index -o report.html
    """
    from hypertools.report.report import report

    report(**values)
