"""How `crossval` makes its folds."""

import pytest

from helpers import LABELS, topical
from hypertools import api

BAYES = api.LearnOptions("bayes")
WORDS = {"news": "reporter said today", "shop": "price buy cart"}


def sites_by_fold(table):
    rows = table.group_by("fold", use_threads=False).aggregate([("site", "distinct")]).to_pylist()
    return {row["fold"]: sorted(row["site_distinct"]) for row in rows}


def test_sites_are_dealt_out_in_the_order_of_their_names(index):
    assert sites_by_fold(api.crossval(index, LABELS, BAYES, folds=2)) == {
        "fold-1": ["harbour.example", "quarry.example"],
        "fold-2": ["meadow.example", "railway.example"],
    }


@pytest.mark.parametrize(("sites", "folds"), [(50, 50), (51, 10), (1001, 10)])
def test_many_sites_get_ten_folds(tmp_path, sites, folds):
    cells = [(f"s{n}", *[*WORDS.items()][n % 3 > 0], 1) for n in range(sites)]
    index, labels = topical(tmp_path, cells, noise=3)
    table = api.crossval(index, [*labels.values()], BAYES)
    assert (len(sites_by_fold(table)), len(table)) == (folds, 2 * sites)


def test_one_site_gets_folds_of_pages_that_never_see_their_labels(tmp_path):
    cells = [("a", name, words, 20) for name, words in WORDS.items()]
    index, labels = topical(tmp_path, cells)
    table = api.crossval(index, labels["a"], BAYES, models=tmp_path / "models")
    assert (len(sites_by_fold(table)), len(table)) == (10, 80)
    [found] = api.evaluate([api.hubs(table, index)], labels["a"])
    assert ([*found.cells["news"]], found.map > 0.9) == (["a.example"], True)
    seen = api.score(tmp_path / "models" / "fold-3.rules", index, best=True).to_pylist()
    assert {row["url"] for row in seen if not row["label_seen"]} == {
        row["url"] for row in table.to_pylist() if row["fold"] == "fold-3"
    }


def test_two_ways_to_fold_do_not_go_together(index):
    with pytest.raises(api.UsageError, match="give one"):
        api.crossval(index, LABELS, folds=2, leave_out=1)
