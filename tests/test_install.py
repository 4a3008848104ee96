"""The installed command does the main job, away from the checkout."""

import shutil
import site
import sys
import zipfile

import pytest

from helpers import LABELS, MUSEUMS, ROOT, TODAY, shell
from hypertools import api


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    shutil.copytree(
        ROOT / "src",
        folder / "project" / "src",
        ignore=shutil.ignore_patterns("*.egg-info", "__pycache__"),
    )
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder / "project")
    git = "git -c user.name=test -c user.email=test@example.org"
    build = "python -m build --no-isolation -o ../dist"
    shell(
        f"git init -q && git add . && {git} commit -qm x && {build}",
        folder / "project",
    )
    return folder


@pytest.fixture(scope="module", params=["dist/*.whl", "dist/*.tar.gz", "git+file://$PWD/project"])
def installed(built, tmp_path_factory, request):
    """The command, which finds the libraries but not the checkout's own installation."""
    lib, offline = tmp_path_factory.mktemp("lib"), "--no-deps --no-build-isolation --no-index"
    shell(f"python -m pip install -q {offline} --target {lib} {request.param}", built)
    path = ":".join([str(lib), *site.getsitepackages()])
    return f"env PYTHONPATH={path} {sys.executable} -S {lib}/bin/hypertools"


def test_the_steps(installed, tmp_path):
    run = installed
    script = f"""{run} classify {TODAY}/sites -o pages.xlsx --report pages.html
        {run} ingest {MUSEUMS}/sites -o corpus
        {run} preprocess corpus -o index
        {run} learn index --labels {LABELS} | {run} score - index -o scores.csv
        grep -c ',staff,.*,true,' scores.csv"""
    assert int(shell(script, tmp_path)) > 30


def test_classify_on_the_crawls_of_real_tools(installed, data, tmp_path):
    shell(f"tar -xf {data}/crawls.tar.xz --strip-components=1", tmp_path)
    for crawl in ("warc", "wget-k", "httrack", "scrapy/items.jsonl"):
        shell(f"{installed} classify {crawl} -o pages.xlsx", tmp_path)
        classes = api.read_scores(tmp_path / "pages.xlsx")["class"].to_pylist()
        assert classes.count("documentation") > 40, crawl


def test_the_wheel_says_that_it_is_typed(built):
    assert "hypertools/py.typed" in zipfile.ZipFile(next(built.glob("dist/*.whl"))).namelist()
