"""Why each page has its class, for any model and with a person's answers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, strings, to_numpy
from hypertools.arrays.numeric import Ints
from hypertools.explain.grounds import grounds
from hypertools.explain.kinds import Contest
from hypertools.methods import Form
from hypertools.score.verdicts import Judge, Verdicts
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.web import Web

NO_TEXT = "It has no text"
LABELLED, _FOLLOWS = "You labelled it", "It is like a page that you labelled:"
_NO_RULE, _NEAREST = (
    "No rule speaks for another class",
    "Its words are like those of training pages of this class",
)


def contest_of(judge: Judge, verdicts: Verdicts, pages: Ints) -> Contest:
    """The pages' best class must be one of the model's."""
    score = verdicts.scored.score[pages, : len(judge.model.targets)]
    return Contest.of(judge.model, pages, score, verdicts.best[pages])


def reasons(
    judge: Judge,
    web: Web,
    verdicts: Verdicts,
    pages: Ints,
    most: int,
    enough: float,
    *,
    plain_first: bool = False,
) -> pa.Table:
    """As `grounds`, with at least one row for each of the pages. An answer is a kind of its own."""
    answer, is_answered = verdicts.answer[pages], verdicts.is_answered[pages]
    has_text = web.has_text[pages] | is_answered
    by_model = np.flatnonzero(
        has_text & (answer < 0) & (verdicts.best[pages] < len(judge.model.targets))
    )
    if isinstance(judge.scorer, WeightScorer):
        found = grounds(
            judge.scorer,
            web,
            contest_of(judge, verdicts, pages[by_model]),
            most,
            enough,
            plain_first=plain_first,
        )
    else:
        found = _whole(
            "rule", np.arange(len(by_model)), _best_rules(judge, web, verdicts, pages[by_model])
        )
    found = found.set_column(0, "row", pa.array(by_model[to_numpy(found["row"])]))
    follows = np.flatnonzero(has_text & (answer >= 0) & ~is_answered)
    deciding = pc.binary_join_element_wise(_FOLLOWS, web.url.take(answer[follows]), " ")
    tables = [
        found,
        _whole("answer", np.flatnonzero(is_answered), LABELLED),
        _whole("answer", follows, deciding),
        _whole("no text", np.flatnonzero(~has_text), NO_TEXT),
    ]
    left = np.setdiff1d(np.arange(len(pages)), to_numpy(pa.concat_tables(tables)["row"]))
    return pa.concat_tables([*tables, _whole("rule", left, _NO_RULE)]).sort_by("row")


def _whole(kind: str, rows: Ints, says: str | pa.Array) -> pa.Table:
    """A reason that stands alone."""
    columns = {
        "row": rows.astype(np.int64),
        "kind": pa.repeat(kind, len(rows)),
        "amount": np.zeros(len(rows)),
    }
    says = pa.repeat(says, len(rows)) if isinstance(says, str) else says
    return pa.table(columns | {"share": np.ones(len(rows)), "says": says}).drop_null()


def _best_rules(judge: Judge, web: Web, verdicts: Verdicts, pages: Ints) -> pa.Array:
    """The clause that gave each page its score, in the words of one page that it holds for."""
    if judge.model.form is Form.EXAMPLES:
        return pa.repeat(_NEAREST, len(pages))
    best = verdicts.best[pages]
    _, first, same = np.unique(
        verdicts.scored.rule[pages, best], return_index=True, return_inverse=True
    )
    accounts = judge.scorer.explain(web, pages[first].tolist(), 1)
    found = (own[column].reasons for own, column in zip(accounts, best[first].tolist()))
    return strings(
        [f"With it as page A: {own[0].says}" if own else "No rule holds for it" for own in found]
    ).take(same)


def why(judge: Judge, web: Web, verdicts: Verdicts) -> pa.Array:
    """A few plain words for each page."""
    found = reasons(judge, web, verdicts, np.arange(len(web)), most=2, enough=0.6, plain_first=True)
    offsets = np.searchsorted(to_numpy(found["row"]), np.arange(len(web) + 1)).astype(np.int32)
    says = pc.binary_join(pa.ListArray.from_arrays(offsets, combine_chunks(found["says"])), ". ")
    is_guess = web.has_text & ~verdicts.scored.predicted.any(1)
    guess = strings(verdicts.classes).take(verdicts.best)
    return pc.if_else(
        is_guess, pc.binary_join_element_wise("Perhaps ", guess, ". ", says, ""), says
    )
