from collections.abc import Iterator
from typing import Any

import click

from hypertools import choices
from hypertools.cli import shared
from hypertools.cli.output import aligned, print_json, print_lines

_KEYS = {"precision": "P", "recall": "R", "f1": "F1", "ap": "AP"}
_SCREEN_ROWS = 30


@click.command("evaluate", short_help="Measure scores against labels.")
@click.argument("scores", metavar="SCORES...", nargs=-1, required=True, type=shared.PATH)
@shared.labels()
@shared.relations
@shared.classes
@shared.min_positives
@shared.unlabelled
@click.option(
    "--index",
    type=shared.PATH,
    help="The index that was scored: a label on a redirect or a copy then counts for its page.",
)
@click.option(
    "--by-site", is_flag=True, help="Print every class and site, even if they overflow a screen."
)
@click.option("--summary", is_flag=True, help="Print only one line for each system.")
@click.option(
    "--confusion",
    is_flag=True,
    help="Also print the confusion matrix, and the averages of each page's best class.",
)
@click.option(
    "--curves", "curves_file", type=shared.PATH, help="Write precision-recall curves to this table."
)
@click.option(
    "--plot", "plot_file", type=shared.PATH, help="Draw the curves in this .png or .svg file."
)
@click.option(
    "--curve",
    "kinds",
    type=shared.choice(choices.CURVES),
    multiple=True,
    default=choices.DEFAULT_CURVES,
    show_default=True,
    help="Which curves. Repeatable.",
)
@shared.as_json
def command(
    summary: bool,
    by_site: bool,
    confusion: bool,
    curves_file: str | None,
    plot_file: str | None,
    kinds: tuple[str, ...],
    as_json: bool,
    **values: Any,
) -> None:
    """Print precision (P), recall (R), F1 and average precision (AP) for each class and site, with
    several SCORES side by side.

    \b
        hypertools evaluate scores.csv refined.csv --labels labels.csv
    """
    from hypertools.evaluate.curves import curves
    from hypertools.evaluate.evaluate import evaluate
    from hypertools.evaluate.plots import plot, plot_format
    from hypertools.files.files import check_writable
    from hypertools.tables.writer import check_table_path, write_table

    if plot_file:
        plot_format(plot_file)
        check_writable(plot_file)
    if curves_file:
        check_table_path(curves_file)
    evaluations = evaluate(**values)
    if curves_file:
        write_table(curves(evaluations, kinds), curves_file)
    if plot_file:
        plot(curves(evaluations, kinds), plot_file)
    if curves_file == "-":
        return
    if as_json:
        print_json({"systems": [evaluation.measures for evaluation in evaluations]})
        return
    systems = [{**evaluation.measures, "name": evaluation.title} for evaluation in evaluations]
    lines = [] if summary else [*_side_by_side([e.measures for e in evaluations], by_site), ""]
    means = [[s["name"], s["map"], s["f1"], s["precision"], s["recall"]] for s in systems]
    lines += aligned([["system", "mAP", "F1", "P", "R"], *means])
    print_lines(
        [
            *lines,
            *(line for s in systems if confusion and "confusion" in s for line in _confusion(s)),
        ]
    )


def _side_by_side(systems: list[dict[str, Any]], by_site: bool) -> list[str]:
    rows: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for number, system in enumerate(systems):
        for name, own in system["classes"].items():
            for site, measures in [
                *own["sites"].items(),
                *([("(all)", own)] if len(own["sites"]) > 1 else []),
            ]:
                rows.setdefault((name, site), [{} for _ in systems])[number] = measures
    notes = []
    if len(rows) > _SCREEN_ROWS and not by_site:
        totals = {name: (name, "(all)" if (name, "(all)") in rows else site) for name, site in rows}
        largest = sorted(totals.values(), key=lambda key: -rows[key][0].get("positives", 0))
        rows = {key: rows[key] for key in totals.values() if key in largest[:_SCREEN_ROWS]}
        hidden = f"all {len(totals):,} classes and " if len(totals) > len(rows) else ""
        notes = [f"--by-site prints {hidden}each site"]
    body = [
        [
            *where,
            max(m.get("positives", 0) for m in row),
            *(m.get(key) for m in row for key in _KEYS),
        ]
        for where, row in rows.items()
    ]
    lines = aligned([["class", "site", "positives", *[*_KEYS.values()] * len(systems)], *body], 2)
    lines += notes
    if len(systems) == 1:
        return lines
    width = len("  0.000") * len(_KEYS)
    names = "".join(
        f" {system['name'][-width + 4 :]} ".center(width - 2, "-").rjust(width)
        for system in systems
    )
    return [names.rjust(len(lines[0])), *lines]


def _confusion(system: dict[str, Any]) -> Iterator[str]:
    matrix, best = system["confusion"], system["best_class"]
    yield from ("", f"{system['name']}: labels down, predictions across")
    yield from aligned(
        [
            ["", *next(iter(matrix.values()))],
            *([true, *row.values()] for true, row in matrix.items()),
        ]
    )
    yield "best class: " + ", ".join(
        f"{key.replace('_', ' ')} {value:.3f}" for key, value in best.items()
    )
