"""Files that a release wrote still open whole, and still mean the same. Never rewrite them."""

import re
from functools import cache

import pytest

from helpers import ROOT
from hypertools import api

STORED = ROOT / "tests" / "stored"
MODELS = sorted(STORED.glob("*/*.rules"))
LIMITS = STORED / "1-limits"
# Above the noise of 32-bit sums, and below what the least change to a definition does.
TOLERANCE = 1e-5

# The names of format 1. They are spelled out, since later formats add more.
VIEWS = """text opening opening_pairs text_shapes text_shape_pairs title title_pairs title_shapes
    headings first_heading url anchors anchor_shapes contexts context_shapes outgoing_anchors
    outgoing_anchor_shapes size size_rank standing url_shape"""
PLACES = "page linking_pages linked_pages mutual_pages beside_pages unlinked_page"
BAG_VIEWS = "text title headings url anchors"
BAG_PLACES = "page neighbours page_and_neighbours"
PAGE_TRAITS = "many_links_in many_links_out"
LINK_TRAITS = """all_words_capitalised alphanumeric_word names_its_target returned same_folder
    leads_down leads_up"""
NUMBERS = "bias unlinked_bias slope offset share threshold single"
# The names that format 2 added.
VIEWS_2 = """content content_opening passages short_texts top_heading description folders
    list_headings hierarchy layout shares tag_pairs text_tags classes declared_types link_counts
    position build"""
PLACES_2 = "parent_page child_pages group lookalikes"
CLAUSE_VIEWS_2 = """top_heading folders short_texts declared_types classes tag_pairs build
    parent_title"""
WEIGHT_PLACE, WEIGHT_VIEW = r"^weight\(\w+, (\w+),", r"^weight\(\w+, \w+, (\w+),"


@pytest.fixture(scope="module")
def new_index(tmp_path_factory):
    @cache
    def make(folder, language):
        index = tmp_path_factory.mktemp("stored") / "index"
        api.preprocess(folder / "corpus", index, language=language)
        return index

    return make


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


@pytest.mark.parametrize(
    ("models", "pattern", "names"),
    [
        pytest.param("weighted", WEIGHT_VIEW, VIEWS, id="views"),
        pytest.param("weighted", WEIGHT_PLACE, PLACES, id="places"),
        pytest.param("weighted", r"other_classes, (\w+)", "some none", id="other classes"),
        pytest.param("weighted", r"\(labels, (\w+)", "exclusive overlapping", id="labels"),
        pytest.param("bayes", WEIGHT_VIEW, BAG_VIEWS, id="bayes views"),
        pytest.param("bayes", WEIGHT_PLACE, BAG_PLACES, id="bayes places"),
        pytest.param("knn", WEIGHT_VIEW, f"{BAG_VIEWS} label", id="knn views"),
        pytest.param("knn", WEIGHT_PLACE, BAG_PLACES, id="knn places"),
        pytest.param("knn", r"term_weighting, (\w+)", "b a l", id="term weightings"),
        pytest.param("pilfs", WEIGHT_VIEW, BAG_VIEWS, id="predicate views"),
        pytest.param(
            "foil",
            r"has\(\w+, (\w+),",
            f"{BAG_VIEWS} trait anchor context link_trait",
            id="clause views",
        ),
        pytest.param("foil", r", trait, (\w+)", PAGE_TRAITS, id="page traits"),
        pytest.param("foil", r", link_trait, (\w+)", LINK_TRAITS, id="link traits"),
        pytest.param("", r"\\\+ (\w+)\(", "has link_to is_a bayes", id="negations"),
        pytest.param("", r"^(?!setting)(\w+)\(\w+, [-\d.]+\)\.$", NUMBERS, id="numbers"),
    ],
)
def test_stored_models_use_every_name_of_format_1(models, pattern, names):
    text = "".join(path.read_text("utf-8") for path in LIMITS.glob(f"{models}*.rules"))
    assert set(re.findall(pattern, text, re.MULTILINE)) == set(names.split())


@pytest.mark.parametrize(
    ("pattern", "names"),
    [(WEIGHT_VIEW, VIEWS_2), (WEIGHT_PLACE, PLACES_2), (r"has\(\w+, (\w+),", CLAUSE_VIEWS_2)],
    ids=["views", "places", "clause views"],
)
def test_stored_models_use_every_name_that_format_2_added(pattern, names):
    text = "".join(path.read_text("utf-8") for path in STORED.glob("2-folders/*.rules"))
    assert set(re.findall(pattern, text, re.MULTILINE)) >= set(names.split())


@pytest.mark.parametrize("name", ["1-limits/foil", "1-limits/pilfs", "2-folders/foil"])
def test_each_stored_literal_holds_for_some_pages_and_not_for_others(name):
    """These models have a class for each kind of literal, so that none hides behind another."""
    rows = api.read_scores(STORED / f"{name}.parquet").to_pylist()
    assert {(row["class"], row["predicted"]) for row in rows} == {
        (row["class"], predicted) for row in rows for predicted in (False, True)
    }


@pytest.mark.parametrize("made", ["stored", "anew"])
@pytest.mark.parametrize("rules", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_stored_model_gives_its_stored_scores(rules, made, new_index):
    folder, model = rules.parent, api.load_model(rules)
    language = model.settings["language"]
    index = folder / ("index" if language == "english" else f"index-{language}")
    if made == "anew":
        index = new_index(folder, language)
    classes = None
    if model.is_relational:
        classes = folder / ("classes.parquet" if folder == LIMITS else "weighted.parquet")
    stored = api.read_scores(rules.with_suffix(".parquet"))
    found = api.read_scores(api.score(rules, index, classes=classes))
    assert found["score"].to_numpy() == pytest.approx(stored["score"].to_numpy(), abs=TOLERANCE)
    inexact = ["score", "rule"]
    assert found.drop_columns(inexact).to_pydict() == stored.drop_columns(inexact).to_pydict()


def test_stored_folders_and_patterns():
    folder = STORED / "1"
    assert api.info(folder / "corpus")["pages"] == api.info(folder / "index")["pages"] == 31
    options = api.HubOptions("3", model=folder / "foil.rules")
    assert len(api.hubs(folder / "foil.parquet", folder / "index", options)) == 4 * 31


def test_stored_folders_of_format_2_mean_what_new_ones_do():
    corpus, index = STORED / "2-folders" / "corpus", STORED / "2-folders" / "index"
    assert api.info(corpus)["pages"] == api.info(index)["pages"] == 39
    anew = api.classify(corpus, text=True)  # preprocesses the stored corpus
    assert anew.drop_columns("main_text") == api.classify(index)
    assert all(anew["main_text"].to_pylist())
