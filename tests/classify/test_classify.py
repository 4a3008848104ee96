"""One command from a crawl to a table."""

import json
import re
import shutil
from importlib import resources

import numpy as np
import openpyxl
import pyarrow as pa
import pytest

from helpers import LABELS, MUSEUMS, ONE, TODAY, needs, rows_of, shell, write_files
from hypertools import api
from hypertools.choices import STARTER_MODEL

SITES = TODAY / "sites"
TRUTH = {row["url"]: row["label"] for row in rows_of((TODAY / "labels.csv").read_text(), ",")}
COLUMNS = ["url", "site", "title", "class", "score", "review", "why", "group"]
ANSWER = pa.table({"url": ["http://larkfield.example/events/*"], "label": ["event"]})


def decided(table):
    rows = table.to_pylist()
    return [(r["url"], r["class"] * r.get("predicted", True), r["score"]) for r in rows]


@pytest.mark.parametrize("options", [{}, {"labels": ANSWER}, {"precision": 0.95}])
def test_it_gives_what_the_chain_gives(today, options):
    table = api.classify(SITES, **options)
    assert table.column_names == COLUMNS
    assert decided(table) == decided(api.score(STARTER_MODEL, today, best=True, **options))
    for source in (today, today.parent / "corpus"):
        assert api.classify(source, workers=ONE, **options).equals(table)


def test_the_starter_model_knows_todays_pages(today):
    rows = api.classify(today).to_pylist()
    assert np.mean([row["class"] == TRUTH[row["url"]] for row in rows]) > 0.85
    assert all(row["why"] and "_" not in row["why"] for row in rows)


def test_the_starter_model_is_small_and_names_no_page():
    text = resources.files("hypertools.rules").joinpath("page-types.rules").read_bytes()
    model = api.load_model(STARTER_MODEL)
    assert len(text) <= 2_000_000
    assert (len(model.targets), len(model.seen.fingerprints)) == (10, 0)
    assert b"://" not in text


def test_labels_of_other_classes_are_learned_from(cli, index, tmp_path):
    said = cli("classify", MUSEUMS / "sites", "--labels", LABELS, "-o", tmp_path / "t.parquet").err
    assert "learning from the labels alone" in said
    chain = api.score(api.learn(index, LABELS), index, best=True, labels=LABELS)
    assert decided(api.classify(index, labels=LABELS)) == decided(chain)


def test_it_ends_with_the_counts_and_the_next_command(cli, today, tmp_path):
    api.write_table(ANSWER, tmp_path / "a.csv")
    run = cli("classify", today, "--labels", tmp_path / "a.csv", "--precision", "0.99")
    rows = rows_of(run.out)
    assert "correcting builtin:page-types" in run.err
    assert f"{sum(row['class'] == 'event' for row in rows)} event" in run.err
    assert f"{sum(bool(row['review']) for row in rows)} need a look" in run.err
    assert f"hypertools label {today} --model {STARTER_MODEL} -o {tmp_path}/a.csv" in run.err
    assert all(row["review"] and "Perhaps" in row["why"] for row in rows if not row["class"])


def test_text_is_the_main_text(cli, today):
    rows = [*map(json.loads, cli("classify", SITES, "--text").out.splitlines())]
    products = [row for row in rows if "/products/" in row["url"]]
    assert all(re.split(r" \W ", row["title"])[0] in row["main_text"] for row in products)
    assert not any("cookies" in row["main_text"] for row in products)
    assert "give the crawl itself" in cli("classify", today, "--text", status=1).err


def test_a_page_without_text_has_no_class(tmp_path):
    write_files(tmp_path, {"t.example/a.html": "<div id=app></div>", "t.example/b.html": "<p>Hi"})
    row = api.classify(tmp_path).to_pylist()[0]
    assert (row["class"], row["review"], row["why"]) == ("", "no text", "It has no text")


@pytest.mark.parametrize("keep", ["kept", "sites/kept"])
def test_keep_is_used_again_until_the_crawl_changes(cli, tmp_path, keep):
    sites = shutil.copytree(SITES, tmp_path / "sites")
    arguments = "classify", sites, "--keep", tmp_path / keep
    first, second = cli(*arguments), cli(*arguments)
    assert ("used again" in first.err, "used again" in second.err) == (False, True)
    assert first.out == second.out
    page = sites / "fernhill.example" / "products" / "whetstone" / "index.html"
    page.write_text(page.read_text().replace("Whetstone", "Strop"))
    assert "Strop" in cli(*arguments).out
    assert "used again" not in cli(*arguments, "--site", "fernhill.example").err
    assert api.info(tmp_path / keep / "index")


