import logging
import os
import runpy
from dataclasses import dataclass
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pyarrow as pa
import pytest

from helpers import LABELS, MUSEUMS, RELATIONS, TODAY
from hypertools import api
from hypertools.cli.main import main


def pytest_configure(config):
    os.environ["PYTHONWARNINGS"] = ",".join(config.getini("filterwarnings"))


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Run a command in this process."""

    def run(*arguments, status=0):
        capfd.readouterr()
        result = Run(main([str(argument) for argument in arguments]), *capfd.readouterr())
        assert result.status == status, result.err
        return result

    yield run
    logging.getLogger("hypertools").handlers.clear()


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The museums' corpus and index, a model of each kind, and the default model's scores."""
    folder = tmp_path_factory.mktemp("demo")
    api.ingest([MUSEUMS / "sites"], folder / "corpus")
    api.preprocess(folder / "corpus", folder / "index")
    for method in ("weighted", "foil"):
        model = api.learn(folder / "index", LABELS, api.LearnOptions(method))
        api.write_model(model, folder / f"{method}.rules")
    api.write_model(
        api.learn(folder / "index", LABELS, relations=RELATIONS), folder / "pairs.rules"
    )
    api.score_to_file(folder / "weighted.rules", folder / "index", folder / "scores.csv")
    return folder


@pytest.fixture(scope="session")
def index(demo):
    return demo / "index"


@pytest.fixture(scope="session")
def today(tmp_path_factory):
    """The index of the made-up shop and clinic."""
    folder = tmp_path_factory.mktemp("today")
    api.ingest([TODAY / "sites"], folder / "corpus")
    api.preprocess(folder / "corpus", folder / "index")
    return folder / "index"


@pytest.fixture(scope="session")
def truth(tmp_path_factory):
    """The labels of all five museums."""
    write_sites = runpy.run_path(MUSEUMS / "make_sites.py")["write_sites"]
    labels = write_sites(tmp_path_factory.mktemp("museums"))
    return pa.table({"url": [*labels], "label": [*labels.values()]})


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("HYPERTOOLS_DATA"):
        pytest.skip("set HYPERTOOLS_DATA to the folder that holds the real corpora")
    return Path(os.environ["HYPERTOOLS_DATA"])


def real_corpus(name):
    @pytest.fixture(scope="session", name=name)
    def prepared(data, tmp_path_factory):
        import common

        return getattr(common, name)(tmp_path_factory.mktemp(name))

    return prepared


webkb, docs7, blogs, labs, wcxb = map(real_corpus, ("webkb", "docs7", "blogs", "labs", "wcxb"))


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    """A crawl large enough to be cut into several pieces, parts and shards, and one run over it."""
    from generate import generate

    folder = tmp_path_factory.mktemp("generated")
    api.ingest([generate(folder, 1_500, 150)], folder / "corpus", workers=api.Workers(1))
    api.preprocess(folder / "corpus", folder / "index", workers=api.Workers(1))
    api.write_model(api.learn(folder / "index", folder / "labels.csv"), folder / "model.rules")
    api.score_to_file(
        folder / "model.rules", folder / "index", folder / "scores.csv", workers=api.Workers(1)
    )
    api.hubs_to_file(
        folder / "scores.csv", folder / "index", folder / "hubs.csv", workers=api.Workers(1)
    )
    return folder
