"""Scoring pages by sums of weights, as the default method does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, find_strings, strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Floats, Ints
from hypertools.arrays.sparse import Sparse, stacked
from hypertools.features.matrix import Terms
from hypertools.features.places import PLACES, UNLINKED, lacks_its_links, place, unlinked
from hypertools.features.source import TermSource
from hypertools.features.views import VIEWS
from hypertools.features.words import Words
from hypertools.rules.calibration import Calibration, centred, decide, with_thresholds
from hypertools.rules.file.writer import weight_text
from hypertools.rules.model import Model
from hypertools.rules.wording import weight_in_words
from hypertools.score.evidence import Account, Reason, witness
from hypertools.score.weight_block import WeightBlock
from hypertools.score.weightiest import weightiest_rules
from hypertools.store.web import ALL_FIELDS, PLAIN_FIELDS, Web
from hypertools.tables.scores import Scored, significant

_WITNESSES = 3
_PHRASES = " phrases"  # after the name of a view of single words: the same text in pairs


@dataclass(frozen=True)
class _Weights:
    """One view's weights, as terms by places by classes. `row` is each one's row in the model."""

    names: pa.Array
    terms: Terms
    places: list[str]
    value: Floats
    row: Ints


class WeightScorer:
    """A page's sum for a class is that of each rule's weight times its term's value."""

    _precision: type[np.floating[Any]] = np.float32

    def __init__(self, model: Model) -> None:
        self.model = model
        weights = model.weights
        self.skips_links = model.settings.get("unlinked_pages") == "skip_links"
        self.bias = model.column("bias", 0)
        self.unlinked_bias = model.column("unlinked_bias", 0)
        if self.skips_links:
            self.unlinked_bias = self.bias + model.column("unlinked_shift", 0)
        self.lines = np.append(to_numpy(weights["line"]), [0])
        owner = find_strings(strings(model.targets), weights["owner"])
        # Two words in a view of single words are a phrase, which has features of its own.
        single = strings(
            [
                name
                for name, view in VIEWS.items()
                if isinstance(view.source, Words) and not view.source.pairs
            ]
        )
        is_phrase = pc.and_(
            pc.is_in(weights["view"], single), pc.match_substring(weights["term"], " ")
        )
        suffix = pc.if_else(is_phrase, _PHRASES, "")
        view, views = dictionary_encode(pc.binary_join_element_wise(weights["view"], suffix, ""))
        every_term, terms = dictionary_encode(weights["term"])
        self.terms = Terms.of(terms)
        self.weights: dict[str, _Weights] = {}
        for number, name in enumerate(views.to_pylist()):
            rows = np.flatnonzero(view == number)
            used, term = np.unique(every_term[rows], return_inverse=True)
            where, places = dictionary_encode(weights["place"].take(rows))
            shape = len(used), len(places), len(model.targets)
            value, row = (
                np.zeros(shape, self._precision),
                np.full(shape, -1, np.int32),
            )
            np.add.at(value, (term, where, owner[rows]), to_numpy(weights["weight"])[rows])
            row[term, where, owner[rows]] = rows
            self.weights[name] = _Weights(
                terms.take(used), self.terms.take(used), places.to_pylist(), value, row
            )
        self.fields = self._fields()

    def _fields(self) -> set[str]:
        if self.model.settings.get("template") == "left_out":
            return set(ALL_FIELDS)
        views = (VIEWS[view.removesuffix(_PHRASES)] for view in self.weights)
        places = (PLACES[name] for weights in self.weights.values() for name in weights.places)
        evidence = chain((view.evidence for view in views), (where.evidence for where in places))
        reads_markup = any("markup" in kinds for kinds in evidence)
        return {*PLAIN_FIELDS, *(["markup"] if reads_markup else [])}

    def _source(self, view: str) -> TermSource:
        source = VIEWS[view.removesuffix(_PHRASES)].source
        return source.phrases() if view.endswith(_PHRASES) and isinstance(source, Words) else source

    def judged_alone(self, web: Web) -> Bools:
        """The pages that are judged without their links."""
        if self.skips_links:
            return lacks_its_links(web)
        has_rules = any(UNLINKED in weights.places for weights in self.weights.values())
        return unlinked(web) & has_rules

    def applies(self, block: WeightBlock, alone: Bools) -> Bools:
        """The pages for which a block's rules count."""
        if block.place == UNLINKED:
            return alone
        return (
            ~alone
            if not self.skips_links or VIEWS[block.view].needs_links_at(block.place)
            else np.ones(len(alone), bool)
        )

    def _known_terms(self, web: Web, view: str, among_stems: Ints) -> tuple[Sparse, Ints]:
        """The view's columns that have weights, and the term of each."""
        found = next(parts := self._source(view).in_slices(web))
        is_stems = found.names is web.vocabulary.stems
        words = among_stems if is_stems else self.terms.find_words(found.names)
        column = found.columns(self.weights[view].terms, words)
        terms = np.flatnonzero(column >= 0)
        terms = terms[np.argsort(column[terms])]
        known = [part.matrix[:, column[terms]].tocsr() for part in chain([found], parts)]
        if self.model.settings.get("term_values") == "roots":
            known = [*map(self._source(view).damped, known)]
        return stacked(known), terms

    def _blocks(self, web: Web) -> Iterator[WeightBlock]:
        among_stems = self.terms.find_words(web.vocabulary.stems)
        # In a fixed order, so that reordering the file's lines cannot change a sum.
        for view in sorted(self.weights, key=lambda view: (view != "text", view)):
            weights = self.weights[view]
            matrix, terms = self._known_terms(web, view, among_stems)
            for number, name in sorted(enumerate(weights.places), key=lambda item: item[1]):
                yield WeightBlock(
                    view.removesuffix(_PHRASES),
                    name,
                    matrix,
                    weights.value[terms, number],
                    weights.row[terms, number],
                    weights.names,
                    terms,
                )

    def used_blocks(self, web: Web) -> list[WeightBlock]:
        """Without the rules for unlinked pages, if the web has none.

        The web keeps those of its last scorer, so that reasons need not count its words again.
        """
        last: dict[WeightScorer, list[WeightBlock]] = web.remember("blocks", dict)
        if self not in last:
            last.clear()
            has_unlinked = unlinked(web).any()
            last[self] = [
                block for block in self._blocks(web) if has_unlinked or block.place != UNLINKED
            ]
        return last[self]

    def _sums(self, web: Web, blocks: list[WeightBlock]) -> tuple[Floats, Floats]:
        """Each page's sum with its bias, and the same once centred. Shape (pages, classes)."""
        alone = self.judged_alone(web)[:, None]
        # By place, and by whether the rules count for a page that is judged without its links.
        read: dict[tuple[str, bool], Floats] = {}
        for block in blocks:
            key = block.place, bool(self.applies(block, np.ones(1, bool))[0])
            read[key] = read.get(key, 0) + (block.matrix @ block.value).astype(np.float64)
        linked, without_links = np.zeros((2, len(web), len(self.bias)))
        for (name, counts_alone), values in sorted(read.items()):
            gathered = place(web, name).gather(values)
            linked += gathered * (name != UNLINKED)
            without_links += gathered * counts_alone
        own = without_links + self.unlinked_bias
        return (
            np.where(alone, own, linked + self.bias),
            np.where(alone, own, centred(web, linked, self.model) + self.bias),
        )

    def _probabilities(self, web: Web, sums: Floats, centred_sums: Floats) -> tuple[Floats, Array]:
        chances = Calibration.of(self.model).probabilities(web, centred_sums)
        if self.skips_links and (alone := self.judged_alone(web)).any():
            chances[alone] = Calibration.of(self.model, unlinked=True).probabilities(
                web, centred_sums
            )[alone]
        return self._decided(chances, self.model.exclusive)

    def _decided(self, probabilities: Floats, exclusive: bool) -> tuple[Floats, Array]:
        score = significant(probabilities)
        return score, with_thresholds(self.model, score, decide(probabilities, exclusive=exclusive))

    def chances(self, web: Web) -> Floats:
        return self.score(web, with_rules=False).score

    def score(self, web: Web, *, with_rules: bool = True) -> Scored:
        blocks = self.used_blocks(web)
        score, predicted = self._probabilities(web, *self._sums(web, blocks))
        rule = np.zeros(score.shape, np.int32)
        if with_rules:
            best = score.argmax(1)
            weightiest = weightiest_rules(
                web, blocks, best, partial(self.applies, alone=self.judged_alone(web))
            )
            rule[np.arange(len(web)), best] = self.lines[weightiest]
        return Scored(score, predicted, rule)

    def explain(self, web: Web, pages: Sequence[int], top: int) -> Iterator[list[Account]]:
        every_block, alone = self.used_blocks(web), self.judged_alone(web)
        sums, adjusted = self._sums(web, every_block)
        score, predicted = self._probabilities(web, sums, adjusted)
        for page in pages:
            blocks = [block for block in every_block if self.applies(block, alone)[page]]
            shares = {
                name: place(web, name).shares(np.array([page]), len(web))
                for name in {b.place for b in blocks}
            }
            amounts = [(shares[b.place] @ b.matrix).toarray()[0, :, None] * b.value for b in blocks]
            amount = np.concatenate([np.zeros((0, len(self.bias))), *amounts])
            block = np.repeat(np.arange(len(blocks)), [len(a) for a in amounts])
            term = np.concatenate([np.zeros(0, int), *(np.arange(len(a)) for a in amounts)])
            accounts = []
            for column, target in enumerate(self.model.targets):
                own = amount[:, column]
                order = np.argsort(-own, kind="stable")
                chosen = [*order[own[order] > 0][:top], *order[own[order] < 0][::-1][:top]]
                reasons = [
                    self._reason(web, blocks[block[n]], int(term[n]), column, float(own[n]), shares)
                    for n in chosen
                ]
                bias = float((self.unlinked_bias if alone[page] else self.bias)[column])
                total = float(sums[page, column])
                rest = float(own.sum() - own[chosen].sum())
                decision = float(score[page, column]), bool(predicted[page, column])
                accounts.append(Account(target, *decision, reasons, bias, rest, total))
            yield accounts

    def illustrate(self, web: Web, rows: Ints, among: Bools) -> dict[int, Reason]:
        """Some of the model's weights by row, each with the pages to which it adds most.

        `among` has shape (pages, classes). A weight that adds to none of those pages is left out.
        """
        reasons, alone = {}, self.judged_alone(web)
        for block in self._blocks(web):
            for term, column in np.argwhere(np.isin(block.row, rows)).tolist():
                where = place(web, block.place)
                values = where.gather(block.matrix[:, [term]].toarray())[:, 0]
                values = values * (among[:, column] & self.applies(block, alone))
                if values.max() <= 1e-6:
                    continue
                pages = np.argsort(-values, kind="stable")[
                    : min(_WITNESSES, int((values > 1e-6).sum()))
                ]
                shares = {block.place: where.shares(np.array([values.argmax()]), len(web))}
                reason = self._reason(
                    web, block, term, column, float(block.value[term, column]), shares
                )
                reasons[int(block.row[term, column])] = replace(
                    reason, pages=[witness(web, page) for page in pages.tolist()]
                )
        return reasons

    def _reason(
        self,
        web: Web,
        block: WeightBlock,
        term: int,
        column: int,
        amount: float,
        shares: dict[str, Sparse],
    ) -> Reason:
        [weight] = self.model.weights.slice(block.row[term, column], 1).to_pylist()
        supplied = shares[block.place].toarray()[0] * block.matrix[:, [term]].toarray()[:, 0]
        pages = np.argsort(-supplied, kind="stable")[: min(_WITNESSES, np.count_nonzero(supplied))]
        witnesses = [
            witness(web, page, VIEWS[block.view].source.spellings(web, page, weight["term"]))
            for page in pages.tolist()
        ]
        shown = next((w.words[0] for w in witnesses if w.words), None)
        says = weight_in_words(block.place, block.view, weight["term"], shown)
        return Reason(weight["line"], weight_text(weight), says, amount, witnesses)
