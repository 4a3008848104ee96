"""The few kinds of evidence that account for each page's class, each with its sentence."""

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Floats, Ints, distinct
from hypertools.explain.kinds import KINDS, OWN_PLACES, Contest, Contributions, reads_itself
from hypertools.explain.sentences import BY_TITLE, with_a_title, with_examples
from hypertools.features.views import VIEWS, Topic
from hypertools.score.weight_block import WeightBlock
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.web import Web

# Pages are seldom the best example of their neighbours' evidence, so `why` prefers their own.
_PLAINNESS_OF_A_TITLE, _PLAINNESS_ELSEWHERE = 0.7, 0.5
# Counts of links and of pages nearby are true, but seldom what a person would judge by.
_APPEAL = np.array([0.25 if kind == Topic.POSITION.value else 1 for kind in KINDS])


def _plainness(blocks: list[WeightBlock]) -> Floats:
    terms = {(block.view, len(block.model_terms)): block.model_terms for block in blocks}
    of_view = {key: VIEWS[key[0]].source.plainness(own).mean() for key, own in terms.items()}
    own = [
        of_view[block.view, len(block.model_terms)]
        * (1 if block.place in OWN_PLACES else _PLAINNESS_ELSEWHERE)
        for block in blocks
    ]
    return np.where([block.place in BY_TITLE for block in blocks], _PLAINNESS_OF_A_TITLE, own)


def grounds(
    scorer: WeightScorer,
    web: Web,
    contest: Contest,
    most: int,
    enough: float,
    *,
    plain_first: bool = False,
) -> pa.Table:
    """Up to `most` kinds for each page, until they make up the share `enough` of its evidence.

    The columns are `row` in the contest, `kind`, `amount` in log-odds, `share` and `says`. With
    `plain_first`, a kind that is easy to understand goes before one that weighs a little more.
    """
    evidence = Contributions.of(scorer, web, contest)
    amount = np.maximum(np.round(evidence.by_kind(), 4), 0)
    plainness = _plainness(evidence.blocks)
    # Each kind is spoken for by one block: the one with the most evidence that can be understood.
    spoken, speaker = np.zeros(amount.shape), np.zeros(amount.shape, np.int64)
    rows = np.arange(len(amount))
    for number, (own, kind) in enumerate(zip(evidence.amount.T, evidence.kind.T)):
        better = np.flatnonzero(own * plainness[number] > spoken[rows, kind])
        spoken[better, kind[better]], speaker[better, kind[better]] = (
            own[better] * plainness[number],
            number,
        )
    worth = amount * np.append(plainness, [0])[speaker] * _APPEAL if plain_first else amount
    order = np.argsort(-worth, axis=1, kind="stable")[:, :most]
    share = np.take_along_axis(amount / np.maximum(amount.sum(1, keepdims=True), 1e-12), order, 1)
    row, rank = np.nonzero((share > 0) & (np.cumsum(share, 1) - share < enough))
    kind = order[row, rank]
    says = _sentences(web, evidence.blocks, speaker[row, kind], contest.take(row))
    columns = {"row": row, "kind": strings(KINDS).take(kind), "amount": amount[row, kind]}
    return pa.table(columns | {"share": share[row, rank], "says": says}).drop_null()


def _sentences(web: Web, blocks: list[WeightBlock], speaker: Ints, contest: Contest) -> pa.Array:
    done, parts = [np.zeros(0, np.int64)], [strings([])]
    place_of = np.array([block.place for block in blocks], str)
    for name in BY_TITLE:
        if len(rows := np.flatnonzero((place_of == name)[speaker])):
            done.append(rows)
            parts.append(
                with_a_title(web, [b for b in blocks if b.place == name], contest.take(rows))
            )
    for number in distinct(speaker).tolist():
        if (block := blocks[number]).place in BY_TITLE:
            continue
        is_itself = reads_itself(web, block.place)[contest.pages]
        for name, chosen in (("page", is_itself), (block.place, ~is_itself)):
            if len(rows := np.flatnonzero((speaker == number) & chosen)):
                done.append(rows)
                parts.append(with_examples(web, block, contest.take(rows), name))
    return pa.concat_arrays(parts).take(np.argsort(np.concatenate(done)))
