"""What a view needs from the code that computes its terms."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Bools, Floats, Ints
from hypertools.arrays.sparse import Sparse
from hypertools.features.matrix import Features
from hypertools.features.places import Place
from hypertools.store.web import Web


class TermSource(ABC):
    """One kind of term, such as words or measures. Only `features` has to be written."""

    # Whether the terms are stems, so that a word typed into a rules file is to be stemmed.
    has_stems: bool = False
    # Whether pages can bring any term, or only those of a fixed list, such as bins.
    is_open_ended: bool = True

    @property
    def reads_links(self) -> bool:
        """Whether its terms would mislead where a crawl lacks the pages that link here."""
        return False

    @abstractmethod
    def features(self, web: Web) -> Features:
        """The value of each term on each page. It must depend on the page's own site alone."""

    def in_slices(self, web: Web) -> Iterator[Features]:
        """`features` for one slice of the pages after another, with the same columns in each."""
        yield self.features(web)

    def damped(self, matrix: Sparse) -> Sparse:
        """The values under `setting(term_values, roots)`, where having a term counts for more."""
        return matrix.sqrt() if self.is_open_ended else matrix

    def in_words(self, term: str, spelling: str | None) -> str:
        """The term for a reader, to follow "It has".

        `spelling` is one of `spellings`, if there is any.
        """
        return term.replace("_", " ")

    def spellings(self, web: Web, page: int, term: str) -> list[str]:
        """How a page writes the term, the commonest way first."""
        return []

    def usual_spellings(self, web: Web, terms: Sequence[str]) -> dict[str, str]:
        """How the pages most often write each term, for those that need a spelling."""
        return {}

    def term_patterns(self) -> Iterable[tuple[str, str]]:
        """Regular expressions that every term fits, each with what to say of one that does not."""
        return ()

    def allowed(self, terms: pa.Array, evidence: Collection[str]) -> Bools:
        """Of a view that mixes kinds of evidence, the terms that need only these kinds."""
        return np.ones(len(terms), bool)

    def plainness(self, terms: pa.Array) -> Floats:
        """How well a reader understands each term, from 0 to 1."""
        return np.ones(len(terms))

    def example_of(self, terms: pa.Array) -> pa.Array:
        """What a reason names for each term. Several terms, such as bins, may share it."""
        return strings([self.in_words(term, None) for term in terms.to_pylist()])

    def examples_in_words(
        self, web: Web, where: Place, pages: Ints, examples: pa.Array
    ) -> pa.Array:
        """Each of `example_of` as it is true of what its page reads `where`, to follow "It has"."""
        return examples

    def shortened(self, sentences: pa.Array) -> pa.Array:
        """Whole reasons, without the words that a list of these examples repeats."""
        return sentences
