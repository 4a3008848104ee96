"""The rows of a scores table as a matrix, and each page's best class."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import to_numpy
from hypertools.arrays.numeric import Bools, Floats, Ints, run_starts
from hypertools.errors import DataError
from hypertools.tables.names import encode_names
from hypertools.tables.scores import decisions


@dataclass(frozen=True)
class ScoreMatrix:
    """The arrays have shape (examples, classes). A cell that has no row has the score NaN."""

    classes: list[str]
    score: Floats
    predicted: Bools
    cells: tuple[Ints, Ints]  # the example and the class of each row of the table

    @classmethod
    def of_rows(
        cls,
        table: pa.Table,
        name: str,
        example: Ints,
        examples: int,
        probabilities: bool | None = None,
    ) -> "ScoreMatrix":
        """`example` numbers the page of each row. `name` is the table's, for an error."""
        target, classes = encode_names(table["class"], name)
        refuse_repeats(example.astype(np.int64) * len(classes) + target, table["url"], name)
        score = np.full((examples, len(classes)), np.nan)
        predicted = np.zeros(score.shape, bool)
        score[example, target] = to_numpy(table["score"])
        predicted[example, target] = decisions(table, probabilities)
        return cls(classes, score, predicted, (example, target))

    @property
    def is_scored(self) -> Bools:
        return ~np.isnan(self.score)


def refuse_repeats(cells: Ints, urls: pa.ChunkedArray, name: str) -> None:
    order = np.argsort(cells, kind="stable")
    if len(repeats := order[~run_starts(cells[order])]):
        raise DataError(f"{name}: scores {urls[repeats[0]]} twice for one class; keep one row")
