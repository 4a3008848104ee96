import logging
from typing import Any

import click

from hypertools.cli import shared
from hypertools.messages import counted


@click.command("learn", short_help="Learn rules from labelled pages.")
@click.argument("index", type=shared.PATH)
@shared.labels(required=True)
@shared.relations
@shared.output("The rules file to write.")
@shared.learning
@shared.sites
def command(output: str, **values: Any) -> None:
    """Learn rules for the classes of the labelled pages or, with --relations, for pairs of pages.

    \b
        hypertools learn index --labels labels.csv -o model.rules
    """
    from hypertools.files.files import check_writable
    from hypertools.learn.learn import learn
    from hypertools.rules.file.writer import write_model

    check_writable(output)
    model = learn(**values)
    write_model(model, output)
    sizes = {
        "clause": len(model.clauses),
        "weight": len(model.weights),
        "pattern": len(model.patterns),
    }
    learned = ", ".join(counted(size, name) for name, size in sizes.items() if size) or "no rules"
    logging.getLogger(__name__).info(
        "%s: %s for %s", model.method, learned, ", ".join(model.targets)
    )
