"""From an index and labels to a model, by any method."""

import logging
from collections.abc import Callable
from dataclasses import replace

from hypertools.errors import DataError
from hypertools.learn.baselines.knn import learn_knn
from hypertools.learn.baselines.naive_bayes import learn_bayes
from hypertools.learn.clauses.foil import learn_foil
from hypertools.learn.clauses.hybrid import learn_hybrid
from hypertools.learn.clauses.patterns import learn_patterns
from hypertools.learn.clauses.pilfs import learn_pilfs
from hypertools.learn.clauses.relations import learn_relations
from hypertools.learn.options import LearnOptions
from hypertools.learn.training import Training
from hypertools.learn.weighted.learner import learn_weighted
from hypertools.methods import Form
from hypertools.rules.file.writer import numbered
from hypertools.rules.model import Model, Setting
from hypertools.rules.seen_pages import SeenPages
from hypertools.store.several import IndexSource, open_indexes
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.tables.labels import LabelSource
from hypertools.tables.reader import TableSource
from hypertools.workers.dispatch import ALL_CORES, Workers

log = logging.getLogger(__name__)


_CLASS_LEARNERS: dict[str, Callable[[Training], Model]] = {
    "weighted": learn_weighted,
    "foil": learn_foil,
    "pilfs": learn_pilfs,
    "hybrid": learn_hybrid,
    "bayes": learn_bayes,
    "knn": learn_knn,
}


def fit(training: Training) -> Model:
    """Run the training's method, and stamp the model with what `score` must know of it."""
    web, labels = training.web, training.labels
    if training.relations:
        model = learn_relations(training, training.relations.match(web.directory, web.site))
        kind: dict[str, Setting] = {"learns": "relations"}
        seen = web.key  # every other pair of these sites is a negative example
    else:
        model = _fit_classes(training)
        kind = {"labels": "exclusive" if labels.exclusive else "overlapping"}
        seen = web.key[labels.known]
    if removed := sorted({*training.options.without}):
        kind["without"] = "_".join(removed)
    settings = {"method": training.method, **training.preprocessing, **kind, **model.settings}
    return replace(model, settings=settings, seen=SeenPages.of_keys(seen))


def _fit_classes(training: Training) -> Model:
    positive = training.labels.positive[training.labels.known][:, training.targets]
    if positive.all(0).any() and (positive == positive[0]).all():
        raise DataError(
            f"{training.labels_name}: every labelled training page is"
            f" {training.names[int(positive[0].argmax())]}, so there is nothing to tell it"
            " from; label some other pages, or use --unlabelled negative"
        )
    model = _CLASS_LEARNERS[training.method](training)
    if training.options.patterns:
        model = replace(model, patterns=list(learn_patterns(training)))
    return model


def learn(
    index: IndexSource,
    labels: LabelSource,
    options: LearnOptions | None = None,
    *,
    relations: TableSource | None = None,
    sites: Sites = ALL_SITES,
    workers: Workers = ALL_CORES,
) -> Model:
    """Learn the classes in `labels` or, with `relations`, the relations between their pages.

    `index` may be a list of several. Only the sites that have labels are read. The work stays in
    this process, on as many threads as `workers` has jobs.
    """
    training = Training.open(
        open_indexes(index, sites), labels, relations, options or LearnOptions()
    )
    model = Workers(workers.jobs).call(fit, training)
    if model.form is Form.CLAUSES:
        for target in sorted({*model.targets} - {clause.target for clause in model.clauses}):
            log.warning("no clause was good enough for %s, so it will never be predicted", target)
    return numbered(model)
