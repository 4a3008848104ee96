from typing import Any

import click

from hypertools import choices
from hypertools.cli import shared
from hypertools.errors import UsageError

_OPTIONS_OF = {
    "foil": {"labels", "class", "test-site", "without", "site"},
    "prolog": {"labels", "site"},
    "ntriples": {"namespace"},
}


@click.command("export", short_help="Write pages or results for FOIL, Prolog or a graph tool.")
@click.argument("inputs", metavar="INDEX | SCORES...", nargs=-1, required=True, type=shared.PATH)
@click.option(
    "--format",
    "kind",
    type=shared.choice(tuple(_OPTIONS_OF)),
    required=True,
    help="foil and prolog take an INDEX, and ntriples takes SCORES.",
)
@shared.output("The file to write.")
@click.option(
    "--labels",
    type=shared.PATH,
    help="foil: the labels. prolog: labels or scores, for is_a to test.",
)
@click.option("--class", "target", metavar="NAME", help="foil: the class to be learned.")
@click.option(
    "--test-site",
    "test_sites",
    metavar="NAME",
    multiple=True,
    help="foil: make this site's pages test cases. Repeatable.",
)
@shared.without
@click.option(
    "--namespace",
    metavar="IRI",
    help=f"ntriples: how class and relation names start. Default: {choices.DEFAULT_NAMESPACE}",
)
@shared.sites
def command(
    inputs: tuple[str, ...],
    kind: str,
    output: str,
    labels: str | None,
    namespace: str | None,
    sites: Any,
    **task: Any,
) -> None:
    """Write an index as input for Quinlan's FOIL or as Prolog facts, or predictions as N-Triples.

    \b
        hypertools export index --format prolog -o facts.pl
    """
    from hypertools.export.foil import export_foil
    from hypertools.export.ntriples import export_ntriples
    from hypertools.export.prolog import export_prolog

    given = {
        "labels": labels,
        "class": task["target"],
        "test-site": task["test_sites"],
        "without": task["without"],
    }
    given |= {"namespace": namespace, "site": sites.only or sites.exclude}
    if unused := [name for name, value in given.items() if value and name not in _OPTIONS_OF[kind]]:
        raise UsageError(f"--{unused[0]} has no effect with --format {kind}")
    if kind == "ntriples":
        export_ntriples(inputs, output, namespace=namespace or choices.DEFAULT_NAMESPACE)
    elif len(inputs) > 1:
        raise UsageError(f"--format {kind} takes one INDEX")
    elif kind == "prolog":
        export_prolog(inputs[0], output, labels=labels, sites=sites)
    elif labels and task["target"]:
        export_foil(inputs[0], output, labels=labels, sites=sites, **task)
    else:
        raise UsageError("--format foil needs --labels and --class")
