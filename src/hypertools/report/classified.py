"""The report of `classify`, from what it computed for its table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import find_strings, strings
from hypertools.arrays.numeric import Ints
from hypertools.choices import DEFAULT_TITLE
from hypertools.files import files
from hypertools.files.paths import PathLike
from hypertools.report.contents import Contents
from hypertools.report.document import document
from hypertools.report.findings import FINDINGS
from hypertools.report.hubs import hub_columns
from hypertools.report.labelled import PageLabels
from hypertools.report.pages import Pages
from hypertools.report.rules import rules_section
from hypertools.rules.model import Model
from hypertools.score.score import verdicts_table
from hypertools.score.verdicts import Verdicts
from hypertools.store.index import Index
from hypertools.store.web import Web


@dataclass(frozen=True)
class ReportDraft:
    """Shards are added wherever they are computed, and wait in a scratch folder."""

    folder: str

    def add(self, sites: Ints, web: Web, verdicts: Verdicts, rows: pa.Table) -> None:
        """`rows` are the shard's in the table of `classify`."""
        decided = find_strings(strings(verdicts.classes), rows["class"])
        # Of classes that tie, the table has chosen one.
        is_chosen = decided[:, None] == np.arange(len(verdicts.classes))
        chosen = replace(verdicts, scored=replace(verdicts.scored, predicted=is_chosen))
        for name, column in hub_columns(web, verdicts.classes, decided).items():
            rows = rows.append_column(name, pa.array(column))
        files.write_scratch(f"{self.folder}/scores-{sites[0]}", verdicts_table(web, chosen)[0])
        files.write_scratch(f"{self.folder}/findings-{sites[0]}", rows.select(FINDINGS))

    def write(self, shards: Sequence[Ints], model: Model, index: Index, output: PathLike) -> None:
        scores, findings = (
            pa.concat_tables(files.read_scratch(f"{self.folder}/{kind}-{s[0]}") for s in shards)
            for kind in ("scores", "findings")
        )
        pages = Pages.of(scores, "")
        labels = PageLabels.none(pages)  # answers measure nothing
        rules = rules_section(model, index, pages, labels.is_mistake)
        contents = Contents(DEFAULT_TITLE, pages, findings, labels, rules=rules, has_index=True)
        files.write_text(output, document(contents))
