"""Whether a site, or a group of its pages, is like anything that a model was trained on.

A page's familiarity is its cosine with the nearest class's mean, in its words and in its layout.
The means are hashed into a few hundred numbers, so that they are small and show no word.
"""

import base64
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hypertools.arrays.numeric import Array, Bools, Floats, Ints
from hypertools.arrays.sparse import Sparse, mapping, with_data
from hypertools.arrays.trees import text_hashes
from hypertools.features.layout_measures import LAYOUT
from hypertools.features.matrix import Features
from hypertools.features.measures import LogBins
from hypertools.features.source import TermSource
from hypertools.features.words import Words
from hypertools.store.web import Web

_BUCKETS = 510
ASPECTS: dict[str, tuple[TermSource, tuple[str, ...]]] = {
    "content": (Words("content"), ("text", "markup")),
    "text": (Words("text"), ("text",)),
    "layout": (LogBins(LAYOUT), ("markup",)),
}
# In standard deviations below the usual: where a site or group is unfamiliar, and wholly so.
_UNFAMILIAR, _STRANGE = 2.5, 4.0
_LEAST_TRUST = 0.6
_FIRST_TRUST = 0.8
MEAN_PATTERN = rf"[A-Za-z0-9+/]{{{_BUCKETS // 3 * 4}}}"


@dataclass(frozen=True)
class Profile:
    """One aspect of the training pages. The numbers are of sites that the means had not seen."""

    usual: float  # a site's mean familiarity
    site_spread: float  # its standard deviation between sites
    page_spread: float  # that of pages within a site
    means: tuple[str, ...]  # each class's, as bytes in base64


def hashed(web: Web, aspect: str) -> Sparse:
    """Shape (pages, buckets), with each term's value added to its bucket under its own sign."""
    return _hashed(ASPECTS[aspect][0].features(web))


def _hashed(found: Features) -> Sparse:
    used = np.flatnonzero(np.diff(found.matrix.indptr))
    hashes = text_hashes(found.terms(used))
    buckets = with_data(
        mapping((hashes % _BUCKETS).astype(np.int64), _BUCKETS), 1 - 2.0 * (hashes >> 63)
    )
    return (found.matrix[:, used] @ buckets).tocsr()


def encoded(mean: Floats) -> str:
    levels = np.rint(127 * mean / max(np.abs(mean).max(), 1e-12)).astype(np.int8)
    return base64.b64encode(levels.tobytes()).decode()


def familiarity(pages: Sparse, means: Array) -> Floats:
    """`pages` is from `hashed`, and `means` has shape (classes, buckets)."""
    unit = means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-12)
    nearest: Floats = (pages @ unit.T).max(1)
    return nearest


@dataclass(frozen=True)
class Strangeness:
    """In standard deviations below the usual familiarity."""

    of_site: Floats  # shape (sites,)
    of_page: Floats  # shape (pages,): that of its site or of its group, whichever is more

    @classmethod
    def of(cls, web: Web, profiles: Mapping[str, Profile], group: Ints) -> "Strangeness":
        of_site, of_group = np.zeros(len(web.site_names)), np.zeros(len(web))
        size = np.bincount(group)[group]
        for aspect, profile in profiles.items():
            means = np.array(
                [np.frombuffer(base64.b64decode(mean), np.int8) for mean in profile.means], float
            )
            parts = map(_hashed, ASPECTS[aspect][0].in_slices(web))
            lack = profile.usual - np.concatenate([familiarity(part, means) for part in parts])
            site_variance, page_variance = profile.site_spread**2, profile.page_spread**2
            of_site = np.maximum(
                of_site,
                web.site_means(lack) / np.sqrt(site_variance + page_variance / web.site_sizes),
            )
            of_group = np.maximum(
                of_group,
                np.bincount(group, lack)[group] / size / np.sqrt(site_variance + page_variance),
            )
        return cls(of_site, np.maximum(of_site[web.site], of_group))

    @property
    def unfamiliar_sites(self) -> Bools:
        return self.of_site > _UNFAMILIAR

    @property
    def unfamiliar_pages(self) -> Bools:
        return self.of_page > _UNFAMILIAR

    def modest(self, chances: Floats, even: float) -> Floats:
        """The probabilities of unfamiliar pages, drawn toward `even`. Their order stays."""
        trust = np.interp(
            self.of_page, [_UNFAMILIAR, _STRANGE], [_FIRST_TRUST, _LEAST_TRUST], left=1
        )
        modest: Floats = trust[:, None] * chances + (1 - trust[:, None]) * even
        return modest
