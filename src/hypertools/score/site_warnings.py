"""Warnings of sites whose scores deserve less trust."""

import logging

import numpy as np

from hypertools.messages import counted
from hypertools.score.verdicts import Verdicts
from hypertools.store.web import Web

log = logging.getLogger(__name__)
_LEAST_PAGES_TO_WARN = 5
_LEAST_ODD_PAGES_TO_WARN = 20


def warn_of_sites(web: Web, verdicts: Verdicts) -> None:
    is_large = web.site_sizes >= _LEAST_PAGES_TO_WARN
    lacks_text = web.site_means(web.has_text) < 0.5
    for site in np.flatnonzero(lacks_text & (is_large | (len(is_large) < _LEAST_PAGES_TO_WARN))):
        log.warning(
            "%s: most pages have no text, and get no class; if scripts fill them in, crawl the site"
            " with a browser, as Browsertrix or Playwright does",
            web.site_names[site],
        )
    is_unfamiliar = (web.site_sums(verdicts.is_unfamiliar) > 0) & (
        web.site_sums(verdicts.is_answered) == 0
    )
    for site in np.flatnonzero(is_unfamiliar & is_large & ~lacks_text):
        log.warning(
            "%s: is an unfamiliar site, unlike those that the model learned from, so its scores are"
            " modest; answer a few questions with `hypertools label`",
            web.site_names[site],
        )

    is_odd = (
        verdicts.is_odd
        & web.has_text
        & (web.site_sums(verdicts.is_answered | verdicts.is_unfamiliar) == 0)[web.site]
    )
    counts = web.site_sums(is_odd)
    for site in np.flatnonzero(counts >= _LEAST_ODD_PAGES_TO_WARN):
        log.warning(
            "%s: %s are in groups unlike any that the model learned from, so their scores are"
            " modest; one is %s",
            web.site_names[site],
            counted(int(counts[site]), "page"),
            web.url[int((is_odd & (web.site == site)).argmax())],
        )
