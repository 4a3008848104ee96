"""The settings of one `hubs`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hypertools.choices import HUB_ALGORITHMS, HUB_PATTERNS
from hypertools.errors import UsageError
from hypertools.files.paths import PathLike

if TYPE_CHECKING:  # `--help` reads the defaults, and must not wait for Arrow
    from hypertools.rules.model import Model


@dataclass(frozen=True)
class HubOptions:
    """Each field is the `hubs` option of the same name."""

    algorithm: str = "auto"
    scale: float | None = None
    model: "Model | PathLike | None" = None
    patterns: str = "best"

    def check(self) -> None:
        if self.algorithm not in HUB_ALGORITHMS or self.patterns not in HUB_PATTERNS:
            raise UsageError("--algorithm is auto, 1, 2 or 3, and --patterns is best or all")
        if (self.algorithm == "3") != (self.model is not None):
            raise UsageError("--algorithm 3 and --model go together: the model holds the patterns")
        if self.patterns == "all" and self.model is None:
            raise UsageError("--patterns is for --algorithm 3")
        if self.scale is not None:
            if self.algorithm == "1":
                raise UsageError("--scale has no effect on --algorithm 1, which ignores the scores")
            if not 0 <= self.scale <= (1 if self.algorithm == "auto" else 1e6):
                raise UsageError("--scale must be 0 or more, and at most 1 for --algorithm auto")
