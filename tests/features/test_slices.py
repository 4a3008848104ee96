"""A very large site is read a slice of its pages at a time, with the same results."""

import numpy as np
import pytest
from scipy.sparse import vstack

from helpers import ROOT
from hypertools import api
from hypertools.arrays.runs import Excerpts, Runs
from hypertools.features import word_counts, words
from hypertools.features.views import VIEWS
from hypertools.store.index import Index
from hypertools.store.web import ALL_FIELDS

FOLDER = ROOT / "tests" / "stored" / "2-folders"


@pytest.mark.parametrize("view", ["text", "content_opening", "contexts", "anchor_shapes"])
def test_slices_make_up_the_whole(monkeypatch, view):
    web, source = Index(FOLDER / "index").load(np.array([0]), ALL_FIELDS), VIEWS[view].source
    whole = source.features(web)
    monkeypatch.setattr(word_counts, "_WORDS_AT_ONCE", 20)
    monkeypatch.setattr(words, "_SLICES_KEPT", 1)
    parts = [*source.in_slices(web)]
    assert source.pairs or len(parts) > 1
    assert all(np.array_equal(part.keys, whole.keys) for part in parts)
    assert np.array_equal(vstack([part.matrix for part in parts]).toarray(), whole.matrix.toarray())


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_site_in_slices_is_classified_the_same(monkeypatch, jobs):
    one_site = api.Sites(only=Index(FOLDER / "index").sites["site"].to_pylist()[:1])
    how = api.Preparation(api.IngestOptions(sites=one_site))
    whole = api.classify(FOLDER / "index", preparation=how)
    monkeypatch.setattr(word_counts, "_WORDS_AT_ONCE", 20)
    monkeypatch.setattr(words, "_SLICES_KEPT", 1)
    assert api.classify(FOLDER / "index", preparation=how, workers=api.Workers(jobs)) == whole


def test_excerpts_agree_with_lists():
    rows = [[[1, 2], [], [3]], [], [[4], [5, 6, 7]], [[8]]]
    kept = np.array([True, True, False, False, True, False])
    blocks = Runs(np.array([0, 3, 3, 5, 6]), np.array([len(b) for row in rows for b in row]))
    excerpts = Excerpts(Runs(np.array([0, 3, 3, 7, 8]), np.arange(1, 9)), blocks, kept)
    wanted = [[1, 2], [], [5, 6, 7], []]
    assert [excerpts.row(row).tolist() for row in range(4)] == wanted
    assert excerpts.between(slice(1, 4)).to_arrow().to_pylist() == wanted[1:]
    assert excerpts.to_arrow().to_pylist() == wanted
