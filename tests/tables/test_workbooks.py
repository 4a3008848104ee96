"""Tables written as Excel workbooks."""

import time

import openpyxl
import pyarrow as pa
import pytest

from helpers import LABELS, ONE
from hypertools import api
from hypertools.tables import writer
from hypertools.tables.labels import Labels

TEXTS = [
    *("=1+1", "{=1+1}", "@x", "-2", "007", "1e5", "TRUE", "'quoted", "http://a.example/?a=1&b"),
    *("<r>a & b</r>", "<b>", "two\nlines\there", "\x1b[2J\x00", "_x0041_", "é🙂"),
]


def sheet_of(path):
    return openpyxl.load_workbook(path).active


def test_text_stays_text(tmp_path):
    path = tmp_path / "t.xlsx"
    api.write_table(pa.table({"url": TEXTS, "class": TEXTS, "score": [0.5] * len(TEXTS)}), path)
    cells = sheet_of(path)["A"]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert api.read_scores(path)["url"].to_pylist() == TEXTS


def test_the_sheet_is_ready_to_be_used(tmp_path):
    columns = {"url": ["x" * 30, "y"], "text": ["word " * 99, None], "n": [1, None]}
    api.write_table(pa.table(columns | {"yes": [True, False]}), tmp_path / "t.xlsx")
    sheet = sheet_of(tmp_path / "t.xlsx")
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:D3")
    assert [int(sheet.column_dimensions[c].width) for c in "ABC"] == [31, 60, 5]
    assert [cell.data_type for cell in sheet[2]] == ["s", "s", "n", "b"]
    assert [cell.value for cell in sheet[3]] == ["y", None, None, False]


def test_the_same_rows_give_the_same_bytes(tmp_path):
    table = pa.table({"title": TEXTS})
    api.write_table(table, tmp_path / "a.xlsx")
    time.sleep(2)  # the resolution of a zip file's clock
    writer.write_tables([table[:0], table[:3], table[3:]], tmp_path / "b.xlsx")
    assert (tmp_path / "a.xlsx").read_bytes() == (tmp_path / "b.xlsx").read_bytes()


def test_a_cell_that_is_too_long_is_marked_and_counted(tmp_path, caplog):
    texts = ["a" * 32_767, "b" * 32_768, "🙂" * 20_000]
    api.write_table(pa.table({"text": texts}), tmp_path / "t.xlsx")
    whole, *cut = (cell.value for cell in sheet_of(tmp_path / "t.xlsx")["A"][1:])
    assert whole == texts[0]
    assert cut == ["b" * 32_761 + " [cut]", "🙂" * 16_380 + " [cut]"]
    assert "cut 2 cells to Excel's limit of 32,767 characters, the first in row 3" in caplog.text


def test_scores_come_back_from_a_workbook(demo, tmp_path):
    for name in ("s.xlsx", "s.parquet"):
        api.score_to_file(demo / "weighted.rules", demo / "index", tmp_path / name, workers=ONE)
    assert api.read_scores(tmp_path / "s.xlsx").equals(api.read_scores(tmp_path / "s.parquet"))


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_table_of_pages_comes_back_as_labels(tmp_path, ending):
    urls = [f"http://a.example/{n}" for n in range(3)]
    columns = {"url": urls, "site": ["a.example"] * 3, "title": ["=1+1", '"Label"', "url"]}
    columns |= {"class": ["article", None, "007"], "score": [0.9, None, 1.0]}
    columns |= {"review": ["", "no text", ""], "why": ["a, b", "", "-c"], "group": [1, 2, 1]}
    api.write_table(pa.table(columns), tmp_path / f"t.{ending}")
    labels = Labels(tmp_path / f"t.{ending}")
    assert labels.urls == urls[::2]
    assert [labels.classes[n] for n in labels.label] == ["article", "007"]


def test_too_many_rows_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SHEET_ROWS", 3)
    table = pa.table({"n": [1, 2, 3]})
    with pytest.raises(api.UsageError, match="holds 3 rows, and the table has at least 4"):
        writer.write_tables([table, table[:1]], tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())
    api.write_table(table, tmp_path / "t.xlsx")


@pytest.mark.parametrize("command", ["score", "best", "hubs", "crossval"])
def test_too_many_rows_are_refused_before_the_work(cli, demo, tmp_path, monkeypatch, command):
    model, index, scores = demo / "weighted.rules", demo / "index", tmp_path / "s.parquet"
    api.score_to_file(model, index, scores, workers=ONE)
    arguments = {
        "score": ["score", model, index],
        "best": ["score", model, index, "--best"],
        "hubs": ["hubs", scores, index],
        "crossval": ["crossval", index, "--labels", LABELS],
    }[command]
    arguments += ["-j", "1", "-o", tmp_path / "t.xlsx"]
    cli(*arguments)
    rows = sheet_of(tmp_path / "t.xlsx").max_row - 1
    monkeypatch.setattr(writer, "SHEET_ROWS", rows - 1)
    monkeypatch.setattr(api.Workers, "map", None)
    assert f"has at least {rows:,};" in cli(*arguments, status=2).err
