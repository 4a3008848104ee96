"""What every learner of classes is given."""

from dataclasses import dataclass

from hypertools.learn.options import LearnOptions
from hypertools.store.labels import Labelled
from hypertools.store.web import Web


@dataclass(frozen=True)
class Training:
    """The training sites and nothing else. `targets` are the classes to learn, by number."""

    web: Web
    labels: Labelled
    targets: list[int]
    views: list[str]
    options: LearnOptions

    @property
    def names(self) -> list[str]:
        return [self.labels.classes[target] for target in self.targets]

    @property
    def word_views(self) -> list[str]:
        return [view for view in self.views if view != "links"]
