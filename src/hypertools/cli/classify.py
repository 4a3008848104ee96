import logging
import shlex
from typing import Any

import click

from hypertools.cli import shared

_READING = ("keep", "language", "site_by", "base_url", "url_column", "html_column")


@click.command("classify", short_help="From a crawl to a table of pages with their classes.")
@shared.sources
@shared.output(shared.TABLE)
@shared.model("In place of the starter model")
@shared.labels()
@shared.precision
@click.option(
    "--text", is_flag=True, help="Add each page's main text. Standard output is then JSON Lines."
)
@click.option(
    "--report", metavar="FILE.html", type=shared.PATH, help="Also write a report to work in."
)
@shared.preparation
@shared.workers
def command(**values: Any) -> None:
    """Write a row for each page: its title, its class, whether a person should look, and why.

    SOURCE is whatever `ingest` takes, or a corpus or an index. With --labels and no --model, the
    starter model is corrected if it has all their classes; otherwise a model is learned from them.

    \b
        hypertools classify crawl.warc.gz -o pages.xlsx
    """
    from hypertools.classify.classify import classify_to_file

    log, found = logging.getLogger(__name__), classify_to_file(**values)
    for line in found.lines():
        log.info("%s", line)
    if found.to_review > found.reviews["no text"] and "-" not in values["sources"]:
        label, answers = _label_command(found.model)
        log.info("to settle them: %s", label)
        if answers not in (values["labels"] or ()):
            log.info("then run this again with --labels %s", answers)


def _label_command(model: str) -> tuple[str, str]:
    """The command that asks about the same pages, and the file that it would write."""
    given = click.get_current_context().params
    labels = [*(given["labels"] or ())]
    answers = (
        labels.pop() if labels and labels[-1].lower().endswith((".csv", ".tsv")) else "answers.csv"
    )
    options = [
        *((name, given[name]) for name in _READING if given[name]),
        *(("site", name) for name in given["only"]),
        *(("exclude_site", name) for name in given["exclude"]),
        *([("model", model)] if model else []),
        *(("labels", path) for path in labels),
    ]
    words = (word for name, value in options for word in (f"--{name.replace('_', '-')}", value))
    return shlex.join(["hypertools", "label", *given["sources"], *words, "-o", answers]), answers
