"""Ingest, preprocess and score as one call, with a row for each page."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.numeric import Ints
from hypertools.choices import EVIDENCE, STARTER_MODEL
from hypertools.classify.summary import Classified
from hypertools.errors import DataError, UsageError
from hypertools.explain.why import why
from hypertools.features.groups import groups_by
from hypertools.files import files
from hypertools.files.guard import guarding
from hypertools.files.paths import STANDARD, PathLike, absolute
from hypertools.groups.patterns import group_names
from hypertools.messages import some_of
from hypertools.preparation import Preparation, Prepared, prepared
from hypertools.rules.file.reader import load_model
from hypertools.rules.file.writer import numbered
from hypertools.rules.model import Model
from hypertools.score.review import reviews
from hypertools.score.score import open_answers, verdicts_table
from hypertools.score.scorers import open_model, require_classes
from hypertools.score.site_warnings import warn_of_sites
from hypertools.score.verdicts import Judge, check_precision
from hypertools.store.folders import Folder
from hypertools.store.index import Index
from hypertools.tables.labels import Labels, LabelSource, refuse_to_replace_labels
from hypertools.tables.names import find_name
from hypertools.tables.write_shards import scratch_folder, write_and_tally
from hypertools.tables.writer import check_table_path
from hypertools.workers.dispatch import ALL_CORES, Workers

if TYPE_CHECKING:
    from hypertools.report.classified import ReportDraft

log = logging.getLogger(__name__)


def _first_model(model: Model | PathLike | None, answers: Labels | None) -> Model | None:
    """Read before the crawl is, so that a slip costs no time. None if one is to be learned."""
    if model is not None:
        return require_classes(load_model(model))
    starter = load_model(STARTER_MODEL)
    if not (answers and answers.urls):
        return starter
    if own := [name for name in answers.classes if find_name(starter.targets, name) is None]:
        log.info("learning from the labels alone, since %s lacks %s", STARTER_MODEL, some_of(own))
        return None
    log.info("correcting %s, which has all the classes of the labels", STARTER_MODEL)
    return starter


def _pages(
    index: Index, corpus: Folder | None, judge: Judge, draft: "ReportDraft | None", sites: Ints
) -> pa.Table:
    web = index.load(sites, judge.fields(groups=True), quotes=False)
    verdicts = judge.verdicts(web)
    warn_of_sites(web, verdicts)
    best = verdicts_table(web, verdicts, best=True)[0]
    columns = {
        "url": web.url,
        "site": best["site"],
        "title": web.title,
        "class": pc.if_else(best["predicted"], best["class"], ""),
        "score": best["score"],
        "review": reviews(web, verdicts),
        "why": why(judge, web, verdicts),
        "group": group_names(web, groups_by(web, EVIDENCE if web.markup else ())),
    }
    if draft:
        draft.add(sites, web, verdicts, pa.table(columns))
    if corpus:
        columns["main_text"] = index.addresses(sites, ["main_text"], corpus)["main_text"]
    return pa.table(columns)


@contextmanager
def _job(
    sources: PathLike | Sequence[PathLike],
    output: PathLike,
    model: Model | PathLike | None,
    labels: LabelSource | None,
    precision: float | None,
    text: bool,
    report: PathLike | None,
    how: Preparation,
    workers: Workers,
) -> Iterator[tuple[Callable[[Ints], pa.Table], list[Ints], str]]:
    """What classifies a shard, the shards, and the model's name. The report is written last."""
    check_precision(precision)
    check_table_path(output)
    if report is not None:
        if absolute(report) == absolute(output):
            raise UsageError(f"{report}: is given for both the table and the report")
        files.check_writable(report)
    labels = None if labels is None else Labels.of(labels, allow_empty=True)
    first = _first_model(model, labels)
    name = "" if first is None or isinstance(model, Model) else os.fspath(model or STARTER_MODEL)
    with prepared(sources, how.for_model(first), workers, output) as ready:
        index = ready.index
        check_table_path(output, index.page_count)
        corpus = _corpus_with_text(ready) if text else None
        answers = open_answers(labels, index)
        if first is None:
            from hypertools.learn.learn import fit
            from hypertools.learn.options import LearnOptions
            from hypertools.learn.training import Training

            assert answers
            first = numbered(fit(Training.open(index, answers, None, LearnOptions())))
        judge = Judge.of(open_model(first, index, name), index, answers, precision)
        if report is None:
            yield partial(_pages, index, corpus, judge, None), index.shards(), name
            return
        from hypertools.report.classified import ReportDraft

        with scratch_folder(report, workers) as folder:
            draft = ReportDraft(folder)
            yield partial(_pages, index, corpus, judge, draft), index.shards(), name
            draft.write(index.shards(), judge.model, index, report)


def _corpus_with_text(ready: Prepared) -> Folder:
    corpus = Folder(ready.corpus, "corpus") if ready.corpus else None
    if not (corpus and corpus.has("blocks")):
        raise DataError(
            f"{ready.index.name}: keeps no main text; for --text, give the crawl itself"
        )
    return corpus


@guarding()
def classify(
    sources: PathLike | Sequence[PathLike],
    *,
    model: Model | PathLike | None = None,
    labels: LabelSource | None = None,
    precision: float | None = None,
    text: bool = False,
    report: PathLike | None = None,
    preparation: Preparation | None = None,
    workers: Workers = ALL_CORES,
) -> pa.Table:
    """A row for each page of some crawls, or of a corpus or an index, with its class and why.

    Without a `model`, the starter model is used, unless `labels` have classes that it lacks: then
    one is learned from them. Either way, a labelled page gets its label and pages like it follow.
    """
    how = preparation or Preparation()
    with _job(sources, STANDARD, model, labels, precision, text, report, how, workers) as (
        compute,
        shards,
        _,
    ):
        return pa.concat_tables(workers.map(compute, shards, "classifying"))


@guarding()
def classify_to_file(
    sources: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    model: Model | PathLike | None = None,
    labels: LabelSource | None = None,
    precision: float | None = None,
    text: bool = False,
    report: PathLike | None = None,
    preparation: Preparation | None = None,
    workers: Workers = ALL_CORES,
) -> Classified:
    """As `classify`, but holding only a few shards at a time. Returns the counts."""
    how = preparation or Preparation()
    refuse_to_replace_labels(os.fspath(output), unless_it_has="why")
    with _job(sources, output, model, labels, precision, text, report, how, workers) as (
        compute,
        shards,
        name,
    ):
        return sum(
            write_and_tally(compute, Classified.of, shards, output, workers, "classifying"),
            Classified(model=name),
        )
