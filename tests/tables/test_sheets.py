"""Labels and scores as people save them, and tables as we write them."""

import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import LABELS, index_of, rows_of, site
from hypertools import api
from hypertools.rules.file.writer import model_text
from hypertools.store.index import Index
from hypertools.tables.labels import Labels

ROWS = [line.split(",") for line in LABELS.read_text().splitlines()]


def text(rows=ROWS, separator=",", end="\n", encoding="utf-8"):
    return lambda path: path.write_bytes(
        "".join(separator.join(row) + end for row in rows).encode(encoding)
    )


def workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("labels")
    for row in [["Our labels"], [], *([None, *row] for row in ROWS)]:
        sheet.append(row)
    book.save(path)


FORMS = {
    "semicolons": text(separator=";", end="\r\n", encoding="utf-8-sig"),
    "tabs in UTF-16": text(separator="\t", end="\r\n", encoding="utf-16"),
    "old Mac lines": text(end="\r"),
    "columns": text(
        [["Label", "Note", " URL "], *([b, '"café, ""x""\nmore"', a] for a, b in ROWS[1:])],
        encoding="cp1252",
    ),
    "title and gaps": text(
        [["Labels for the museums"], [], ["", ""], *ROWS[:9], ["", ""], [], *ROWS[9:]]
    ),
    "spaces": text([[f" {a} ", f' "{b}" '] for a, b in ROWS]),
    "ragged": text(
        [[*row, *[""] * (n % 3)] for n, row in enumerate(ROWS)] + [["http://harbour.example/"]]
    ),
    "joined files": text([*ROWS[:20], *ROWS[:1], *ROWS[:19:-1]]),
    "mixed case": text(
        [ROWS[0], *([a, b.title() if n % 9 == 0 else b] for n, (a, b) in enumerate(ROWS[1:]))]
    ),
    "other spellings": text(
        [ROWS[0], *([a.replace("http://", "https://WWW.") + "#x", b] for a, b in ROWS[1:])]
    ),
    "no scheme or suffix": text(
        [[a.removeprefix("http://").removesuffix(".html"), b] for a, b in ROWS]
    ),
    "parquet": lambda path: pq.write_table(
        pa.table({"URL": [a for a, _ in ROWS[1:]], "labels": [[b] for _, b in ROWS[1:]]}), path
    ),
    "json lines": text([[json.dumps({"Label": b, "url": a, "n": 1})] for a, b in ROWS[1:]]),
    "xlsx": workbook,
}


@pytest.mark.parametrize("form", FORMS)
def test_each_saved_form_gives_the_same_model(demo, tmp_path, form):
    FORMS[form](tmp_path / "labels")
    assert (
        model_text(api.learn(demo / "index", tmp_path / "labels"))
        == (demo / "weighted.rules").read_text()
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("http://harbour.example/,other\n", "needs a header row"),
        ("url,label\n", "no row with a label"),
        ("url,label,Label\nx,y,z\n", "'label' and 'Label' could each be"),
        ("url,label\nhttp://a.example/x,y,staff\n", "more cells than the header"),
        ('url,label\na,b\n"c,d\ne,f\n', "a quote is misplaced in the row after 'a,b'"),
        ('{"url": "a", "label": "b"}\n{"url"\n', "line 2"),
        ("url,label\nhttp://nowhere.example/,x\n", "no label matches a page.*nowhere.*harbour"),
    ],
)
def test_what_is_wrong_is_named(index, tmp_path, content, cause):
    (tmp_path / "labels.csv").write_text(content)
    with pytest.raises(api.DataError, match=cause):
        api.learn(index, tmp_path / "labels.csv")


def test_labels_without_a_page_are_counted(index, tmp_path, caplog):
    text([*ROWS, ["http://harbour.example/nope", "staff"]])(tmp_path / "labels.csv")
    api.learn(index, tmp_path / "labels.csv", api.LearnOptions("bayes"))
    assert (
        f"1 of {len(ROWS)} labels match no page, such as http://harbour.example/nope" in caplog.text
    )


def test_patterns(tmp_path):
    web = Index(
        index_of(
            tmp_path,
            site(dict.fromkeys(["", "p/", "p/1", "p/2", "p/old/3", "px", "q?id=4", "a_b"], "x")),
        )
    ).load()
    rows = {
        "*": "other",
        "https://www.t.example/p/*": "product",
        "*/old/*": "old",
        "t.example/p/old/*": "old",
    }
    rows |= {"http://t.example/p/2": "gift", "t.example/q?id=*": "query", "t.example/a_*": "under"}
    labelled = Labels(pa.table({"url": [*rows], "label": [*rows.values()]})).match(
        web.url, web.directory
    )
    found = {
        url[17:]: [c for c, has in zip(labelled.classes, row) if has]
        for url, row in zip(web.url.to_pylist(), labelled.positive)
    }
    assert found == {
        "": ["other"],
        "px": ["other"],
        "p/": ["product"],
        "p/1": ["product"],
        "p/2": ["gift"],
        "p/old/3": ["old"],
        "q?id=4": ["query"],
        "a_b": ["under"],
    }


def test_scores_with_decimal_commas_and_spreadsheet_truths(tmp_path):
    (tmp_path / "s.csv").write_text("Score;Class;URL;Predicted\n0,25;a;x;FALSE\n-1,5E-3;b;x;TRUE\n")
    table = api.read_scores(tmp_path / "s.csv")
    assert (table["score"].to_pylist(), table["predicted"].to_pylist()) == (
        [0.25, -0.0015],
        [False, True],
    )


@pytest.mark.parametrize("score", ["", "high", "NaN", "45%"])
def test_a_score_must_be_a_number(tmp_path, score):
    (tmp_path / "s.csv").write_text(f"url,class,score\nx,a,0.5\ny,a,{score}\n")
    with pytest.raises(api.DataError, match="score"):
        api.read_scores(tmp_path / "s.csv")


@pytest.mark.parametrize(("ending", "separator"), [("csv", ","), ("tsv", "\t")])
def test_text_stays_text(tmp_path, ending, separator):
    titles = ["=1+1", "@x", " -2", 'a\tb\nc, "d"', "\x1b[2J\u202eé"]
    api.write_table(pa.table({"title": titles, "n": [-1.5] * 5}), tmp_path / f"t.{ending}")
    written = (tmp_path / f"t.{ending}").read_text()
    assert len(written.splitlines()) == 6
    assert [row["title"] for row in rows_of(written, separator)] == [
        "'=1+1",
        "'@x",
        "'-2",
        'a b c, "d"',
        " [2J é",
    ]
    assert {row["n"] for row in rows_of(written, separator)} == {"-1.5"}


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet"])
def test_scores_come_back_as_they_were_written(tmp_path, ending):
    table = pa.table(
        {
            "url": ['http://a/,";', "http://b/"],
            "class": ["=x", "'-é"],
            "score": [1e-9, 0.5],
            "predicted": [False, True],
        }
    )
    api.write_table(table, tmp_path / f"s.{ending}")
    assert api.read_scores(tmp_path / f"s.{ending}").equals(table)


def test_a_class_in_another_unicode_form_is_the_same_class():
    names = ["café", "café", "cafe\u0301", "\uff43afé", "other"]
    table = pa.table({"url": [f"http://t.example/{n}" for n in range(5)], "label": names})
    assert Labels(table).classes == ["café", "other"]
