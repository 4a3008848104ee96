import logging
from typing import Any

import click

from hypertools.cli import shared


@click.command("ingest", short_help="Read saved crawls into a corpus.")
@shared.sources
@shared.output("The corpus folder to write.", required=True)
@shared.reading
@shared.workers
def command(sources: tuple[str, ...], output: str, options: Any, workers: Any) -> None:
    """Read saved crawls into a corpus of pages and links.

    A SOURCE is a WARC, ARC or WACZ file; a wget or HTTrack mirror or a folder of pages, or a tar or
    zip archive of one; a JSON, JSON Lines or Parquet file, or a folder of them; or - for standard
    input. Whatever does not become a page is listed in the corpus's skipped/ table.

    \b
        hypertools ingest crawl.warc.gz mirror/ -o corpus
    """
    from hypertools.crawl.ingest import ingest

    logging.getLogger(__name__).info("%s", ingest(sources, output, options, workers))
