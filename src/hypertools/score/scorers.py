"""The scorer for each form of model, and opening a model for use on an index."""

import logging
from collections.abc import Callable

from hypertools.errors import DataError, UsageError
from hypertools.files.paths import PathLike
from hypertools.methods import Form
from hypertools.rules.file.reader import load_model
from hypertools.rules.model import Model
from hypertools.score.bayes_scorer import BayesScorer
from hypertools.score.clause_scorer import ClauseScorer, fields_of
from hypertools.score.evidence import Scorer
from hypertools.score.knn_scorer import KnnScorer
from hypertools.score.weight_scorer import WeightScorer
from hypertools.store.index import Index
from hypertools.store.stems import INSTALLED_STEMMER
from hypertools.tables.reader import source_name

log = logging.getLogger(__name__)

_SCORERS: dict[Form, Callable[[Model], Scorer]] = {
    Form.WEIGHTS: WeightScorer,
    Form.LOG_ODDS: BayesScorer,
    Form.EXAMPLES: KnnScorer,
    Form.CLAUSES: ClauseScorer,
}


def scorer_for(model: Model) -> Scorer:
    return _SCORERS[model.form](model)


def fields_needed(model: Model) -> set[str]:
    return fields_of(model) if model.form is Form.CLAUSES else scorer_for(model).fields


def open_model(source: Model | PathLike, index: Index, name: str = "") -> Model:
    """A model that can be used on this index: their words must have been cut and stemmed alike."""
    model = load_model(source)
    name = name or ("the model" if isinstance(source, Model) else source_name(source))
    if not model.targets:
        raise DataError(f"{name}: holds only hub patterns; use it with `hypertools hubs --model`")
    # The default method reads every word, so stop words make no difference to it.
    for key in ("language",) if model.form is Form.WEIGHTS else ("language", "stop_words"):
        own, other = model.settings.get(key, index.settings[key]), index.settings[key]
        if own != other:
            raise DataError(
                f"{name}: was learned with {key} {own}, but {index.name} has {other};"
                f" preprocess both with the same --{key.replace('_', '-')}"
            )
    _agree_on_stems(model, name, index)
    if not index.has("markup") and "markup" in fields_needed(model):
        raise DataError(
            f"{name}: reads markup, which {index.name} lacks; ingest and preprocess the crawl again"
        )
    return model


def _agree_on_stems(model: Model, name: str, index: Index) -> None:
    wanted = model.settings.get("stemmer")
    if wanted == INSTALLED_STEMMER:
        index.use_installed_stemmer()
    elif wanted is None and index.stemmer and "language" in model.settings:
        log.info(
            "%s: does not name its stemmer; if that was not %s, a few rules will not fire until you"
            " learn again",
            name,
            index.stemmer,
        )
    elif wanted not in (None, index.stemmer):
        log.warning(
            "%s: has the stems of %s, which is not installed, so a few rules may not fire; learn"
            " again",
            name,
            wanted,
        )


def require_classes(model: Model) -> Model:
    if model.is_relational:
        raise UsageError("--model is a model of relations, and this command needs one of classes")
    return model
