"""A few plain sentences for each class: what its training pages have, and other pages seldom do."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Floats, Ints
from hypertools.arrays.sparse import Sparse, per_entry, presence, row_sums, scale_rows, tally
from hypertools.features.views import VIEWS, View
from hypertools.learn.training import Training
from hypertools.learn.weighted.term_selection import TermSelection
from hypertools.rules.wording import found_in_words
from hypertools.store.web import Web

# Each line of a portrait: the views that can give it, of which the first allowed does, and how
# many terms it names. A word is named once, in the first line that has it.
_LINES = (
    (("build", "link_counts"), 4),
    (("position",), 2),
    (("folders", "url"), 4),
    (("title",), 4),
    (("content", "text"), 7),
    (("short_texts",), 3),
    (("declared_types",), 2),
    (("list_headings", "anchors"), 3),
)
_MOST_LINES = 6
_CANDIDATES = 15  # for each line
_LEAST_PLAINNESS = 0.5
# The share of a class's pages on which a term is "often" and "usually" found.
_OFTEN, _USUALLY = 0.15, 0.5
# Added to both shares, so that a term is not telling merely because it is rare.
_SMOOTHING = 0.05
_LEAST_DIVERGENCE = 0.13
# A cell of this many pages counts half as much as a very large one.
_HALF_CELL = 3
_NOTHING = "Nothing that is easy to put in words sets its pages apart."


@dataclass(frozen=True)
class _Trait:
    words: str
    share: float  # of the class's pages
    divergence: float


def portraits(training: Training, selection: TermSelection, cell: Ints) -> dict[str, list[str]]:
    """`cell` numbers the pages of one label on one site, so that no site speaks for all."""
    known = training.labels.known
    weight = known / (np.bincount(cell, known)[cell] + _HALF_CELL)
    page, target = np.nonzero(training.labels.positive[:, training.targets] & known[:, None])
    members = scale_rows(tally(page, target, (len(known), len(training.targets))), weight).T.tocsr()
    lines: list[list[tuple[float, str]]] = [[] for _ in training.targets]
    named: list[set[str]] = [set() for _ in training.targets]
    for names, most in _LINES:
        if not (views := [VIEWS[n] for n in names if VIEWS[n].is_allowed(training.evidence)]):
            continue
        chosen: dict[int, list[_Trait]] = {}
        for owner, trait in _traits(views[0], selection, members, weight, training.web):
            own, words = chosen.get(owner, []), trait.words.lower()
            # "many similar items in a row" needs no "many similar items in a row with links".
            repeats = any(words.startswith(w) or w.startswith(words) for w in named[owner])
            if len(own) < most and not repeats:
                chosen[owner] = [*own, trait]
                named[owner].add(words)
        for owner, traits in chosen.items():
            found = found_in_words("page", views[0].name, [trait.words for trait in traits])
            how = "usually" if min(trait.share for trait in traits) > _USUALLY else "often"
            strength = sum(trait.divergence for trait in traits[:2])
            lines[owner].append((strength, f"It {how} has {found}."))
    return {
        name: [sentence for _, sentence in sorted(own, reverse=True)[:_MOST_LINES]] or [_NOTHING]
        for name, own in zip(training.names, lines)
    }


def _traits(
    view: View, selection: TermSelection, members: Sparse, weight: Floats, web: Web
) -> Iterator[tuple[int, _Trait]]:
    """Each class's most telling terms, best first. `members` has shape (classes, pages)."""
    matrix, terms = selection.of_view(view)
    present = presence(matrix.T).T
    counts, size = (present.T @ members.T).T.tocsr(), row_sums(members)
    owner, term = per_entry(counts, np.arange(len(size))), counts.indices
    share = counts.data / size[owner]
    elsewhere = ((weight @ present)[term] - counts.data).clip(0) / np.maximum(
        weight.sum() - size[owner], 1e-3
    )
    ratio = (share + _SMOOTHING) / (elsewhere + _SMOOTHING)
    divergence = np.round(share * np.log(ratio), 4)
    kept = np.flatnonzero((share >= _OFTEN) & (divergence >= _LEAST_DIVERGENCE))
    kept = kept[view.source.plainness(terms.take(term[kept])) >= _LEAST_PLAINNESS]
    kept = kept[np.lexsort((term[kept], -divergence[kept], owner[kept]))]
    kept = kept[np.arange(len(kept)) - np.searchsorted(owner[kept], owner[kept]) < _CANDIDATES]
    names = terms.take(term[kept]).to_pylist()
    spellings = view.source.usual_spellings(web, names)
    for entry, name in zip(kept.tolist(), names):
        words = view.source.in_words(name, spellings.get(name))
        yield int(owner[entry]), _Trait(words, float(share[entry]), float(divergence[entry]))
