"""Scoring pages by the stored examples that are most like them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from scipy.sparse import csr_array

from hypertools.arrays.arrow import (
    combine_chunks,
    dictionary_encode,
    find_strings,
    strings,
    to_numpy,
)
from hypertools.arrays.numeric import Floats, Ints
from hypertools.arrays.sparse import Sparse, mapping
from hypertools.features.places import Place, place
from hypertools.features.smart_weights import IDF_OWNER, LABEL_FIELD, vectors
from hypertools.features.spellings import as_written
from hypertools.features.stem_counts import content_counts
from hypertools.rules.calibration import with_thresholds
from hypertools.rules.model import Model
from hypertools.score.evidence import Account, Reason, witness
from hypertools.store.web import Web
from hypertools.tables.scores import DECIMALS, Scored

_CELLS_AT_ONCE = 1 << 23
# Above this share of filled cells, a dense product is the faster one.
_DENSE_FROM = 0.03
_SHARED_WORDS = 6


@dataclass(frozen=True)
class Nearest:
    """Pages by k: the examples, the most similar first, and their cosines."""

    example: Ints
    cosine: Floats


class KnnScorer:
    """A class's score is the sum of the cosines of its examples among the nearest k, over k."""

    def __init__(self, model: Model) -> None:
        self.model, weights = model, model.weights
        self.k = int(model.settings.get("neighbours", 5))
        is_idf = to_numpy(pc.equal(weights["owner"], IDF_OWNER))
        is_label = to_numpy(pc.equal(weights["view"], LABEL_FIELD))
        self.features = weights.filter(is_idf & ~is_label).combine_chunks()
        self.fields = set(self.features["view"].unique().to_pylist())
        rows, is_label = weights.filter(~is_idf), is_label[~is_idf]
        example, self.names = dictionary_encode(rows["owner"])
        self.lines = to_numpy(rows["line"])[np.unique(example, return_index=True)[1]]
        named = (
            pc.binary_join_element_wise(t["place"], t["view"], t["term"], " ")
            for t in (self.features, rows)
        )
        column = find_strings(next(named).combine_chunks(), next(named))
        known = column >= 0
        cells = to_numpy(rows["weight"])[known].astype(np.float32), (column[known], example[known])
        self.examples = csr_array(cells, (len(self.features), len(self.names)))
        target = find_strings(strings(model.targets), rows["term"])
        labelled = is_label & (target >= 0)
        self.labels = np.zeros((len(self.names), len(model.targets)))
        self.labels[example[labelled], target[labelled]] = 1

    def _sections(self, web: Web) -> list[tuple[Place, Sparse]]:
        """Each place and field that is read, with the web's counts in the model's columns."""
        features, sections = self.features, []
        section, names = dictionary_encode(
            pc.binary_join_element_wise(features["place"], features["view"], " ")
        )
        for number, (where, field) in enumerate(name.split() for name in names.to_pylist()):
            rows = np.flatnonzero(section == number)
            found = find_strings(combine_chunks(features["term"].take(rows)), web.vocabulary.stems)
            columns = mapping(np.append(rows, -1)[found], len(features))
            sections.append((place(web, where), content_counts(web, field) @ columns))
        return sections

    def _vectors(self, sections: list[tuple[Place, Sparse]], pages: Ints) -> Sparse:
        counts = csr_array((len(pages), len(self.features)), dtype=np.float32)
        for where, known in sections:
            counts = counts + where.read(pages, known)
        counts.sort_indices()
        weighting = str(self.model.settings.get("term_weighting", "l"))
        return vectors(counts, weighting, to_numpy(self.features["weight"]))

    def nearest(self, web: Web, pages: Ints) -> Nearest:
        count, sections = len(self.names), self._sections(web)
        k = min(self.k, count)
        is_dense = self.examples.nnz > _DENSE_FROM * np.prod(self.examples.shape)
        examples = self.examples.toarray() if is_dense else self.examples
        nearest, cosines = np.zeros((len(pages), k), np.int64), np.zeros((len(pages), k))
        step = _CELLS_AT_ONCE // max(count, 1024)
        for start in range(0, len(pages) if k else 0, step):
            part = slice(start, start + step)
            product = self._vectors(sections, pages[part]) @ examples
            cosine = product if is_dense else product.toarray()
            # Whole numbers that also hold the example, so that ties fall to the first.
            key = np.rint(cosine * -(10**DECIMALS)).astype(np.int64) * count + np.arange(count)
            key, nearest[part] = np.divmod(
                np.sort(np.partition(key, k - 1, axis=1)[:, :k], axis=1), count
            )
            cosines[part] = -key / 10**DECIMALS
        return Nearest(nearest, cosines)

    def _scored(self, nearest: Nearest) -> Scored:
        labels = self.labels[nearest.example]
        votes = np.einsum("pk,pkc->pc", nearest.cosine, labels)
        if self.model.exclusive:
            others = (nearest.cosine * ~labels.any(2)).sum(1)
            predicted = np.column_stack([others, votes]).argmax(1)[:, None] == 1 + np.arange(
                votes.shape[1]
            )
        else:
            predicted = 2 * votes > nearest.cosine.sum(1, keepdims=True)
        rule = np.zeros(votes.shape, np.int32)
        for rank in reversed(range(labels.shape[1])):
            voted = (labels[:, rank] > 0) & (nearest.cosine[:, rank, None] > 0)
            rule = np.where(voted, self.lines[nearest.example[:, rank], None], rule)
        score = np.round(votes / self.k, DECIMALS) + 0.0
        return Scored(score, with_thresholds(self.model, score, predicted), rule)

    def score(self, web: Web) -> Scored:
        return self._scored(self.nearest(web, np.arange(len(web))))

    def explain(self, web: Web, pages: Sequence[int], top: int) -> Iterator[list[Account]]:
        return (self._accounts(web, page, top) for page in pages)

    def _accounts(self, web: Web, page: int, top: int) -> list[Account]:
        pages = np.array([page])
        nearest, own = (
            self.nearest(web, pages),
            self._vectors(self._sections(web), pages).toarray()[0],
        )
        scored = self._scored(nearest)
        everywhere = np.concatenate(
            [words.row(page) for words in web.words.values()] or [np.zeros(0, int)]
        )
        accounts = []
        for column, target in enumerate(self.model.targets):
            reasons = []
            for example, cosine in zip(nearest.example[0].tolist(), nearest.cosine[0].tolist()):
                if self.labels[example, column] and cosine > 0:
                    shared = own * self.examples[:, [example]].toarray()[:, 0]
                    best = np.argsort(-shared, kind="stable")[
                        : min(_SHARED_WORDS, np.count_nonzero(shared))
                    ]
                    stems = self.features["term"].take(best).to_pylist()
                    words = [(as_written(web, everywhere, stem) or [stem])[0] for stem in stems]
                    says = f"like a training page of this class, in the words {', '.join(words)}"
                    name = self.names[example].as_py()
                    reasons.append(
                        Reason(
                            int(self.lines[example]),
                            name,
                            says,
                            cosine / self.k,
                            [witness(web, page, words)],
                        )
                    )
            score, rest = float(scored.score[0, column]), sum(r.amount for r in reasons[top:])
            accounts.append(
                Account(
                    target,
                    score,
                    bool(scored.predicted[0, column]),
                    reasons[:top],
                    0.0,
                    rest,
                    score,
                )
            )
        return accounts
