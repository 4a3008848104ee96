"""What a table of classified pages comes to."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import to_numpy
from hypertools.messages import counted


@dataclass(frozen=True)
class Classified:
    """Pages by class and by `review`, in both of which the empty name means none."""

    classes: Counter[str] = field(default_factory=Counter)
    reviews: Counter[str] = field(default_factory=Counter)
    labelled: int = 0
    wrong: float = 0  # how many of the pages with a class probably have the wrong one
    model: str = ""  # empty if it was learned from the labels, or given in memory

    @classmethod
    def of(cls, table: pa.Table) -> "Classified":
        classes, reviews = (
            Counter(
                {row["values"]: row["counts"] for row in table[name].value_counts().to_pylist()}
            )
            for name in ("class", "review")
        )
        scores = to_numpy(table["score"].filter(pc.not_equal(table["class"], "")))
        return cls(classes, reviews, int((scores == 1).sum()), float((1 - scores).sum()))

    def __add__(self, other: "Classified") -> "Classified":
        return Classified(
            self.classes + other.classes,
            self.reviews + other.reviews,
            self.labelled + other.labelled,
            self.wrong + other.wrong,
            self.model,
        )

    @property
    def to_review(self) -> int:
        return self.reviews.total() - self.reviews[""]

    def lines(self) -> list[str]:
        named = sorted(self.classes.items(), key=lambda item: (not item[0], -item[1], item[0]))
        classes = ", ".join(f"{pages:,} {name or 'without a class'}" for name, pages in named)
        lines = [f"{counted(self.classes.total(), 'page')}: {classes}"]
        if decided := self.classes.total() - self.classes[""] - self.labelled:
            which = "classes that you did not give" if self.labelled else "classes"
            lines.append(
                f"by their scores, about {1 - self.wrong / decided:.0%} of the {which} are right"
            )
        reviews = ", ".join(
            f"{pages:,} {name}" for name, pages in self.reviews.most_common() if name
        )
        need = "needs" if self.to_review == 1 else "need"
        return [
            *lines,
            f"{self.to_review:,} {need} a look: {reviews}" if reviews else "none needs a look",
        ]
