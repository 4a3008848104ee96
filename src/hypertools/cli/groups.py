from typing import Any

import click

from hypertools.cli import shared


@click.command("groups", short_help="Show what each site is made of.")
@shared.sources
@click.option("--scores", type=shared.PATH, help="A table of scores, to give each group's class.")
@shared.output(shared.TABLE)
@shared.preparation
@shared.jobs
def command(output: str, **values: Any) -> None:
    """List the groups of pages that are made alike, with their size, URL pattern and a few titles.
    With its class filled in, a row labels the whole group. SOURCE is a crawl, a corpus or an index.

    \b
        hypertools groups crawl.warc.gz -o groups.xlsx
    """
    from hypertools.groups.groups import groups
    from hypertools.tables.labels import refuse_to_replace_labels
    from hypertools.tables.writer import check_table_path, write_table

    check_table_path(output)
    refuse_to_replace_labels(output, unless_it_has="agreement" if values["scores"] else "")
    write_table(groups(**values), output)
