"""What the columns of `weight(...)` may hold, for each method."""

from collections.abc import Sequence

from hypertools.rules.clauses import PAGE_READINGS
from hypertools.rules.features import MEASURED_VIEWS, WORD_VIEWS
from hypertools.rules.model import Model
from hypertools.rules.places import IN_WORDS, REPRESENTATIONS
from hypertools.rules.vectors import LABEL_VIEW

_BAG_VIEWS = tuple(view for view in PAGE_READINGS if view != "trait")
_BAG_PLACES = tuple(dict.fromkeys(name for names in REPRESENTATIONS.values() for name in names))


def weight_columns(model: Model) -> dict[str, Sequence[str]]:
    if model.method == "weighted":
        return {
            "owner": model.targets,
            "place": [*IN_WORDS],
            "view": [*WORD_VIEWS, *MEASURED_VIEWS],
        }
    if model.method == "bayes":
        return {"owner": model.targets, "place": _BAG_PLACES, "view": _BAG_VIEWS}
    if model.method == "knn":
        return {"place": _BAG_PLACES, "view": (*_BAG_VIEWS, LABEL_VIEW)}
    return {"place": ["page"], "view": _BAG_VIEWS}
