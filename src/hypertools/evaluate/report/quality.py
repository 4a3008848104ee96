"""The sections of the report that need no model: measures, curves, confusion and make-up."""

from base64 import b64encode
from collections.abc import Sequence

import numpy as np

from hypertools.evaluate.curves import curves
from hypertools.evaluate.evaluation import Evaluation
from hypertools.evaluate.multiclass import NONE
from hypertools.evaluate.plots import draw
from hypertools.evaluate.report.markup import Html, join, note, shaded, table, tag
from hypertools.evaluate.report.pages import Pages

MOST_SITES = 200
_MOST_CURVES = 24
_COLUMNS = ("positives", "precision", "recall", "f1", "ap")
_HEADINGS = ("Positives", "Precision", "Recall", "F1", "AP")


def measures(evaluations: Sequence[Evaluation]) -> Html:
    summary = [
        [e.name, *(e.measures[key] for key in ("map", "f1", "precision", "recall"))]
        for e in evaluations
    ]
    parts = [
        table(("System", "mAP", "F1", "Precision", "Recall"), summary),
        note(
            "AP, average precision, measures the ranking within one site and class; mAP is its"
            " mean. F1, precision and recall measure the decisions, averaged over the classes."
        ),
    ]
    for evaluation in evaluations:
        classes = evaluation.measures["classes"]
        by_class = [[name, *(own[key] for key in _COLUMNS)] for name, own in classes.items()]
        by_site = [
            [name, site, *(cell[key] for key in _COLUMNS)]
            for name, own in classes.items()
            for site, cell in list(own["sites"].items())[:MOST_SITES]
        ]
        detail = table(("Class", "Site", *_HEADINGS), by_site)
        first = f" (the first {MOST_SITES})" * (len(evaluation.judged.groups) > MOST_SITES)
        parts += [tag("h3", evaluation.name), table(("Class", *_HEADINGS), by_class)]
        parts.append(tag("details", tag("summary", f"By class and site{first}"), detail))
    return join(parts)


def precision_and_recall(evaluations: Sequence[Evaluation]) -> Html:
    """A picture for each class, so that they wrap on a narrow screen."""
    points = curves(evaluations, ["micro"])
    pictures = []
    for name in points["class"].unique().to_pylist()[:_MOST_CURVES]:
        picture = draw(points.filter(np.array(points["class"]) == name), "svg")
        source = f"data:image/svg+xml;base64,{b64encode(picture).decode()}"
        pictures.append(tag("img", src=source, alt=f"Precision against recall for {name}"))
    return tag("div", *pictures, class_="pictures")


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
            note(f"Rows are labels, and columns are the predictions of {evaluation.name}."),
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
    some = f", for the {MOST_SITES} largest of {len(counts):,} sites" * (len(counts) > MOST_SITES)
    return join(
        [note(f"Pages by predicted class{some}."), table(("Site", "Pages", *names[:shown]), rows)]
    )
