from typing import Any

import click

from hypertools import choices
from hypertools.cli import shared
from hypertools.hubs.options import HubOptions


@click.command("hubs", short_help="Refine scores with each site's own lists of links.")
@click.argument("scores", type=shared.PATH)
@click.argument("index", type=shared.PATH)
@shared.output(shared.TABLE)
@click.option(
    "--algorithm",
    type=shared.choice(choices.HUB_ALGORITHMS),
    default=HubOptions.algorithm,
    show_default=True,
    help="1, 2 and 3 are the thesis's versions of First-Order Hubs.",
)
@click.option(
    "--scale",
    type=float,
    help="How much the links count. Default: 0.45 for auto, and 0.1 for 2 and 3.",
)
@click.option(
    "--model", type=shared.PATH, help="For algorithm 3: the rules file that holds the patterns."
)
@click.option(
    "--patterns",
    type=shared.choice(choices.HUB_PATTERNS),
    default=HubOptions.patterns,
    show_default=True,
    help="For algorithm 3: which of a class's patterns to use.",
)
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(1),
    help="Print the N best hubs of each site and class. Scores are then written only with -o.",
)
@shared.best
@shared.titles
@shared.sites
@shared.workers
def command(
    scores: str,
    index: str,
    output: str,
    top: int | None,
    best: bool,
    titles: bool,
    sites: Any,
    workers: Any,
    **values: Any,
) -> None:
    """Refine any classifier's scores: a page that lists pages of one kind vouches for its other
    targets. SCORES needs the columns url, class and score.

    \b
        hypertools score model.rules index | hypertools hubs - index -o scores.csv
    """
    from hypertools.hubs.hubs import hubs_to_file, top_hubs
    from hypertools.tables.scores import SCORES, read_scores
    from hypertools.tables.writer import write_table

    options = HubOptions(**values)
    # For both results the scores are read once: they may come from a pipe.
    source = read_scores(scores, SCORES) if top and output != "-" else scores
    if output != "-" or not top:
        hubs_to_file(
            source, index, output, options, best=best, titles=titles, sites=sites, workers=workers
        )
    if top:
        write_table(top_hubs(source, index, top, options, sites=sites, workers=workers), "-")
