from typing import Any

import click

from hypertools.cli import shared


@click.command("label", short_help="Answer a few questions about pages, in the terminal.")
@shared.sources
@shared.output(
    "The .csv or .tsv file that gets the answers. A later run goes on from it.", required=True
)
@shared.model("The model that the answers will correct")
@shared.labels()
@shared.without
@shared.preparation
@shared.jobs
def command(labels: tuple[str, ...] | None, **values: Any) -> None:
    """Show the page whose answer would mend most others, and take its class with one key. Each
    answer is saved at once. Without --model, the classes are your own. SOURCE is a crawl, a corpus
    or an index.

    \b
        hypertools label crawl.warc.gz -o answers.csv
    """
    from hypertools.label.label import label

    label(labels=labels or (), **values)
