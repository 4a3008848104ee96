"""The installed command does the main job, away from the checkout."""

import shutil
import site
import sys
import zipfile

import pytest

from helpers import LABELS, MUSEUMS, ROOT, TODAY, shell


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


@pytest.mark.parametrize("source", ["dist/*.whl", "dist/*.tar.gz", "git+file://$PWD/project"])
def test_installed(built, tmp_path, source):
    offline = "--no-deps --no-build-isolation --no-index"
    shell(
        f"python -m pip install -q {offline} --target {tmp_path}/lib {source}",
        built,
    )
    # Without `site`, the libraries are found but the checkout's own installation is not.
    run = f"{sys.executable} -S lib/bin/hypertools"
    script = f"""{run} ingest {MUSEUMS}/sites -o corpus && {run} preprocess corpus -o index
        {run} learn index --labels {LABELS} | {run} score - index -o scores.csv
        {run} classify {TODAY}/sites -o pages.xlsx && test -s pages.xlsx
        {run} report scores.csv -o report.html && grep -c ',staff,.*,true,' scores.csv"""
    assert (
        int(
            shell(
                script, tmp_path, PYTHONPATH=":".join([f"{tmp_path}/lib", *site.getsitepackages()])
            )
        )
        > 30
    )


def test_the_wheel_says_that_it_is_typed(built):
    assert "hypertools/py.typed" in zipfile.ZipFile(next(built.glob("dist/*.whl"))).namelist()
