"""Every step as a typed call. Tables go in as files or Arrow tables, and come out as Arrow."""

from hypertools.classify.classify import classify, classify_to_file
from hypertools.classify.summary import Classified
from hypertools.crawl.ingest import Ingested, ingest
from hypertools.crawl.options import IngestOptions
from hypertools.crossval.crossval import crossval
from hypertools.errors import DataError, HypertoolsError, UsageError
from hypertools.evaluate.curves import curves
from hypertools.evaluate.evaluate import Evaluation, evaluate
from hypertools.evaluate.plots import plot
from hypertools.explain.explain import Explanation, explain
from hypertools.export.foil import export_foil
from hypertools.export.ntriples import export_ntriples
from hypertools.export.prolog import export_prolog
from hypertools.groups.groups import groups
from hypertools.hubs.hubs import hubs, hubs_to_file, top_hubs
from hypertools.hubs.options import HubOptions
from hypertools.info import info
from hypertools.label.label import label
from hypertools.learn.learn import learn
from hypertools.learn.options import LearnOptions
from hypertools.preparation import Preparation
from hypertools.report.report import report
from hypertools.rules.file.reader import load_model
from hypertools.rules.file.writer import write_model
from hypertools.rules.model import Model
from hypertools.score.score import score, score_to_file
from hypertools.store.sites import Sites
from hypertools.suggest.doubtful_labels import doubtful_labels
from hypertools.suggest.suggest import suggest
from hypertools.tables.scores import read_scores
from hypertools.tables.writer import write_table
from hypertools.text.preprocess import Preprocessed, preprocess
from hypertools.workers.dispatch import Workers

__all__ = [
    "Classified",
    "DataError",
    "Evaluation",
    "Explanation",
    "HubOptions",
    "HypertoolsError",
    "IngestOptions",
    "Ingested",
    "LearnOptions",
    "Model",
    "Preparation",
    "Preprocessed",
    "Sites",
    "UsageError",
    "Workers",
    "classify",
    "classify_to_file",
    "crossval",
    "curves",
    "doubtful_labels",
    "evaluate",
    "explain",
    "export_foil",
    "export_ntriples",
    "export_prolog",
    "groups",
    "hubs",
    "hubs_to_file",
    "info",
    "ingest",
    "label",
    "learn",
    "load_model",
    "plot",
    "preprocess",
    "read_scores",
    "report",
    "score",
    "score_to_file",
    "suggest",
    "top_hubs",
    "write_model",
    "write_table",
]
