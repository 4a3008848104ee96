"""All that a report shows, and the part of it that its script reads."""

import gzip
import json
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import Floats
from hypertools.evaluate.evaluate import Evaluation
from hypertools.evaluate.multiclass import NONE
from hypertools.explain.why import LABELLED
from hypertools.messages import UNSAFE
from hypertools.report.labelled import PageLabels
from hypertools.report.measures import confusion_cells
from hypertools.report.pages import Pages
from hypertools.report.rivals import Rival
from hypertools.tables.scores import are_probabilities
from hypertools.tables.writer import FORMULA


@dataclass(frozen=True)
class Contents:
    title: str
    pages: Pages
    findings: pa.Table
    labels: PageLabels
    evaluations: Sequence[Evaluation] = ()
    rivals: Sequence[Rival] = ()
    rules: dict[str, Any] | None = None  # if there is a model
    has_index: bool = False

    def packed(self) -> str:
        """JSON, gzipped and in base64: a fraction of the size, and no text can end its element."""
        text = json.dumps(self._data(), separators=(",", ":"), ensure_ascii=False)
        return b64encode(gzip.compress(text.encode(errors="replace"), 6, mtime=0)).decode()

    def _data(self) -> dict[str, Any]:
        pages, findings, best = self.pages, self.findings, self.pages.best_score
        cells = ((e.name, *confusion_cells(e, pages)) for e in self.evaluations)
        return {
            "none": NONE,
            "formula": FORMULA,
            "answered": LABELLED,
            "probabilities": are_probabilities(best),
            "urls": _plain(pages.urls),
            "titles": _plain(findings["title"]),
            "site": {"names": _plain(strings(pages.sites)), "codes": pages.site.tolist()},
            "class": {
                "names": [*pages.classes, NONE],
                "codes": (pages.decided % (len(pages.classes) + 1)).tolist(),
            },
            "score": best.tolist(),
            "scores": [*map(_as_json, pages.score.T)],
            **{name: _coded(findings[name]) for name in ("review", "why", "group")},
            "labels": {"names": self.labels.sets, "codes": self.labels.code.tolist()},
            "mistake": self.labels.is_mistake.astype(int).tolist(),
            "rivals": [
                {"name": rival.name, "names": rival.classes, "codes": rival.decided.tolist()}
                for rival in self.rivals
            ],
            "confusions": [
                {"name": name, "names": names, "rows": row.tolist(), "columns": column.tolist()}
                for name, names, row, column in cells
            ],
        }


def _plain(texts: pa.Array) -> list[str]:
    plain: list[str] = to_numpy(pc.replace_substring_regex(texts, UNSAFE, " ")).tolist()
    return plain


def _coded(column: pa.ChunkedArray) -> dict[str, Any]:
    codes, names = dictionary_encode(column)
    return {"names": _plain(names), "codes": codes.tolist()}


def _as_json(score: Floats) -> str:
    """One class's scores, which the script parses only if a reader asks for them."""
    return json.dumps(np.ma.masked_invalid(score.round(4)).tolist(), separators=(",", ":"))
