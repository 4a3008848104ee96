"""Every step as a typed call. Tables go in as files or Arrow tables, and come out as Arrow."""

from hypertools.crawl.ingest import Ingested, ingest
from hypertools.crawl.options import IngestOptions
from hypertools.errors import DataError, HypertoolsError, UsageError
from hypertools.evaluate.crossval import crossval
from hypertools.evaluate.curves import curves
from hypertools.evaluate.describing import info
from hypertools.evaluate.evaluation import Evaluation, evaluate
from hypertools.evaluate.exports import export_foil, export_ntriples, export_prolog
from hypertools.evaluate.plots import plot
from hypertools.evaluate.report.building import report
from hypertools.hubs.refining import hubs, hubs_to_file, top_hubs
from hypertools.hubs.shards import HubOptions
from hypertools.learn.learning import learn
from hypertools.learn.options import LearnOptions
from hypertools.learn.suggesting import doubtful_labels, suggest
from hypertools.rules.model import Model
from hypertools.rules.reader import load_model
from hypertools.rules.writer import write_model
from hypertools.score.explaining import Explanation, explain
from hypertools.score.scoring import score, score_to_file
from hypertools.store.scores import read_scores
from hypertools.store.sites import Sites
from hypertools.store.writing import write_table
from hypertools.text.preprocess import Preprocessed, preprocess
from hypertools.workers import Workers

__all__ = [
    "DataError",
    "Evaluation",
    "Explanation",
    "HubOptions",
    "HypertoolsError",
    "IngestOptions",
    "Ingested",
    "LearnOptions",
    "Model",
    "Preprocessed",
    "Sites",
    "UsageError",
    "Workers",
    "crossval",
    "curves",
    "doubtful_labels",
    "evaluate",
    "explain",
    "export_foil",
    "export_ntriples",
    "export_prolog",
    "hubs",
    "hubs_to_file",
    "info",
    "ingest",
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
