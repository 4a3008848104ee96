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
    help=f"How many pages in all. Default, without --per-site: {choices.DEFAULT_SUGGESTIONS}.",
)
@click.option(
    "--per-site", metavar="N", type=click.IntRange(1, 10_000), help="Up to N pages of each site."
)
@shared.model("The model that the answers will correct")
@shared.output(shared.TABLE)
@click.option("--check", is_flag=True, help="List the existing labels that look wrong instead.")
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="On large sites, another seed gives other pages.",
)
@shared.without
@shared.sites
@shared.jobs
def command(output: str, check: bool, count: int | None, **values: Any) -> None:
    """Write the pages whose labels would mend most others, with an empty label column. Fill that
    in, and give the file to `score --labels` or to `learn`.

    \b
        hypertools suggest index --model model.rules --per-site 5 -o answers.csv
    """
    from hypertools.suggest.doubtful_labels import doubtful_labels
    from hypertools.suggest.suggest import suggest
    from hypertools.tables.labels import refuse_to_replace_labels
    from hypertools.tables.writer import check_table_path, write_table

    if check and not values["labels"]:
        raise UsageError("--check needs --labels")
    if check and (values.pop("model") or values.pop("per_site")):
        raise UsageError("--check learns its own models, and takes neither --model nor --per-site")
    check_table_path(output)
    refuse_to_replace_labels(output)
    if check:
        del values["seed"]
        write_table(doubtful_labels(count=count or choices.DEFAULT_SUGGESTIONS, **values), output)
    else:
        write_table(suggest(count=count, **values), output)
