import logging
from typing import Any

import click

from hypertools import choices
from hypertools.cli import shared


@click.command("ingest", short_help="Read saved crawls into a corpus.")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True, type=shared.PATH)
@shared.output("The corpus folder to write.", required=True)
@click.option(
    "--site-by",
    type=shared.choice(choices.SITE_RULES),
    help="What makes a site. Default: the host, less a leading www.",
)
@click.option(
    "--base-url",
    metavar="URL",
    help="The address of a plain folder of pages, such as a static site's build.",
)
@click.option(
    "--parser",
    type=shared.choice(choices.PARSERS),
    default=choices.DEFAULT_PARSER,
    show_default=True,
    help="The HTML reader.",
)
@click.option(
    "--url-column",
    metavar="NAME",
    help="In JSON and Parquet; a.b is b inside a. Default: url, or a like name.",
)
@click.option(
    "--html-column",
    metavar="NAME",
    help="In JSON and Parquet. Default: html, or a like name.",
)
@shared.sites
@shared.workers
def command(sources: tuple[str, ...], output: str, workers: Any, **options: Any) -> None:
    """Read saved crawls into a corpus of pages and links.

    A SOURCE is a WARC, ARC or WACZ file; a wget or HTTrack mirror or a folder of pages, or a tar or
    zip archive of one; a JSON, JSON Lines or Parquet file, or a folder of them; or - for standard
    input. Whatever does not become a page is listed in the corpus's skipped/ table.

    \b
        hypertools ingest crawl.warc.gz mirror/ -o corpus
    """
    from hypertools.crawl.ingest import ingest
    from hypertools.crawl.options import IngestOptions

    logging.getLogger(__name__).info(
        "%s", ingest(sources, output, IngestOptions(**options), workers)
    )
