"""The sections of the report that need no model: measures, curves, confusion and make-up."""

from collections.abc import Iterator, Sequence

import numpy as np

from hypertools.arrays.numeric import Array
from hypertools.evaluate.curves import curves, line_of
from hypertools.evaluate.evaluate import Evaluation
from hypertools.evaluate.multiclass import NONE
from hypertools.report.markup import Html, join, note, shaded, table, tag
from hypertools.report.pages import Pages

MOST_SITES = 200
_MOST_CURVES = 24
_COLUMNS = ("positives", "precision", "recall", "f1", "ap")
_HEADINGS = ("Positives", "Precision", "Recall", "F1", "AP")


def measures(evaluations: Sequence[Evaluation]) -> Html:
    summary = [
        [e.title, *(e.measures[key] for key in ("map", "f1", "precision", "recall"))]
        for e in evaluations
    ]
    parts = [
        *(tag("p", tag("b", f"{e.name}: {c}.")) for e in evaluations for c in e.caveats),
        table(("System", "mAP", "F1", "Precision", "Recall"), summary),
        note(
            "AP, average precision, measures the ranking within one site and class; mAP is its"
            " mean. F1, precision and recall measure the decisions, averaged over the classes."
        ),
    ]
    systems = []
    for evaluation in evaluations:
        classes = evaluation.measures["classes"]
        by_class = [[name, *(own[key] for key in _COLUMNS)] for name, own in classes.items()]
        by_site = [
            [name, site, *(cell[key] for key in _COLUMNS)]
            for name, own in classes.items()
            for site, cell in list(own["sites"].items())[:MOST_SITES]
        ]
        detail = table(("Class", "Site", *_HEADINGS), by_site)
        first = f" (the first {MOST_SITES})" if len(evaluation.truth.groups) > MOST_SITES else ""
        more = tag("details", tag("summary", f"By class and site{first}"), detail)
        own = [tag("h3", evaluation.title), table(("Class", *_HEADINGS), by_class), more]
        systems.append(tag("div", *own))
    return join([*parts, tag("div", *systems, class_="systems")])


def precision_and_recall(evaluations: Sequence[Evaluation]) -> Html:
    """A small chart for each class, drawn here: matplotlib takes longer to load than the report."""
    points = curves(evaluations, ["micro"])
    systems = [evaluation.title for evaluation in evaluations]
    charts = []
    for name in points["class"].unique().to_pylist()[:_MOST_CURVES]:
        lines = [
            tag(
                "polyline",
                points=_polyline(*line_of(points, "micro", name, system)),
                class_=f"system{n % 7}",
            )
            for n, system in enumerate(systems)
        ]
        chart = tag(
            "svg",
            *_axes(),
            *lines,
            viewBox="-20 -4 126 122",
            role="img",
            aria_label=f"Precision against recall for {name}",
        )
        charts.append(tag("figure", tag("figcaption", name), chart))
    keys = (
        tag(
            "li",
            tag(
                "svg",
                tag("polyline", points="0,2 12,2", class_=f"system{n % 7}"),
                viewBox="0 0 12 4",
            ),
            name,
        )
        for n, name in enumerate(systems)
    )
    return join([tag("ul", *keys, class_="legend"), tag("div", *charts, class_="charts")])


def _polyline(recall: Array, precision: Array) -> str:
    # From the axis, so that a single point shows too.
    xs, ys = np.append(0, recall), np.append(precision[:1], precision)
    return " ".join(f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in zip(xs.tolist(), ys.tolist()))


def _axes() -> Iterator[Html]:
    for at in range(0, 101, 25):
        yield tag("path", d=f"M{at},0V100M0,{at}H100")
        yield tag("text", f"{at / 100:g}", x=at, y=107)
        yield tag("text", f"{at / 100:g}", x=-7, y=102 - at)
    yield tag("text", "recall", x=50, y=115)
    yield tag("text", "precision", transform="translate(-15 50) rotate(-90)")


def confusion(evaluation: Evaluation) -> Html:
    matrix = evaluation.measures["confusion"]
    columns = [
        c
        for c in next(iter(matrix.values()))
        if c != NONE or any(row[c] for row in matrix.values())
    ]
    rows = [
        [
            true,
            *(
                shaded(row[c], row[c] / sum(row.values()), "good" if c == true else "bad")
                for c in columns
            ),
        ]
        for true, row in matrix.items()
    ]
    return join(
        [
            note(f"Rows are labels, and columns are the predictions of {evaluation.title}."),
            table(("", *columns), rows),
        ]
    )


def make_up(pages: Pages) -> Html:
    names = [*pages.classes, NONE]
    counts = np.zeros((len(pages.sites), len(names)), np.int64)
    np.add.at(counts, (pages.site, pages.decided), 1)
    largest = np.argsort(-counts.sum(1), kind="stable")[:MOST_SITES]
    shown = len(names) - (not counts[:, -1].any())
    rows = [
        [pages.sites[site], sum(row), *(shaded(count, count / sum(row)) for count in row[:shown])]
        for site, row in zip(largest.tolist(), counts[largest].tolist())
    ]
    some = (
        f", for the {MOST_SITES} largest of {len(counts):,} sites"
        if len(counts) > MOST_SITES
        else ""
    )
    return join(
        [note(f"Pages by predicted class{some}."), table(("Site", "Pages", *names[:shown]), rows)]
    )
