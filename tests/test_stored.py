"""Files that a release wrote still open whole, and still mean the same. Never rewrite them."""

import pytest

from helpers import ROOT
from hypertools import api

STORED = sorted((ROOT / "tests" / "stored").iterdir())
MODELS = [path for folder in STORED for path in sorted(folder.glob("*.rules"))]


def test_every_method_has_a_stored_model():
    assert {api.load_model(path).method for path in MODELS} == {
        "weighted",
        "foil",
        "pilfs",
        "hybrid",
        "bayes",
        "knn",
        "path-mcp",
    }


@pytest.mark.parametrize("rules", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model_gives_its_stored_scores(rules, tmp_path):
    api.preprocess(rules.parent / "corpus", tmp_path / "index")
    classes = rules.with_name("weighted.parquet") if api.load_model(rules).is_relational else None
    stored = api.read_scores(rules.with_suffix(".parquet")).to_pylist()
    for index in (rules.parent / "index", tmp_path / "index"):
        found = api.read_scores(api.score(rules, index, classes=classes)).to_pylist()
        assert [row["score"] for row in found] == pytest.approx(
            [row["score"] for row in stored], abs=1e-4
        )
        assert [{**row, "score": 0, "rule": 0} for row in found] == [
            {**row, "score": 0, "rule": 0} for row in stored
        ]


@pytest.mark.parametrize("folder", STORED, ids=lambda path: path.name)
def test_stored_folders_and_patterns(folder):
    assert api.info(folder / "corpus")["pages"] == api.info(folder / "index")["pages"] == 31
    options = api.HubOptions("3", model=folder / "foil.rules")
    assert len(api.hubs(folder / "foil.parquet", folder / "index", options)) == 4 * 31
