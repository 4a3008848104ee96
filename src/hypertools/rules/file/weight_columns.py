"""What the columns of `weight(...)` may hold, for each form of model."""

from collections.abc import Sequence

from hypertools.features.fields import PAGE_WORD_FIELDS
from hypertools.features.places import PLACE_WORDS, REPRESENTATIONS
from hypertools.features.smart_weights import LABEL_FIELD
from hypertools.features.views import VIEWS
from hypertools.methods import Form
from hypertools.rules.model import Model

_BAG_PLACES = tuple(dict.fromkeys(name for names in REPRESENTATIONS.values() for name in names))


def weight_columns(model: Model) -> dict[str, Sequence[str]]:
    match model.form:
        case Form.WEIGHTS:
            return {"owner": model.targets, "place": [*PLACE_WORDS], "view": [*VIEWS]}
        case Form.LOG_ODDS:
            return {"owner": model.targets, "place": _BAG_PLACES, "view": PAGE_WORD_FIELDS}
        case Form.EXAMPLES:
            return {"place": _BAG_PLACES, "view": (*PAGE_WORD_FIELDS, LABEL_FIELD)}
        case Form.CLAUSES:
            return {"place": ["page"], "view": PAGE_WORD_FIELDS}


def has_stems(model: Model, view: str) -> bool:
    """Whether the terms in a weight's view, or field, are stems."""
    return VIEWS[view].source.has_stems if model.form is Form.WEIGHTS else view != LABEL_FIELD
