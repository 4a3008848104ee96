from typing import Any

import click

from hypertools.cli import shared


@click.command("label", short_help="Answer a few questions about pages, in the terminal.")
@click.argument("index", metavar="INDEX", type=shared.PATH)
@shared.output(
    "The .csv or .tsv file that gets the answers. A later run goes on from it.", required=True
)
@shared.model("The model that the answers will correct")
@shared.labels()
@shared.without
@shared.sites
def command(labels: tuple[str, ...] | None, **values: Any) -> None:
    """Show the page whose answer would mend most others, and take its class with one key. Each
    answer is saved at once. Without --model, the classes are your own.

    \b
        hypertools label index --model model.rules -o answers.csv
    """
    from hypertools.label.label import label

    label(labels=labels or (), **values)
