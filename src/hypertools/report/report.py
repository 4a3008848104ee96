"""Putting the report together."""

import hashlib
import json
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files as package_files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import find_strings, strings, to_numpy
from hypertools.choices import DEFAULT_MIN_POSITIVES, DEFAULT_TITLE
from hypertools.crossval.crossval import model_file
from hypertools.errors import DataError, UsageError
from hypertools.evaluate.evaluate import evaluate, named_systems
from hypertools.files import files
from hypertools.files.guard import guarding, note_input
from hypertools.files.paths import PathLike
from hypertools.messages import counted
from hypertools.report import quality, reasons
from hypertools.report.markup import Html, join, note, tag
from hypertools.report.pages import Pages
from hypertools.rules.model import Model
from hypertools.score.scorers import open_model, scorer_for
from hypertools.score.verdicts import Judge
from hypertools.store.index import Index
from hypertools.tables.labels import Labels, LabelSource
from hypertools.tables.reader import TableSource
from hypertools.tables.scores import SCORES, has_only_best, read_scores
from hypertools.urls.addresses import Addresses

_CHECKED_PAGES = 500
_SCORE_TOLERANCE = 0.006  # a spreadsheet may have rounded the scores


@guarding()
def report(
    scores: Sequence[TableSource] | Mapping[str, TableSource],
    output: PathLike,
    *,
    labels: LabelSource | None = None,
    model: Model | PathLike | None = None,
    index: PathLike | None = None,
    classes: Sequence[str] = (),
    min_positives: int = DEFAULT_MIN_POSITIVES,
    title: str = DEFAULT_TITLE,
) -> None:
    """Write one HTML file that needs nothing else. Its single pages are those of the first system.

    `model` is a rules file, or the folder of `crossval --models`.
    """
    if model is not None and index is None:
        raise UsageError("--model needs --index, the index that was scored")
    if classes and labels is None:
        raise UsageError("--class chooses the classes to measure, and needs --labels")
    files.check_writable(output)
    tables = {name: read_scores(source, SCORES) for name, source in named_systems(scores).items()}
    name, table = next(iter(tables.items()))
    opened = None if index is None else Index(index)
    truth = None if labels is None else Labels.of(labels)
    pages = Pages.of(table, name, truth, opened)
    model_of_fold = _models(model, opened) if model is not None and opened else None

    if model_of_fold and opened:
        _check_origin(table, name, model_of_fold, opened)
    sections: dict[str, Html] = {}
    if truth:
        evaluations = evaluate(
            tables, truth, classes=classes, min_positives=min_positives, index=index
        )
        sections["Measures"] = quality.measures(evaluations)
        if ranked := [evaluation for evaluation in evaluations if evaluation.truth.is_ranked]:
            sections["Curves"] = quality.precision_and_recall(ranked)
        sections["Confusion"] = quality.confusion(evaluations[0])
    sections["Sites"] = quality.make_up(pages)
    if opened:
        if model_of_fold:
            sections["Rules"] = reasons.rules(model_of_fold(pages.folds[0]), opened)
        if not has_only_best(table):
            sections["Hubs"] = reasons.hubs(table, opened)
    if truth:
        sections["Mistakes"] = reasons.mistakes(pages, opened, model_of_fold)
    sections["Pages"] = Html(_asset("pages.html"))
    size = f"{counted(len(pages.urls), 'page')} of {counted(len(pages.sites), 'site')}"
    summary = f"{size}, as scored in {name}."
    files.write_text(output, _document(title, summary, sections, pages))


def _models(model: Model | PathLike, index: Index) -> Callable[[str], Model]:
    is_folder = not isinstance(model, Model) and files.is_folder(str(model))
    for entry in files.listing(str(model)) if is_folder else ():
        if entry.extension == "rules":
            note_input(f"{model}/{entry.base_name}")

    @cache
    def of_fold(fold: str) -> Model:
        if is_folder and not fold:
            raise DataError(f"{model}: is a folder of models, but the scores have no fold column")
        found = open_model(model_file(str(model), fold) if is_folder else model, index)
        if found.is_relational:
            raise DataError(
                f"{model}: is a model of relations, and a report shows classes of pages"
            )
        return found

    return lambda fold: of_fold(fold if is_folder else "")


def _check_origin(
    table: pa.Table, name: str, model_of_fold: Callable[[str], Model], index: Index
) -> None:
    """Score one site of each fold again: only the model that made the scores can explain them."""
    folds = table["fold"] if "fold" in table.column_names else pa.repeat("", len(table))
    column = "unrefined" if "unrefined" in table.column_names else "score"
    for fold in folds.unique().to_pylist():
        rows, model = table.filter(pc.equal(folds, fold)), model_of_fold(fold)
        if "answer" in rows.column_names:  # answers have moved the scores of their sites
            answered = rows["site"].filter(pc.not_equal(rows["answer"], ""))
            if not len(rows := rows.filter(pc.invert(pc.is_in(rows["site"], answered.unique())))):
                continue
        sites = index.sites_of(rows["url"].unique().to_pylist())
        if not len(sites := sites[sites >= 0]):
            raise DataError(
                f"{name}: scores no page of {index.name}; give the index that was scored"
            )
        scorer = scorer_for(model)
        web = index.load(index.first_sites(_CHECKED_PAGES, np.unique(sites)), scorer.fields)
        page = Addresses(rows["url"].to_pylist()).find_once(web.directory)
        target = find_strings(strings(model.targets), rows["class"].cast(pa.string()))
        difference = Judge.of(model, index).verdicts(web).scored.score[page, target] - to_numpy(
            rows[column]
        )
        if (target < 0).any() or (np.abs(difference[page >= 0]) > _SCORE_TOLERANCE).any():
            cure = "the folder of `crossval --models`" if fold else "the model that made them"
            raise DataError(f"{name}: these scores were not made by --model; give {cure}")


def _asset(name: str) -> str:
    return package_files(__package__).joinpath(name).read_text("utf-8")


def _document(title: str, summary: str, sections: Mapping[str, Html], pages: Pages) -> str:
    style, script = _asset("report.css"), _asset("report.js")
    style_hash, script_hash = (
        b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (style, script)
    )
    # Even if some text slipped through unescaped, the browser would run and fetch nothing.
    policy = (
        f"default-src 'none'; img-src data:; style-src 'sha256-{style_hash}';"
        f" script-src 'sha256-{script_hash}'"
    )
    data = json.dumps(pages.as_data(), separators=(",", ":")).replace("<", "\\u003c")
    menu = tag("nav", *(tag("a", name, href=f"#{name.lower()}") for name in sections))
    body = (
        tag("section", tag("h2", name), content, id=name.lower())
        for name, content in sections.items()
    )
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'{tag("title", title)}<link rel="icon" href="data:,"><style>{style}</style>\n'
        f"{tag('header', tag('h1', title), note(summary), menu)}\n{tag('main', join(body))}\n"
        f'<script type="application/json" id="data">{data}</script>\n'
        f"<script>{script}</script></html>\n"
    )
