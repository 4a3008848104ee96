"""How well the default method classifies, beside the peers: docs/quality.md has the results.

usage: quality.py OUT [--reuse] [TABLE]... [CORPUS]...

With no names, it prints every table for all of its corpora. `--reuse` keeps the corpora, the
indexes and the SVM's results that an earlier run left in OUT. That is right only if `ingest`,
`preprocess` and the SVM's tasks are unchanged.
"""

import logging
import os
import sys
from functools import cache
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import common
from quality_tables import harder, labelling, menus, parts, reasons, structure, systems
from quality_tables.bench import Bench

CORPORA = ("blogs", "labs", "wcxb", "docs7", "webkb")
# Each table's title, what gives one corpus's column as {row: figures}, and its corpora.
TABLES = {
    "main": ("Sites never seen", systems.beside_the_peers, CORPORA),
    "small": ("Small models", systems.small_models, CORPORA),
    "methods": ("The methods of the papers", systems.other_methods, ("docs7", "webkb")),
    "evidence": ("Without each kind of evidence", parts.without_evidence, CORPORA),
    "parts": ("Without each part", parts.without_parts, CORPORA),
    "text": ("Main text: word F1", structure.main_text, ("wcxb",)),
    "groups": ("Groups", structure.purity, ("blogs", "labs", "docs7", "webkb")),
    "menus": ("Menus and banners", menus.with_menus, ("webkb",)),
    "reasons": ("Reasons", reasons.coverage, CORPORA),
    "harder": ("Harder settings: ours / SVM", harder.harder_settings, ("docs7", "webkb")),
    "suggest": ("Choosing what to label", labelling.after_60_labels, ("docs7", "webkb")),
}


def cell(figures):
    return " / ".join(f"{x:.3f}" if isinstance(x, float) else str(x) for x in figures)


def main(out, *words):
    if unknown := {*words} - {"--reuse", *TABLES, *CORPORA}:
        sys.exit(f"{min(unknown)}: choose among {', '.join([*TABLES, *CORPORA])}")
    logging.getLogger("hypertools").setLevel(logging.ERROR)

    @cache
    def bench(name):
        return Bench(getattr(common, name)(Path(out), reuse="--reuse" in words))

    wanted = {*words} & {*CORPORA} or CORPORA
    for table in [word for word in words if word in TABLES] or TABLES:
        title, column_of, corpora = TABLES[table]
        columns = {bench(c).corpus.name: column_of(bench(c)) for c in corpora if c in wanted}
        names = dict.fromkeys(name for column in columns.values() for name in column)
        rows = ([name, *(cell(c.get(name, ())) for c in columns.values())] for name in names)
        common.print_table(title, ["", *columns], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
