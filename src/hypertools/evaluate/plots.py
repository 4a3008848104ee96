"""Precision-recall curves as a picture."""

import io
import os
import warnings
from itertools import cycle
from typing import Any

import pyarrow as pa

from hypertools.errors import UsageError
from hypertools.evaluate.curves import line_of
from hypertools.files import files
from hypertools.files.paths import PathLike

# Colours that stay apart for colour-blind readers; the dashes tell them apart in print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_PANELS_IN_A_ROW = 4
_MOST_PANELS = 48
_TITLES = {"micro": "sites pooled", "macro": "mean of sites", "s-cut": "S-cut", "r-cut": "R-cut"}


def plot_format(path: PathLike) -> str:
    ending = os.path.splitext(path)[1].lower()
    if ending not in (".png", ".svg"):
        raise UsageError(f"{path}: a plot is written as .png or .svg")
    return ending[1:]


def _draw(curves: pa.Table, kind: str, title: str = "") -> bytes:
    """A panel for each kind of curve and class, with a line for each system."""
    import matplotlib
    from matplotlib.figure import Figure

    panels = list(dict.fromkeys(zip(curves["curve"].to_pylist(), curves["class"].to_pylist())))
    panels.sort(key=lambda panel: list(_TITLES).index(panel[0]))
    panels, systems = panels[:_MOST_PANELS], curves["system"].unique().to_pylist()
    per_kind = max(1, sum(panel[0] == panels[0][0] for panel in panels))
    columns = per_kind if per_kind <= _PANELS_IN_A_ROW + 1 else _PANELS_IN_A_ROW
    rows = max(1, -(-len(panels) // columns))
    # Names are the user's text, not formulas; and the same curves give the same bytes.
    style: Any = {"text.parse_math": False, "svg.hashsalt": "hypertools", "svg.fonttype": "none"}
    with matplotlib.rc_context(style), warnings.catch_warnings(action="ignore"):
        legend_columns = columns + (columns > 2)
        above, below = 0.35 + 0.35 * bool(title), 0.7 + 0.22 * -(-len(systems) // legend_columns)
        width, height = 3.4 * columns, 3 * rows - 0.8 + above + below
        figure = Figure((width, height))
        # Margins in inches. To work them out, matplotlib would draw everything twice more.
        figure.subplots_adjust(
            0.7 / width, below / height, 1 - 0.15 / width, 1 - above / height, 0.17, 0.8 / 2.2
        )
        lines = {}
        for number, (curve, name) in enumerate(panels):
            axes = figure.add_subplot(rows, columns, number + 1, xlim=(0, 1.01), ylim=(0, 1.03))
            axes.set_title(f"{name}: {_TITLES[curve]}", fontsize=10, y=1)
            axes.set(xlabel="recall", ylabel="precision" if number % columns == 0 else None)
            axes.grid(color="#e4e4e4")
            for system, colour, dash in zip(systems, cycle(_COLOURS), cycle(_DASHES)):
                recall, precision = line_of(curves, curve, name, system)
                marker = "o" if len(recall) < 12 else ""
                [lines[system]] = axes.plot(
                    recall, precision, dash, color=colour, marker=marker, markersize=3
                )
        figure.legend(
            lines.values(),
            lines,
            loc="lower center",
            ncols=legend_columns,
            frameon=False,
        )
        if title:
            figure.suptitle(title, y=1 - 0.1 / height)
        picture = io.BytesIO()
        figure.savefig(
            picture, format=kind, dpi=110, metadata={"Date": None} if kind == "svg" else None
        )
    return picture.getvalue()


def plot(curves: pa.Table, path: PathLike, title: str = "") -> None:
    """Draw the table that `curves` gives, as PNG or SVG."""
    picture = _draw(curves, plot_format(path), title)
    with files.writing(path) as stream:
        stream.write(picture)
