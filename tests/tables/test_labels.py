"""Labels as other tools export them."""

import csv
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import index_of, ingested, site
from hypertools import api
from hypertools.arrays.arrow import strings
from hypertools.store.index import Index
from hypertools.tables.labels import Labels
from hypertools.urls.directory import Directory

A, B = "http://a.example", "http://b.example"


def saved(path, rows):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif path.suffix in (".csv", ".tsv"):
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(rows)
    else:
        objects = [dict(zip(rows[0], row)) for row in rows[1:]]
        if path.suffix == ".parquet":
            pq.write_table(pa.Table.from_pylist(objects), path)
        elif path.suffix == ".json":
            path.write_text(json.dumps(objects, indent=2))
        else:
            path.write_text("".join(f"{json.dumps(row)}\n" for row in objects))
    return path


def read(source):
    labels = Labels(source)
    return [(url, labels.classes[n]) for url, n in zip(labels.urls, labels.label)]


def matched(rows, urls):
    labels = Labels(pa.table({"url": [*rows], "label": [*rows.values()]}))
    labelled = labels.match(strings(urls), Directory.of_urls(urls))
    return {urls[page]: labelled.classes[n] for page, n in zip(*labelled.positive.nonzero())}


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "jsonl", "json", "parquet"])
@pytest.mark.parametrize("start", [A, "a.example", ""])
def test_an_unnamed_url_column_is_the_one_that_holds_urls(tmp_path, ending, start):
    rows = [("CTR", "Top pages", "Site", "Type")]
    rows += [("1.5/2", f"{start}/{n}", "", name) for n, name in enumerate(["post", "category"])]
    assert read(saved(tmp_path / f"l.{ending}", rows)) == [
        (f"{start}/0", "post"),
        (f"{start}/1", "category"),
    ]


def test_urls_win_over_paths_and_titles(tmp_path):
    rows = [("Folder", "Landing", "Label"), ("/x/", f"{A}/x/1", "post")]
    assert read(saved(tmp_path / "l.csv", [*rows, *rows])) == [(f"{A}/x/1", "post")] * 2
    rows = [("Page", "Link", "Label"), ("Our story", f"{A}/x/1", "post")]
    assert read(saved(tmp_path / "l.csv", rows)) == [(f"{A}/x/1", "post")]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("From", "To", "Label"), (A, B, "x")], "'From' and 'To' could each be the url"),
        ([("Name", "Label"), ("Our story", "x")], "needs a header row"),
        ([(f"{A}/1", "category"), (f"{A}/2", "post")], "needs a header row"),
        ([("url", "label"), (A, '[{"start": 3, "labels": ["x"]}]')], "nor a list of choices"),
        ([("url", "label"), (A, '{"choices": ["x"')], "nor a list of choices"),
    ],
)
def test_nothing_is_guessed(tmp_path, rows, cause):
    with pytest.raises(api.DataError, match=cause):
        Labels(saved(tmp_path / "l.csv", rows))


def test_paths_name_the_pages_of_the_one_host_that_has_them_all(caplog):
    urls = [f"{A}/", f"{A}/p/1", f"{A}/q.html", f"{B}/", f"{B}/z"]
    with caplog.at_level("INFO"):
        found = matched({"/": "home", "/p/*": "p", "/q": "q", "/gone": "x"}, urls)
    assert found == {f"{A}/": "home", f"{A}/p/1": "p", f"{A}/q.html": "q"}
    assert "paths are taken as pages of a.example" in caplog.text
    assert matched({"/p/1": "p", "/z/": "z"}, urls) == {f"{A}/p/1": "p", f"{B}/z": "z"}
    for rows in ({"/": "home"}, {"/*": "any"}, {"/": "home", "/p/1": "p", "/z": "z"}):
        with pytest.raises(api.DataError, match=r"several hosts \(a.example, b.example\)"):
            matched(rows, urls)


def test_a_chosen_site_or_a_column_of_hosts_settles_a_path(tmp_path):
    index = index_of(tmp_path, site({"x": "x"}, host="a.example") | site({"x": "x"}, host=B[7:]))
    path = saved(tmp_path / "l.csv", [("Page path", "label"), ("/x", "post")])
    with pytest.raises(api.DataError, match="several hosts"):
        Labels(path).sites_in(Index(index))
    assert Labels(path).sites_in(Index(index, api.Sites(["b.example"]))).tolist() == [1]
    saved(path, [("Hostname", "Page path", "label"), ("www.b.example", "/x", "post")])
    assert Labels(path).sites_in(Index(index)).tolist() == [1]


