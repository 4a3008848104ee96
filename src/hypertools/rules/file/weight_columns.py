"""What the columns of `weight(...)` may hold, for each form of model."""

from collections.abc import Sequence

from hypertools.features.fields import FIELDS, MARKUP_CLAUSE_FIELDS, PAGE_WORD_FIELDS
from hypertools.features.places import PLACES, REPRESENTATIONS
from hypertools.features.smart_weights import LABEL_FIELD
from hypertools.features.views import VIEWS
from hypertools.methods import Form
from hypertools.rules.model import Model

_BAG_PLACES = tuple(dict.fromkeys(name for names in REPRESENTATIONS.values() for name in names))


def weight_columns(model: Model) -> dict[str, Sequence[str]]:
    match model.form:
        case Form.WEIGHTS:
            return {"owner": model.targets, "place": [*PLACES], "view": [*VIEWS]}
        case Form.LOG_ODDS:
            return {"owner": model.targets, "place": _BAG_PLACES, "view": PAGE_WORD_FIELDS}
        case Form.EXAMPLES:
            return {"place": _BAG_PLACES, "view": (*PAGE_WORD_FIELDS, LABEL_FIELD)}
        case Form.CLAUSES:
            return {"place": ["page"], "view": (*PAGE_WORD_FIELDS, *MARKUP_CLAUSE_FIELDS)}


def has_stems(model: Model, view: str) -> bool:
    """Whether the terms in a weight's view, or field, are stems."""
    if model.form is Form.WEIGHTS:
        return VIEWS[view].source.has_stems
    return view != LABEL_FIELD and FIELDS[view].has_stems
