import logging
from typing import Any

import click

from hypertools.cli import shared
from hypertools.cli.output import aligned
from hypertools.messages import counted


@click.command("learn", short_help="Learn rules from labelled pages.")
@click.argument("index", metavar="INDEX...", nargs=-1, required=True, type=shared.PATH)
@shared.labels(required=True)
@shared.relations
@shared.output("The rules file to write.")
@shared.learning
@shared.sites
@shared.jobs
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
    log = logging.getLogger(__name__)
    log.info("%s: %s for %s", model.method, learned, ", ".join(model.targets))
    for line in _held_out(model):
        log.info("%s", line)


def _held_out(model: Any) -> list[str]:
    if (accuracy := model.numbers.get(("held_out", "accuracy"))) is None:
        return []
    pages = counted(int(model.numbers["held_out", "pages"]), "labelled page")
    held = "sites" if model.settings["held_out_on"] == "sites" else "pages of the same sites"
    rows = [
        (name, model.numbers["held_out_precision", name], model.numbers["held_out_recall", name])
        for name in model.targets
        if ("held_out_recall", name) in model.numbers
    ]
    table = aligned([("class", "precision", "recall"), *rows])
    return [f"accuracy {accuracy:.3f} on held-out {held} ({pages})", *(f"  {row}" for row in table)]
