"""What a corpus, an index, a rules file, a scores file or a labels file holds."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import dictionary_encode, to_numpy
from hypertools.errors import DataError
from hypertools.files import files
from hypertools.files.paths import STANDARD, PathLike, absolute
from hypertools.rules.builtin import model_path
from hypertools.store.folders import Folder
from hypertools.store.manifest import MANIFEST, kind_of
from hypertools.tables.labels import LABELS
from hypertools.tables.reader import read_sheet
from hypertools.tables.relations import RELATIONS
from hypertools.tables.scores import PAIR_SCORES, SCORES, score_batches

_RULES_START = re.compile(rb"^\s*format_version\(", re.MULTILINE)


def info(path: PathLike) -> dict[str, Any]:
    """Counts, sites and settings, as plain data. The key `kind` says what the path is."""
    name = str(path)
    if (file := model_path(path)) is not path:
        return {**_rules(name), "file": str(file)}
    if files.is_folder(name):
        if (kind := kind_of(absolute(name))) is None:
            raise DataError(
                f"{name}: is neither a finished corpus nor an index (no valid {MANIFEST})"
            )
        return _folder(Folder(name, kind), kind)
    with files.reading(path, "a corpus, index, rules, scores or labels file") as stream:
        if name == STANDARD:
            import tempfile

            with tempfile.NamedTemporaryFile() as copy:
                copy.write(stream.read())
                copy.flush()
                return info(copy.name)
        is_rules = _RULES_START.search(stream.read(1 << 16))
    return _rules(name) if is_rules else _sheet(name)


def _counted(column: pa.ChunkedArray) -> Counter[str]:
    code, values = dictionary_encode(column.cast(pa.string()))
    return Counter(dict(zip(values.to_pylist(), np.bincount(code).tolist())))


def _folder(folder: Folder, kind: str) -> dict[str, Any]:
    facts = {key: value for key, value in folder.manifest.items() if isinstance(value, int)}
    settings, sites = dict(folder.manifest["settings"]), folder.read("sites")
    if kind == "index":
        settings["stop_words"] = len(settings["stop_words"])
    by_site = Counter(dict(zip(sites["site"].to_pylist(), sites["pages"].to_pylist())))
    described = {
        "kind": kind,
        **facts,
        "settings": settings,
        "pages_by_site": dict(by_site.most_common()),
    }
    if kind == "corpus":
        reasons = Counter(folder.manifest["skipped"])
        examples: dict[str, str] = {}
        for part in folder.parts_of("skipped"):
            if len(examples) < len(reasons):
                table = folder.read_part(part)
                first = table.take(
                    np.unique(dictionary_encode(table["reason"])[0], return_index=True)[1]
                )
                examples = {row["reason"]: row["origin"] for row in first.to_pylist()} | examples
        described["skipped"] = {
            r: {"records": n, "such_as": examples.get(r, "")} for r, n in reasons.most_common()
        }
    return described


def _rules(name: str) -> dict[str, Any]:
    from hypertools.rules.file.reader import load_model

    model = load_model(name)
    owners = _counted(model.weights["owner"])
    clauses = Counter(clause.target for clause in model.clauses)
    return {
        "kind": "rules",
        "clauses": len(model.clauses),
        "weights": len(model.weights),
        "patterns": len(model.patterns),
        "settings": model.settings,
        "rules_by_target": {target: clauses[target] or owners[target] for target in model.targets},
        "weights_by_view": dict(_counted(model.weights["view"]).most_common()),
        "weights_by_place": dict(_counted(model.weights["place"]).most_common()),
    }


def _sheet(name: str) -> dict[str, Any]:
    batches = read_sheet(name, SCORES, PAIR_SCORES, LABELS, RELATIONS)
    first: Any = next(batches, None)
    is_scores = first is None or "score" in first.column_names
    counts: dict[str, Counter[str]] = {}
    rows, lowest, highest = 0, np.inf, -np.inf
    table: pa.Table
    for table in score_batches(name) if is_scores else (first, *batches):
        rows += len(table)
        target = next(c for c in ("class", "relation", "label") if c in table.column_names)
        for column in (target, "site", "fold"):
            if column in table.column_names:
                counts.setdefault(f"rows_by_{column}", Counter()).update(_counted(table[column]))
        if "predicted" in table.column_names:
            counts.setdefault("predicted", Counter()).update(
                _counted(table.filter(table["predicted"])[target])
            )
        if is_scores:
            score = to_numpy(table["score"])
            lowest, highest = score.min(initial=lowest), score.max(initial=highest)
    described: dict[str, Any] = {"kind": "scores" if is_scores else f"{target}s", "rows": rows}
    if is_scores:
        described |= {"lowest_score": float(lowest), "highest_score": float(highest)}
    return described | {key: dict(counted.most_common()) for key, counted in counts.items()}
