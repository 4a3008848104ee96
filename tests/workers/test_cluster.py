"""The same tables from one process, two, a Dask cluster and S3. All servers are on loopback."""

import json
import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, contextmanager

import pyarrow.fs as pafs
import pytest

from helpers import COMMAND, contents, wait_for

OUTPUTS = ("corpus", "index", "scores.csv", "hubs.csv")
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(*arguments, environment=None):
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)],
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def s3():
    """The environment that leads to a private S3 server, and its file system."""
    endpoint = f"http://127.0.0.1:{(port := free_port())}"
    with running("moto.server", "-H", "127.0.0.1", "-p", port):
        wait_for(lambda: listening(port))
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            urllib.request.Request(f"{endpoint}/bucket", method="PUT")
        )
        keys = {
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
        }
        environment = {
            **os.environ,
            **keys,
            "AWS_ENDPOINT_URL_S3": endpoint,
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        yield (
            environment,
            pafs.S3FileSystem(
                access_key="test", secret_key="test", region="us-east-1", endpoint_override=endpoint
            ),
        )


@pytest.fixture
def cluster(s3, tmp_path):
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    with ExitStack() as stack:
        stack.enter_context(running("dask", "scheduler", "--port", port, *LOOPBACK))
        wait_for(lambda: listening(port))
        worker = (
            "dask",
            "worker",
            address,
            "--nthreads",
            1,
            "--no-nanny",
            "--local-directory",
            tmp_path,
            *LOOPBACK,
        )
        yield address, [stack.enter_context(running(*worker, environment=s3[0])) for _ in range(2)]


def pipeline(generated, crawl, out, *options, environment=None):
    steps = (
        ["ingest", crawl],
        ["preprocess", f"{out}/corpus"],
        ["score", generated / "model.rules", f"{out}/index"],
        ["hubs", f"{out}/scores.csv", f"{out}/index"],
    )
    for step, output in zip(steps, OUTPUTS):
        with subprocess.Popen(
            [*COMMAND, "-q", *step, "-o", f"{out}/{output}", *options], env=environment
        ) as run:
            yield run
        assert run.returncode == 0


def assert_same(folder, generated):
    assert len(json.loads((generated / "index" / "_manifest.json").read_text())["parts"]) > 3
    expected = {
        name: data for name, data in contents(generated).items() if name.startswith(OUTPUTS)
    }
    assert contents(folder) == expected


def test_two_processes(generated, tmp_path):
    assert len([*pipeline(generated, generated / "crawl.warc.gz", tmp_path, "--jobs", "2")]) == 4
    assert_same(tmp_path, generated)


def test_a_cluster_that_loses_a_worker(generated, cluster, tmp_path):
    address, workers = cluster
    for number, run in enumerate(
        pipeline(generated, generated / "crawl.warc.gz", tmp_path / "out", "--scheduler", address)
    ):
        if number == 1:
            wait_for(lambda: any(tmp_path.glob("out/.index.partial/tables/*/*")))
            workers[0].kill()
            assert run.poll() is None
    assert_same(tmp_path / "out", generated)


def test_classify_on_a_cluster_that_loses_a_worker(generated, cluster, tmp_path):
    (address, workers), out = cluster, tmp_path / "out"
    command = [*COMMAND, "-q", "classify", generated / "crawl.warc.gz", "--text"]
    subprocess.run([*command, "--jobs", "1", "-o", tmp_path / "alone.csv"], check=True)
    out.mkdir()
    with subprocess.Popen([*command, "--scheduler", address, "-o", out / "t.csv"]) as run:
        wait_for(lambda: any(out.glob("*/corpus/_manifest.json")))
        workers[0].kill()
        assert run.poll() is None
    assert run.returncode == 0
    assert contents(out) == {"t.csv": (tmp_path / "alone.csv").read_bytes()}


def test_a_cluster_that_loses_its_scheduler(demo, tmp_path):
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    command = [*COMMAND, "preprocess", demo / "corpus", "-o", tmp_path / "index"]
    with running("dask", "scheduler", "--port", port, *LOOPBACK) as scheduler:
        wait_for(lambda: listening(port))
        with subprocess.Popen([*command, "--scheduler", address], stderr=subprocess.PIPE) as run:
            assert b"waiting for a Dask worker" in run.stderr.readline()
            scheduler.kill()
            said = run.stderr.read().decode()
    assert (run.returncode, said.count("\n"), "scheduler was lost" in said) == (1, 1, True), said
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("where", ["local", "cluster"])
def test_s3(generated, s3, request, tmp_path, where):
    environment, system = s3
    pafs.copy_files(
        str(generated / "crawl.warc.gz"),
        "bucket/crawls/crawl.warc.gz",
        destination_filesystem=system,
    )
    options = (
        ["--scheduler", request.getfixturevalue("cluster")[0]]
        if where == "cluster"
        else ["--jobs", "2"]
    )
    source = "s3://bucket/crawls" + "/crawl.warc.gz" * (where == "cluster")
    assert (
        len(
            [
                *pipeline(
                    generated, source, f"s3://bucket/{where}", *options, environment=environment
                )
            ]
        )
        == 4
    )
    (tmp_path / "copy").mkdir()
    pafs.copy_files(f"bucket/{where}", str(tmp_path / "copy"), source_filesystem=system)
    assert_same(tmp_path / "copy", generated)
    again = subprocess.run(
        [*COMMAND, "ingest", source, "-o", f"s3://bucket/{where}/corpus"],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (again.returncode, "is finished" in again.stderr) == (1, True)
    scores, index = (f"s3://bucket/{where}/{name}" for name in ("scores.csv", "index"))
    for output in (scores, f"{index}/pages/part-00000.parquet"):
        command = [*COMMAND, "hubs", scores, index, "-o", output, *options]
        over = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert (over.returncode, "is an input" in over.stderr) == (2, True)


def test_without_dask_the_option_says_how_to_get_it(demo, cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = cli(
        "preprocess",
        demo / "corpus",
        "-o",
        tmp_path / "index",
        "--scheduler",
        "tcp://127.0.0.1:1",
        status=2,
    )
    assert 'pip install ".[dask]"' in result.err
