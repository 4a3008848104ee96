"""What the training pages are like, so that a model can tell when a site is unlike them."""

from collections.abc import Collection

import numpy as np

from hypertools.arrays.numeric import Bools, Ints
from hypertools.arrays.sparse import mapping, scale_rows
from hypertools.rules.familiarity import ASPECTS, Profile, encoded, familiarity, hashed
from hypertools.rules.model import rounded
from hypertools.store.web import Web

_MOST_MEANS = 16
_FOLDS = 10
# Few sites say little of how sites vary. This share of the usual counts as two more sites' spread.
_PRIOR_SPREADS = {"content": 0.11, "text": 0.11, "layout": 0.025}
_PRIOR_SITES = 2
# One site's pages are much more like each other than another site's will be.
_ONE_SITE_DISCOUNTS = {"content": 0.6, "text": 0.6, "layout": 0.92}


def fit_profiles(
    web: Web, known: Bools, label: Ints, evidence: Collection[str]
) -> dict[str, Profile]:
    aspects = [name for name, (_, needs) in ASPECTS.items() if {*needs} <= {*evidence}]
    if "content" in aspects:
        aspects.remove("text")
    pages = np.flatnonzero(known)
    site, mean = (
        web.family[web.site[pages]],
        np.unique(label[pages], return_inverse=True)[1] % _MOST_MEANS,
    )
    cell = np.unique(site * _MOST_MEANS + mean, return_inverse=True)[1]
    # Shape (pages, means). A large site counts little more than a small one.
    members = scale_rows(mapping(mean, mean.max() + 1), np.bincount(cell)[cell] ** -0.8)
    sites, site = np.unique(site, return_inverse=True)
    fold, sizes = site % _FOLDS, np.bincount(site)
    profiles = {}
    for aspect in aspects:
        features = hashed(web, aspect)[pages]
        means, held_out = (members.T @ features).toarray(), np.zeros(len(pages))
        for own in (np.flatnonzero(fold == number) for number in range(fold.max() + 1)):
            others = means - (members[own].T @ features[own]).toarray()
            held_out[own] = (
                familiarity(features[own], others)
                if len(sites) > 1
                else _ONE_SITE_DISCOUNTS[aspect] * familiarity(features, means)
            )
        of_site = np.bincount(site, held_out) / sizes
        is_several = sizes[site] > 1
        within = np.square(held_out - of_site[site])[is_several].sum() / max((sizes - 1).sum(), 1)
        # A small site's mean also varies because it has few pages, so it says less about sites.
        prior = (_PRIOR_SPREADS[aspect] * of_site.mean()) ** 2 + 1e-12
        weight = np.square(prior / (prior + within / sizes))
        usual = float(np.quantile(of_site, 0.5, method="inverted_cdf", weights=weight))
        between = max(float(weight @ (np.square(of_site - usual) - within / sizes)), 0)
        variance = (between + _PRIOR_SITES * prior) / (weight.sum() + _PRIOR_SITES)
        if usual > 0:
            numbers = rounded(np.array([usual, variance**0.5, max(within, prior) ** 0.5])).tolist()
            profiles[aspect] = Profile(
                numbers[0], max(numbers[1], 1e-4), numbers[2], tuple(map(encoded, means))
            )
    return profiles
