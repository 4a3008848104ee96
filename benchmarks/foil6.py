"""Quinlan's FOIL 6.4 on the 16 exported WebKB tasks, beside one `crossval` call.

usage: FOIL6=/path/to/foil6 foil6.py OUT
"""

import os
import re
import sys
from pathlib import Path
from statistics import fmean

import common
from hypertools import api

# FOIL's own limit of 100,000 tuples would stop it from following links.
FOIL_OPTIONS = ("-m", "2000000")


def quinlans(program, corpus, out, site, name):
    """One task's cost, and its test site's positives, false positives and false negatives."""
    task, log = out / "task.d", out / "task.log"
    api.export_foil(corpus.index, task, labels=corpus.labels, target=name, test_sites=[site])
    with open(task) as given, open(log, "w") as printed:
        cost = common.measure(program, *FOIL_OPTIONS, stdin=given, stdout=printed)
    errors = log.read_text(errors="replace").partition("Test relation")[2]
    assert "Summary" in errors, f"FOIL did not finish; see {log}"
    # It lists each mistake with the case's true sign.
    return (
        cost,
        task.read_text().count(": +"),
        *(len(re.findall(rf"^\s+\({sign}\)", errors, re.M)) for sign in ("-", r"\+")),
    )


def main(out):
    if not (program := os.environ.get("FOIL6")):
        sys.exit("set FOIL6 to the path of a FOIL 6.4 binary")
    corpus, costs, f1 = common.webkb(out), [], []
    for name in corpus.classes:
        sites = api.info(corpus.index)["pages_by_site"]
        cost, *counts = zip(*(quinlans(program, corpus, out, site, name) for site in sites))
        positives, false_positives, false_negatives = map(sum, counts)
        costs += cost
        f1.append(
            2 * (positives - false_negatives) / (2 * positives - false_negatives + false_positives)
        )
    theirs = common.in_turn(*costs)
    ours = common.hypertools(
        "crossval",
        corpus.index,
        "--labels",
        corpus.labels,
        "--method=foil",
        *corpus.options,
        "-o",
        out / "foil.csv",
    )
    [measured] = api.evaluate([out / "foil.csv"], corpus.labels)
    rows = [
        ["FOIL 6.4", f"{theirs.cpu:.1f}", "1", fmean(f1)],
        [
            "`crossval --method foil`",
            f"{ours.cpu:.1f}",
            f"{theirs.cpu / ours.cpu:.0f}",
            measured.f1,
        ],
    ]
    common.print_table("The 16 WebKB tasks", ["", "CPU s", "times as fast", "F1"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
