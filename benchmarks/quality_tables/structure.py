"""What is found without labels: each page's main text, and a site's groups."""

import json
import lzma
import re
from collections import Counter

import numpy as np
import pyarrow.parquet as pq

import common
from hypertools.features.groups import groups
from hypertools.store.index import Index
from hypertools.urls.addresses import Addresses


def _word_f1(found, wanted):
    found, wanted = (Counter(re.findall(r"\w+", text.lower())) for text in (found, wanted))
    words = found.total() + wanted.total()
    return 2 * (found & wanted).total() / words if words else 1.0


def word_f1(corpus, column):
    """Of a column of wcxb's pages, averaged over the pages. A page that was skipped has no text."""
    with lzma.open(common.data_file("wcxb-main-text.jsonl.xz"), "rt", encoding="utf-8") as file:
        truth = [json.loads(line) for line in file]
    pages = Addresses([row["url"] for row in truth]).find(Index(corpus.index).directory())
    texts = [*pq.read_table(corpus.corpus / "pages", columns=[column])[column].to_pylist(), ""]
    return np.mean([_word_f1(texts[page], row["main_text"]) for page, row in zip(pages, truth)])


def main_text(bench):
    return {f"`{column}`": [word_f1(bench.corpus, column)] for column in ("text", "main_text")}


def group_figures(web, labels, *, by_folder=True):
    """The share of the labelled pages that have their group's commonest class, and how many
    groups hold 90% of the median site's pages."""
    group = groups(web, by_folder=by_folder)
    by_class = np.zeros(labels.positive.shape)
    np.add.at(by_class, group, labels.positive)
    needed = []
    for own in np.split(group, web.site_offsets[1:-1]):
        held = np.cumsum(sorted(Counter(own).values(), reverse=True))
        needed.append(1 + np.searchsorted(held, 0.9 * len(own)))
    return by_class.max(1).sum() / labels.known.sum(), int(np.ceil(np.median(needed)))


def purity(bench):
    return {
        f"`{place}`": group_figures(bench.web, bench.labels, by_folder=place == "group")
        for place in ("group", "lookalikes")
    }
