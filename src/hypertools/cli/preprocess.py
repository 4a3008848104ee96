import logging
from typing import Any

import click

from hypertools import choices
from hypertools.cli import shared


@click.command("preprocess", short_help="Turn a corpus into an index of words and links.")
@click.argument("corpus", type=shared.PATH)
@shared.output("The index folder to write.", required=True)
@click.option(
    "--language",
    metavar="NAME",
    default=choices.DEFAULT_LANGUAGE,
    show_default=True,
    help="Any language that Snowball stems.",
)
@click.option(
    "--stop-words",
    type=shared.PATH,
    help="A file of stop words, in place of the short built-in list.",
)
@shared.workers
def command(**values: Any) -> None:
    """Cut a corpus into words and stems, and write the index that all later steps read.

    \b
        hypertools preprocess corpus -o index
    """
    from hypertools.text.preprocess import preprocess

    logging.getLogger(__name__).info("%s", preprocess(**values))
