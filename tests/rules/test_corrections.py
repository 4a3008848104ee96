"""Later labels and edits of a rules file take effect, or the run says why not."""

import json
import shutil

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from helpers import LABELS, ROOT, index_of, rows_of, site, write_files
from hypertools import api
from hypertools.rules.file.reader import parse_model
from hypertools.rules.file.writer import model_text
from hypertools.rules.wording import weight_in_words

ROWS = rows_of(LABELS.read_text(), ",")
WORDS = {"a": "bike locks", "b": "lock the bikes", "c": "our course", "d": "nothing 2024"}
WEIGHTED = "format_version({}).\nsetting(method, weighted).\ntarget(shop).\n"


def test_a_later_file_replaces_labels_and_says_how_many(index, cli, tmp_path):
    wrong = [{**row, "label": "volunteer"} for row in ROWS if row["label"] == "staff"][:10]
    api.write_table(pa.Table.from_pylist(wrong), tmp_path / "labels" / "round9.csv")
    shutil.copy(LABELS, tmp_path / "labels" / "round10.csv")
    write_files(tmp_path / "labels", {"README.md": "notes", "~$round9.xlsx": "lock"})
    clean = cli("learn", index, "--labels", LABELS).out
    for labels in (["labels/round9.csv", "labels/round10.csv"], ["labels"]):
        run = cli("learn", index, *(f"--labels={tmp_path / name}" for name in labels))
        assert run.out == clean
        assert run.err.count("replaced the labels of 10 pages") == 1


def test_a_later_pattern_replaces_an_earlier_url(index):
    everything = pa.table({"url": ["harbour.example/*"], "label": ["port"]})
    scores = api.score(api.learn(index, [LABELS, everything]), index)
    [found] = api.evaluate([scores], [LABELS, everything])
    counts = {
        c: m["sites"]["harbour.example"]["positives"] for c, m in found.measures["classes"].items()
    }
    assert counts.pop("port") == 31
    assert set(counts.values()) == {0}


@pytest.mark.parametrize("method", ["weighted", "bayes", "knn"])
@pytest.mark.parametrize("threshold", [0.001, 0.9])
def test_a_threshold_is_the_least_score_that_predicts(index, method, threshold):
    text = model_text(api.learn(index, LABELS, api.LearnOptions(method)))
    model = parse_model(f"{text}threshold(staff, {threshold}).\n", "m")
    rows = api.score(model, index).to_pylist()
    assert all(r["predicted"] == (r["score"] >= threshold) for r in rows if r["class"] == "staff")
    urls = [row["url"] for row in rows if row["predicted"]]
    assert len(urls) == len(set(urls))


def raised(folder, text):
    rows = api.score(parse_model(text, "m"), index_of(folder, site(WORDS))).to_pylist()
    return "".join(r["url"][-1] for r in rows if r["score"] > rows[-1]["score"])


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("term", "pages"),
    [
        ("locks", "ab"),
        ("'Bike'", "ab"),
        ("'bike lock'", "a"),
        ("'Bike-Locks'", "a"),
        ("course", "c"),
        ("cours", "c"),
    ],
)
def test_a_typed_term_means_what_it_says(tmp_path, caplog, version, term, pages):
    text = f"{WEIGHTED.format(version)}weight(shop, page, text, {term}, 1).\n"
    assert (raised(tmp_path, text), caplog.text) == (pages, "")


@pytest.mark.parametrize(("term", "pages"), [("locks", "ab"), ("'Bike'", "ab"), ("cours", "c")])
def test_a_typed_word_in_a_clause(tmp_path, term, pages):
    clause = f"class(A, shop, 1) :- page(A), has(A, text, {term})."
    assert raised(tmp_path, f"format_version(1).\nsetting(method, foil).\n{clause}") == pages


def test_what_learn_wrote_is_read_as_it_stands(demo, caplog):
    for path in [*demo.glob("*.rules"), *(ROOT / "tests" / "stored" / "1").glob("*.rules")]:
        model = api.load_model(path)
        assert len(model.weights) == path.read_text().count("\nweight(")
    assert caplog.text == ""


def test_an_added_rule_holds_for_a_page_that_nothing_links_to(demo, tmp_path):
    index = index_of(tmp_path, site(WORDS))
    for path in (demo / "weighted.rules", ROOT / "tests" / "stored" / "1" / "weighted.rules"):
        model = parse_model(f"{path.read_text()}weight(volunteer, page, text, locks, 9).\n", "m")
        classes = api.score(model, index, best=True)["class"].to_pylist()
        assert [name == "volunteer" for name in classes] == [True, True, False, False]


@pytest.mark.parametrize(
    "line",
    [
        "weight(shop, page, text, '2024', 1).",
        "weight(shop, page, text, 'one two three', 1).",
        "weight(shop, page, title_pairs, bike, 1).",
        "weight(shop, page, text_shapes, 'Smith', 1).",
        "weight(shop, page, size, links_in_near_5, 1).",
        "weight(shop, page, url_shape, 'name:shop', 1).",
        "bias(shpo, 1).",
        "single(shop, 1).",
        "setting(neighbours, 3).",
        "setting(colour, red).",
        "bias(shop, 1).\nbias(shop, 2).",
    ],
)
def test_a_line_that_cannot_take_effect_is_named(caplog, line):
    parse_model(f"{WEIGHTED.format(2)}{line}\n", "m")
    assert "m: line 4 can never take effect" in caplog.text


def test_a_mistyped_setting_is_an_error():
    with pytest.raises(api.DataError, match=r"line 4: .*did you mean mix_trust"):
        parse_model(f"{WEIGHTED.format(2)}setting(mix_trsut, 0).\n", "m")


@pytest.mark.parametrize(
    ("view", "term", "spelling", "says"),
    [
        ("text", "000", "132", 'a number like "132" in its text'),
        ("text_shapes", "Aa", "Collection", 'a capitalised word (such as "Collection") in its'),
        ("title_pairs", "room 00", "Room 12", '"Room" and then a number of two digits'),
        ("first_heading", "staff", "Staff", '"Staff" at the start of its headings'),
    ],
)
def test_a_rule_is_not_said_to_be_its_example(view, term, spelling, says):
    assert weight_in_words("page", view, term, spelling).startswith(f"It has {says}")


def test_a_report_explains_scores_only_by_their_own_model(demo, index, tmp_path):
    for scores in (
        api.score(demo / "foil.rules", index),
        api.crossval(index, LABELS, api.LearnOptions(max_rules=3)),
    ):
        with pytest.raises(api.DataError, match="not made by --model"):
            api.report([scores], tmp_path / "r.html", model=demo / "weighted.rules", index=index)


def test_the_stems_of_another_stemmer_are_made_again(demo, tmp_path):
    old = shutil.copytree(ROOT / "tests" / "stored" / "1" / "index", tmp_path / "index")
    model = api.learn(demo / "index", LABELS, api.LearnOptions(without=["markup"]))
    before = api.score(model, old)
    words = pq.read_table(path := old / "words" / "part-00000.parquet")
    pq.write_table(words.set_column(1, "stem", pc.utf8_lower(words["word"])), path)
    assert "stemmer" not in json.loads((old / "_manifest.json").read_text())["settings"]
    assert api.score(model, old).equals(before)


def test_a_model_of_another_stemmer_says_so(index, caplog):
    api.score(parse_model(f"{WEIGHTED.format(2)}setting(stemmer, snowball_9_9).", "m"), index)
    assert "snowball_9_9, which is not installed" in caplog.text
