"""The arithmetic of Naive Bayes: choosing and weighing the words that tell pages apart."""

import numpy as np
from scipy.sparse import csr_array

from hypertools.arrays.numeric import Array, Bools, Floats, Ints, offsets_of
from hypertools.arrays.sparse import Sparse, row_sums
from hypertools.rules.model import rounded

WEIGHT_DIGITS = 5
_PAGES = 0xFFFFFFFF
# With fewer words than this, weighing all of them is quicker than ruling most out.
_FEW_WORDS = 3_000


def log_odds(occurrences: Array, smoothed_totals: Array) -> Floats:
    """Each word's evidence, by Laplace's estimate, from its positive and negative counts."""
    logs = np.log((occurrences.astype(np.float64) + 1) / smoothed_totals[:, None])
    return rounded(logs[0] - logs[1], WEIGHT_DIGITS)


def mutual_information(having: Array, pages: Array) -> Floats:
    """Between having each word and being positive, times the number of pages.

    `having` counts the positive and the negative pages with each word, and `pages` all of them.
    """
    having, (positive, negative) = having.astype(np.intp, copy=False), pages.astype(np.intp)
    counts = np.arange(positive + negative + 1)
    x_log_x = counts * np.log(np.maximum(counts, 1))

    def split(total: int, with_word: Ints) -> Floats:
        table = x_log_x[: total + 1] + x_log_x[total::-1] - x_log_x[total]
        terms: Floats = table.take(with_word)
        return terms

    information = split(positive, having[0]) + split(negative, having[1])
    information -= split(positive + negative, having[0] + having[1])
    np.round(information, 8, out=information)
    return information


def best_words(merit: Array, candidates: Array, count: int | None) -> Ints:
    """The `count` candidates of most merit, in their own order. Ties go to the first."""
    words = np.flatnonzero(candidates)
    if count is not None and count < len(words):
        words = words[merit[words] >= np.partition(merit[words], -count)[-count]]
        words = np.sort(words[np.argsort(-merit[words], kind="stable")[:count]])
    return words


class WordChooser:
    """A word's probability is its share of the chosen words or, `among_all`, of all words.

    The first makes some words count against even where all of them speak for the class.
    """

    def __init__(self, counts: Sparse, *, among_all: bool) -> None:
        # One number holds both tallies: pages in its low half, and occurrences in its high half.
        both = (counts.data.astype(np.int64) << 32) + 1
        self._matrix = csr_array((both, counts.indices, counts.indptr), counts.shape)
        self._lengths, self._among_all = row_sums(counts), among_all

    def choose(
        self,
        positive: Bools,
        negative: Bools,
        size: int | None,
        fold: Ints | None = None,
        *,
        negative_share: float = 1,
    ) -> list[tuple[Ints, Floats]]:
        """Words and their log-odds: from all the pages, and then without each fold in turn.

        The negative pages' words count `negative_share` each.
        """
        folds = 1 if fold is None else int(fold.max()) + 1
        members = np.flatnonzero(positive | negative)
        bins = (0 if fold is None else fold[members]) + folds * ~positive[members]

        def by_training_set(by_bin: Ints) -> Ints:
            """Sums by class, of all pages and then with each fold left out.

            From shape (2 * folds, ...) to (1 + folds, 2, ...); the positive pages come first.
            """
            by_fold = by_bin.reshape(2, folds, *by_bin.shape[1:]).swapaxes(0, 1)
            whole = by_fold.sum(0, keepdims=True)
            return whole if fold is None else np.concatenate([whole, whole - by_fold])

        tallies = self._tally(members, bins, 2 * folds)
        pages = by_training_set(np.bincount(bins, minlength=2 * folds))
        lengths = by_training_set(np.bincount(bins, self._lengths[members], 2 * folds).astype(int))
        spread = tallies.reshape(2, folds, -1).sum(1) & _PAGES
        words = np.flatnonzero(spread[0] + spread[1] > 0)
        if size and fold is not None and len(words) > _FEW_WORDS:
            spread = spread.take(words, axis=1)
            likely = words[best_words(mutual_information(spread, pages[0]), words >= 0, 5 * size)]
            least = _least_spread(by_training_set(tallies[:, likely]) & _PAGES, pages, size)
            words = words[(spread[0] >= least[0]) | (spread[1] >= least[1])]

        chosen: list[tuple[Ints, Floats]] = []
        for tally, own_pages, length in zip(
            by_training_set(tallies.take(words, axis=1)), pages, lengths
        ):
            having = tally & _PAGES
            best = best_words(mutual_information(having, own_pages), having.any(0), size)
            occurrences = (tally[:, best] >> 32) * np.array([[1], [negative_share]])
            among = length + tallies.shape[1] if self._among_all else occurrences.sum(1) + len(best)
            chosen.append((words[best], log_odds(occurrences, among)))
        return chosen

    def _tally(self, pages: Ints, bins: Ints, number: int) -> Ints:
        rows = self._matrix[pages[np.argsort(bins)]]
        # The rows of a bin become one row, whose repeats `toarray` adds up.
        bounds = rows.indptr[offsets_of(np.bincount(bins, minlength=number))]
        sums: Ints = csr_array((rows.data, rows.indices, bounds), (number, rows.shape[1])).toarray()
        return sums


def _least_spread(likely: Ints, pages: Ints, size: int) -> Ints:
    """On how many positive, or else negative, pages a word must be to beat some likely words.

    A word tells most if it is on one side only, and then more with every page.
    """
    least: Ints = pages[0] + 1
    for having, own_pages in zip(likely, pages):
        merits = np.sort(mutual_information(having, own_pages)[having.any(0)])
        if len(merits) < size:
            return np.zeros(2, int)
        for side, total in enumerate(own_pages):
            one_sided = np.zeros((2, total + 1), int)
            one_sided[side] = np.arange(total + 1)
            enough = np.flatnonzero(mutual_information(one_sided, own_pages) >= merits[-size])
            least[side] = enough.min(initial=least[side])
    return least
