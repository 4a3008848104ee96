"""A report of given scores."""

from collections.abc import Mapping, Sequence

from hypertools.choices import DEFAULT_MIN_POSITIVES, DEFAULT_TITLE
from hypertools.crossval.crossval import model_file
from hypertools.errors import DataError, UsageError
from hypertools.evaluate.evaluate import evaluate, named_systems
from hypertools.files import files
from hypertools.files.guard import guarding, note_input
from hypertools.files.paths import PathLike
from hypertools.report.contents import Contents
from hypertools.report.document import document
from hypertools.report.findings import findings_of, no_findings
from hypertools.report.labelled import PageLabels
from hypertools.report.pages import Pages
from hypertools.report.rivals import Rival
from hypertools.report.rules import rules_section
from hypertools.rules.model import Model
from hypertools.score.scorers import open_model
from hypertools.store.index import Index
from hypertools.tables.labels import Labels, LabelSource
from hypertools.tables.reader import TableSource
from hypertools.tables.scores import SCORES, read_scores
from hypertools.workers.dispatch import ALL_CORES, Workers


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
    workers: Workers = ALL_CORES,
) -> None:
    """Write one HTML file that needs nothing else. Further systems are compared with the first.

    `model` is a rules file, or the folder of `crossval --models`.
    """
    if model is not None and index is None:
        raise UsageError("--model needs --index, the index that was scored")
    if classes and labels is None:
        raise UsageError("--class chooses the classes to measure, and needs --labels")
    files.check_writable(output)
    tables = {name: read_scores(source, SCORES) for name, source in named_systems(scores).items()}
    pages, *others = (Pages.of(table, name) for name, table in tables.items())
    opened = None if index is None else Index(index)
    page_labels, evaluations = PageLabels.none(pages), []
    if labels is not None:
        truth = Labels.of(labels)
        page_labels = PageLabels.of(pages, truth, opened)
        evaluations = evaluate(
            tables, truth, classes=classes, min_positives=min_positives, index=index
        )
    findings, rules = no_findings(len(pages)), None
    if opened:
        models = {} if model is None else _models(model, opened, pages.folds)
        findings = findings_of(pages, opened, models, workers)
        if models:
            rules = rules_section(models[pages.folds[0]], opened, pages, page_labels.is_mistake)
    rivals = [Rival.of(other, pages) for other in others]
    contents = Contents(
        title, pages, findings, page_labels, evaluations, rivals, rules, opened is not None
    )
    files.write_text(output, document(contents))


def _models(source: Model | PathLike, index: Index, folds: Sequence[str]) -> dict[str, Model]:
    """The model of each fold."""
    if isinstance(source, Model) or not files.is_folder(str(source)):
        return dict.fromkeys(folds, _of_classes(source, index))
    for entry in files.listing(str(source)):
        if entry.extension == "rules":
            note_input(f"{source}/{entry.base_name}")
    if not all(folds):
        raise DataError(f"{source}: is a folder of models, but the scores have no fold column")
    return {fold: _of_classes(model_file(source, fold), index) for fold in folds}


def _of_classes(source: Model | PathLike, index: Index) -> Model:
    if (model := open_model(source, index)).is_relational:
        name = "the model" if isinstance(source, Model) else source
        raise DataError(f"{name}: is a model of relations, and a report shows classes of pages")
    return model