def test_slips_are_refused_before_the_crawl_is_read(cli, tmp_path):
    shutil.copy(TODAY / "labels.csv", tmp_path)
    missing = tmp_path / "missing.warc"
    assert "between 0 and 1" in cli("classify", missing, "--precision", "95", status=2).err
    assert "holds labels" in cli("classify", missing, "-o", tmp_path / "labels.csv", status=1).err
    assert "builtin:page-types" in cli("classify", missing, "--model", "builtin:x", status=2).err


def test_guesses_that_come_back_unchanged_are_not_taken_for_answers(today):
    rows = api.classify(today).to_pylist()
    edited = [{**rows[0], "class": "forum"}, *rows[1:]]
    again = api.classify(today, labels=pa.Table.from_pylist(edited)).to_pylist()
    assert (again[0]["class"], again[0]["why"]) == ("forum", "You labelled it")
    assert again[1:] == rows[1:]


def test_a_workbook_that_was_saved_again_is_not_replaced(cli, today, tmp_path):
    arguments = "classify", today, "-o", tmp_path / "t.xlsx"
    cli(*arguments), cli(*arguments)
    openpyxl.load_workbook(tmp_path / "t.xlsx").save(tmp_path / "t.xlsx")
    assert "holds labels" in cli(*arguments, status=1).err


@pytest.mark.parametrize("precision", [0.9, 0.95, 0.99])
def test_each_site_keeps_to_the_precision_by_its_own_scores(today, index, precision):
    for source in (today, index):
        kept = [
            row for row in api.classify(source, precision=precision).to_pylist() if row["class"]
        ]
        for site in {row["site"] for row in kept}:
            scores = [row["score"] for row in kept if row["site"] == site]
            assert len(scores) - sum(scores) <= (1 - precision) * (len(scores) + 10) + 1e-9


def test_its_table_can_be_evaluated(today):
    table = api.classify(today)
    right = np.mean([row["class"] == TRUTH[row["url"]] for row in table.to_pylist()])
    [found] = api.evaluate([table], TODAY / "labels.csv")
    assert found.measures["best_class"]["micro_recall"] == pytest.approx(right, abs=1e-3)


@needs("soffice")
def test_the_workbook_goes_through_libreoffice_and_comes_back_as_labels(cli, tmp_path):
    sites = shutil.copytree(SITES / "fernhill.example", tmp_path / "sites" / "fernhill.example")
    (sites / "sum.html").write_text("<title>=1+1</title><p>One and one")
    cli("classify", sites.parent, "-o", tmp_path / "pages.xlsx")
    book = openpyxl.load_workbook(tmp_path / "pages.xlsx")
    next(row for row in book.active if row[2].value == "=1+1")[3].value = "forum"
    book.save(tmp_path / "corrected.xlsx")
    convert = f"soffice -env:UserInstallation=file://{tmp_path}/profile --headless --convert-to"
    shell(f"{convert} xlsx --outdir saved pages.xlsx corrected.xlsx", tmp_path)
    sheet = openpyxl.load_workbook(tmp_path / "saved" / "pages.xlsx", data_only=True).active
    assert "=1+1" in [cell.value for cell in sheet["C"]]
    rows = rows_of(cli("classify", sites.parent, "--labels", tmp_path / "saved/corrected.xlsx").out)
    assert [row["url"] for row in rows if row["class"] == "forum"] == [
        "http://fernhill.example/sum.html"
    ]


def test_several_crawls_of_one_site_teach_together(tmp_path, today):
    sites = shutil.copytree(SITES, tmp_path / "sites")
    for page in sites.rglob("*.html"):
        page.write_text(page.read_text().replace('class="', 'class="new-'))
    api.classify(sites, preparation=api.Preparation(keep=tmp_path / "new"))
    indexes, labels = [today, tmp_path / "new" / "index"], TODAY / "labels.csv"
    assert set(api.learn(indexes, labels).targets) == set(TRUTH.values())
    # A site's two crawls stay in one fold, or each would give the other's labels away.
    rows = api.crossval(indexes, labels).to_pylist()
    assert len({(row["url"], row["fold"]) for row in rows}) == len(TRUTH)
