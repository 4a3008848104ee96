"""The portraits at the head of a weighted rules file."""

import re

import pyarrow as pa

from helpers import LABELS, index_of, labels_of, rows_of
from hypertools import api
from hypertools.rules.file.reader import parse_model
from hypertools.rules.file.writer import model_text


def test_a_file_opens_with_a_portrait_of_each_class(demo):
    head = (demo / "weighted.rules").read_text().partition("format_version")[0]
    portraits = dict(re.findall(r"^% (\w+)\n((?:%   It .+\.\n)+)", head, re.MULTILINE))
    assert [*portraits] == [*api.load_model(demo / "weighted.rules").targets]
    assert not re.search(r"_|percentile", head)


def test_a_portrait_names_what_sets_a_class_apart_as_the_pages_spell_it(tmp_path):
    texts = {"a": "Welcome to libraries", "b": "Welcome to bakeries"}
    pages = {
        f"http://{host}.example/{kind}{n}": f"<p>{text} at {host}{kind}{n} today"
        for host in "pq"
        for kind, text in texts.items()
        for n in range(6)
    }
    labels = pa.concat_tables(labels_of(f"{host}.example", one=["a*"], two=["b*"]) for host in "pq")
    portraits = api.learn(index_of(tmp_path, pages), labels).portraits
    assert portraits == {
        "one": ['It usually has "libraries" in its text.'],
        "two": ['It usually has "bakeries" in its text.'],
    }


def test_a_portrait_reads_only_the_evidence_that_is_allowed(index):
    model = api.learn(index, LABELS, api.LearnOptions(without=["url", "links", "text"]))
    assert not re.search("address|incoming|in its text", str(model.portraits))


def test_a_classs_name_stays_in_its_comment(index):
    names = {"staff": "/* staff", "volunteer": "it's\u2028target(x)."}
    rows = [
        {**row, "label": names.get(row["label"], row["label"])}
        for row in rows_of(LABELS.read_text(), ",")
    ]
    model = api.learn(index, pa.Table.from_pylist(rows))
    text = model_text(model)
    assert all(line.isprintable() for line in text.split("\n"))
    read = parse_model(text, "m")
    assert (read.targets, read.weights) == (model.targets, model.weights)