@pytest.mark.parametrize(
    ("cell", "classes"),
    [
        ({"choices": ["a", "b"]}, ["a", "b"]),
        ([{"choices": ["a"]}, {"choices": ["b"]}], ["a", "b"]),
        (["a", "b"], ["a", "b"]),
        ([{"taxonomy": [["shop", "hats"], ["blog"]]}], ["shop/hats", "blog"]),
    ],
)
@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
def test_a_json_cell_gives_its_choices(tmp_path, cell, classes, ending):
    for form in (json.dumps(cell), repr(cell), *([] if ending == "csv" else [cell])):
        path = saved(tmp_path / f"l.{ending}", [("url", "choice"), (A, form)])
        assert read(path) == [(A, name) for name in classes]


def test_brackets_alone_make_no_list(tmp_path):
    path = saved(tmp_path / "l.csv", [("url", "label"), (A, "[draft]"), (B, "[]")])
    assert read(path) == [(A, "[draft]")]


def test_a_stray_full_stop_is_pointed_out(tmp_path, caplog):
    Labels(saved(tmp_path / "l.csv", [("url", "label"), (A, "post"), (B, "Post.")]))
    assert "'post' and 'Post.' count as different" in caplog.text


MERGED = [(f"{A}/1", "staff"), (f"{A}/2", "staff"), (f"{A}/4", "other")]


def test_a_merged_cell_labels_all_its_rows(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Labels"], ["url", "label"], [], [f"{A}/1", "staff"], [f"{A}/2"], [f"{A}/3"]]
    for row in [[], *rows, [f"{A}/4", "other"]]:
        book.active.append([None, *row])
    for cells in ("B2:C2", "B3:B4", "C3:C4", "C5:C6", "C8:C99", "H1:H9"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "l.xlsx")
    assert read(tmp_path / "l.xlsx") == MERGED


def test_a_merged_cell_of_open_document(tmp_path):
    def row(url, label="", span=1):
        cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p>'
        cell += "</table:table-cell>"
        last = cell.format(f'table:number-rows-spanned="{span}"', label)
        return (
            '<table:table-row><table:table-cell table:number-columns-repeated="2"/>'
            f"{cell.format('', url)}{last if label else '<table:covered-table-cell/>'}"
            "</table:table-row>"
        )

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    rows = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    rows += row("url", "label") + row(f"{A}/1", "staff", 2) + row(f"{A}/2") + row(f"{A}/3")
    with zipfile.ZipFile(tmp_path / "l.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{rows}{row(f"{A}/4", "other")}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read(tmp_path / "l.ods") == MERGED


def test_tsv_with_and_without_quoting(tmp_path):
    notes = [
        ('"Steam" weekend', ""),
        ('"Never closed', ""),
        ("", 'A pipe of 12"'),
        ('"Open', 'shut"'),
        ('"two\nlines"', '"a ""b"""'),
        ('"a\ttab"', ""),
        ('"both\nof\tthem"', ""),
    ]
    lines = [f'{A}/{n}\t{a}\t{b}\t"c{n}"\r\n' for n, (a, b) in enumerate(notes)]
    (tmp_path / "l.tsv").write_text("url\ttitle\tnote\tlabel\r\n" + "".join(lines), newline="")
    assert read(tmp_path / "l.tsv") == [(f"{A}/{n}", f"c{n}") for n in range(len(notes))]


@pytest.mark.parametrize("ending", ["csv", "tsv"])
@pytest.mark.parametrize("word", ["word ", 'a "b",\n'])
def test_a_cell_may_be_long(tmp_path, ending, word):
    rows = [("Top pages", "text", "label"), (A, word * 500_000, "x"), (B, "", "y")]
    assert read(saved(tmp_path / f"l.{ending}", rows)) == [(A, "x"), (B, "y")]


@pytest.mark.parametrize(
    ("typed", "host"),
    [
        ("bücher.example", "bücher.example"),
        ("WWW.BÜCHER.example", "xn--bcher-kva.example"),
        ("xn--bcher-kva.example", "bücher.example"),
        ("straße.example", "straße.example"),
        ("例え.テスト:8080", "例え.テスト:8080"),
    ],
)
def test_a_site_is_chosen_in_its_own_script(tmp_path, typed, host):
    rows = [("url", "html"), (f"http://{host}/", "<p>x"), ("http://strasse.example/", "<p>y")]
    corpus = ingested(tmp_path, saved(tmp_path / "p.jsonl", rows), sites=api.Sites([typed]))
    assert [page["text"] for page in corpus.pages.values()] == ["x"]
