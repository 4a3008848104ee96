"""How long `label` takes to find its next question, on one large generated site.

usage: questions.py OUT [PAGES]
"""

import logging
import sys
import time
from pathlib import Path

import numpy as np

import common
from generate import generate
from hypertools import api
from hypertools.choices import STARTER_MODEL
from hypertools.score.verdicts import Judge
from hypertools.store.index import Index
from hypertools.suggest.interviews import interview_with_model

QUESTIONS = 30


def main(out, pages="100000"):
    logging.getLogger("hypertools").setLevel(logging.ERROR)
    (folder := Path(out) / f"site-{pages}").mkdir(parents=True, exist_ok=True)
    if not (folder / "index").exists():
        api.ingest([generate(folder, int(pages), int(pages))], folder / "corpus")
        api.preprocess(folder / "corpus", folder / "index")
    index, times = Index(folder / "index"), [time.perf_counter()]
    judge = Judge.of(api.load_model(STARTER_MODEL), index)
    interview = interview_with_model(index, judge, index.shards()[0])
    for number in range(QUESTIONS):
        [question] = interview.ask(1)
        times.append(time.perf_counter())
        interview.answer(question.page, question.guess if number % 3 else f"new {number % 4}")
    first, *later = np.diff(times).tolist()
    row = [f"{seconds:.2f}" for seconds in (first, np.median(later), max(later))]
    common.print_table("Seconds to a question", ["The first", "Median", "Longest"], [row])


if __name__ == "__main__":
    main(*sys.argv[1:])
