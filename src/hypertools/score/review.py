"""Which pages a person should look at."""

import numpy as np
import pyarrow as pa

from hypertools.answers.questions import SURE
from hypertools.arrays.arrow import strings
from hypertools.score.verdicts import Verdicts
from hypertools.store.web import Web

UNSURE, UNFAMILIAR, WITHOUT_TEXT = "unsure", "unfamiliar site", "no text"
# Unless a precision is asked for, a page is unsure below this score.
_SURE_FROM = 0.75


def reviews(web: Web, verdicts: Verdicts) -> pa.Array:
    """For each page, why it needs a look, or nothing. Answers on a site make it familiar."""
    pages, best = np.arange(len(web)), verdicts.best
    score, is_predicted = verdicts.scored.score[pages, best], verdicts.scored.predicted[pages, best]
    is_unsure = (
        ~is_predicted
        if verdicts.has_precision
        else (np.where(is_predicted, score, 1 - verdicts.scored.score.sum(1)) < _SURE_FROM)
        | verdicts.is_odd & (score < SURE)
    )
    is_unfamiliar = verdicts.is_unfamiliar & (web.site_sums(verdicts.is_answered) == 0)[web.site]
    code = np.select(
        [verdicts.is_answered, ~web.has_text, is_unfamiliar, is_unsure], [0, 1, 2, 3], 0
    )
    return strings(["", WITHOUT_TEXT, UNFAMILIAR, UNSURE]).take(code)
