"""What the benchmarks share: the data, running a process under measurement, and tables."""

import compileall
import os
import subprocess
import sys
import tarfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hypertools import api
from hypertools.workers.dispatch import ALL_CORES

ROOT = Path(__file__).resolve().parent.parent
HYPERTOOLS = [sys.executable, "-m", "hypertools", "--quiet"]
WEBKB_CLASSES = ("student", "course", "faculty", "project")
# As pip does for every library. Where Python may not write bytecode, each run would compile anew.
compileall.compile_dir(ROOT / "src", quiet=1)


@dataclass(frozen=True)
class Cost:
    """Seconds of wall and CPU time, and the megabytes of the largest single process."""

    wall: float
    cpu: float
    memory: float


def measure(*command, stdin=None, stdout=subprocess.DEVNULL):
    # A small launcher, since a child's peak memory starts at that of the process that forks it.
    launcher = [sys.executable, "-S", str(ROOT / "benchmarks" / "launch.py")]
    done = subprocess.run(
        [*launcher, *map(str, command)],
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return Cost(*map(float, done.stderr.split()[-3:]))


def hypertools(*arguments):
    return measure(*HYPERTOOLS, *arguments)


def peer(script, *arguments):
    return measure(sys.executable, ROOT / "benchmarks" / "peers" / script, *arguments)


def in_turn(*costs):
    return Cost(sum(c.wall for c in costs), sum(c.cpu for c in costs), max(c.memory for c in costs))


def data_file(name):
    if not (folder := os.environ.get("HYPERTOOLS_DATA")):
        sys.exit(f"set HYPERTOOLS_DATA to the folder that holds {name}")
    return Path(folder) / name


def unpacked(name, out):
    """The archive's one top folder, unpacked under `out`."""
    folder = out / name.partition(".")[0].removesuffix("-data")
    if not folder.exists():
        with tarfile.open(data_file(name)) as archive:
            archive.extractall(out, filter="data")
    return folder


@dataclass(frozen=True)
class Corpus:
    """A labelled corpus, ready to learn from. It is always measured with `options`."""

    name: str
    corpus: Path
    index: Path
    labels: Path
    classes: tuple = ()
    without: tuple = ()
    min_positives: int = 1
    folds: int | None = None  # of whole sites; with None, each site is left out in turn
    has_whole_sites: bool = True  # false if a site has only a page or two

    @property
    def options(self):
        return [
            *(f"--class={c}" for c in self.classes),
            *(f"--without={view}" for view in self.without),
        ]

    def learn_options(self, method=None, without=(), **options):
        return api.LearnOptions(method, self.classes, [*self.without, *without], **options)

    def crossval(self, method=None, *, models=None, workers=ALL_CORES, **options):
        options = self.learn_options(method, **options)
        return api.crossval(
            self.index, self.labels, options, folds=self.folds, models=models, workers=workers
        )

    def evaluate(self, *tables):
        return api.evaluate(
            tables,
            self.labels,
            classes=self.classes,
            min_positives=self.min_positives,
            index=self.index,
        )

    def accuracy_and_f1(self, scores):
        """Both of each labelled page's best class.

        Accuracy is averaged over the sites if they are whole. Macro F1 is over all pages.
        """
        [found] = self.evaluate(scores)
        truth = found.truth
        score, positive = (x.reshape(len(truth.urls), -1) for x in (truth.score, truth.positive))
        is_right = positive[np.arange(len(score)), score.argmax(1)]
        if self.has_whole_sites:
            site_of = dict(zip(scores["url"].to_pylist(), scores["site"].to_pylist()))
            sites = np.array([site_of[url] for url in truth.urls.to_pylist()])
            is_right = [is_right[sites == site].mean() for site in np.unique(sites)]
        return float(np.mean(is_right)), found.measures["best_class"]["macro_f1"]

    def figures(self, scores):
        """The two that it is known by: accuracy and macro F1, or else mAP and F1."""
        if self.folds:
            return self.accuracy_and_f1(scores)
        [found] = self.evaluate(scores)
        return found.map, found.f1


def prepared(name, source, out, *options, labels=None, reuse=False, **facts):
    corpus, index = out / f"{name}-corpus", out / f"{name}-index"
    if not (reuse and index.exists()):
        hypertools("ingest", source, "-o", corpus, *options)
        hypertools("preprocess", corpus, "-o", index)
    return Corpus(name, corpus, index, labels or corpus / "labels.csv", **facts)


def webkb(out, reuse=False):
    archive = data_file("webkb-data.gtar.gz")
    return prepared(
        "WebKB", archive, out, "--exclude-site=misc", reuse=reuse, classes=WEBKB_CLASSES
    )


def _from_archive(name, source, out, *options, **facts):
    folder = unpacked(f"{name}.tar.xz", out)
    return prepared(name, folder / source, out, *options, labels=folder / "labels.csv", **facts)


def docs7(out, reuse=False):
    """Its labels were derived from its URLs, so no system may read them."""
    return _from_archive("docs7", "mirror", out, reuse=reuse, without=("url",), min_positives=5)


def blogs(out, reuse=False):
    return _from_archive("blogs", "mirror", out, reuse=reuse, folds=5)


def labs(out, reuse=False):
    return _from_archive("labs", "mirror", out, reuse=reuse, folds=5)


def wcxb(out, reuse=False):
    """A site is a domain, so that no fold learns from another host of a domain that it scores."""
    return _from_archive(
        "wcxb", "pages.jsonl", out, "--site-by=domain", reuse=reuse, folds=5, has_whole_sites=False
    )


def print_table(title, header, rows):
    """As Markdown, ready for the docs."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def timed(call, *arguments, **options):
    start = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - start
