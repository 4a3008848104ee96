"""The classifier peer: a linear SVM on TF-IDF of every view of a page and of its neighbours.

usage: svm.py learn CORPUS LABELS MODEL     from parsed pages to a pickled model
       svm.py apply MODEL SOURCE SCORES     from raw HTML to scores

Both use a process on each core.
"""

import csv
import pickle
import re
import sys
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import Stemmer
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

WORD = re.compile(r"[^\W\d_]{2,}")
stem = cache(Stemmer.Stemmer("english").stemWord)


def stems(text):
    return [stem(word) for word in WORD.findall(text.lower()) if word not in ENGLISH_STOP_WORDS]


def column_stems(column):
    return [stems(text if isinstance(text, str) else " ".join(text)) for text in column]


def machine(features, column):
    if 0 < column.sum() < len(column):
        return LinearSVC(C=0.5, class_weight="balanced", random_state=0).fit(features, column)
    return None


def plain(url):
    return url.removesuffix("index.html").rstrip("/")


class Views:
    """Each page's stems, view by view, and the links inside its site."""

    def __init__(self, pages, links, with_url=True, spread=map):
        size = len(pages["url"])
        number = {plain(url): n for n, url in enumerate(pages["url"])}
        anchors, contexts, outgoing = ([[] for _ in range(size)] for _ in range(3))
        edges = set()
        for source, target, anchor, context in zip(
            *(links[c] for c in ("source", "target", "anchor", "context"))
        ):
            source, target = number[plain(source)], number.get(plain(target))
            outgoing[source].append(anchor)
            if target not in (None, source) and pages["site"][source] == pages["site"][target]:
                edges.add((source, target))
                anchors[target].append(anchor)
                contexts[target].append(context)
        texts = {name: pages[name] for name in ("text", "title", "headings")}
        texts |= {"anchors": anchors, "contexts": contexts, "outgoing": outgoing}
        if with_url:
            texts["url"] = [url.split("/", 3)[-1] for url in pages["url"]]
        self.stems = dict(zip(texts, spread(column_stems, texts.values())))
        ends = np.array(sorted(edges), np.int32).reshape(-1, 2).T
        self.links = sparse.csr_matrix((np.ones(ends.shape[1]), tuple(ends)), (size, size))


class Svm:
    def features(self, views, rows):
        every = {name: self.words[name].transform(views.stems[name]) for name in self.words}
        text, links = every.pop("text"), views.links
        sizes = [np.ravel(links.sum(0)), np.ravel(links.sum(1)), [*map(len, views.stems["text"])]]
        blocks = [
            text[rows],
            *(normalize(graph[rows] @ text) for graph in (links.T.tocsr(), links)),
        ]
        blocks += [0.5 * matrix[rows] for matrix in every.values()]
        return sparse.hstack([*blocks, 0.2 * np.log1p(np.array(sizes).T[rows])], format="csr")

    def fit(self, views, rows, positive, spread=map):
        """`positive` has a row for each of `rows`, and a column for each class."""
        self.words = {}
        for name, column in views.stems.items():
            training = [column[row] for row in rows]
            if any(training):
                least = 2 if len(rows) > 200 else 1
                self.words[name] = TfidfVectorizer(
                    analyzer=list, sublinear_tf=True, min_df=least
                ).fit(training)
        features = self.features(views, rows)
        self.machines = list(spread(partial(machine, features), positive.T))
        return self

    def margins(self, views, rows):
        features = self.features(views, rows)
        return np.column_stack(
            [
                m.decision_function(features) if m else np.full(len(rows), -9.0)
                for m in self.machines
            ]
        )


def read_corpus(corpus):
    pages, links = pq.read_table(f"{corpus}/pages"), pq.read_table(f"{corpus}/links")
    return pages.to_pydict(), links.select(["source", "target", "anchor", "context"]).to_pydict()


def read_labels(path, urls):
    """The classes, and which page has which."""
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    classes, number = (
        sorted({row["label"] for row in rows}),
        {plain(u): n for n, u in enumerate(urls)},
    )
    positive = np.zeros((len(urls), len(classes)), bool)
    for row in rows:
        if plain(row["url"]) in number:
            positive[number[plain(row["url"])], classes.index(row["label"])] = True
    return classes, positive


def scores_table(urls, sites, classes, margins):
    columns = {"url": urls, "site": sites}
    columns = {
        name: pa.array(values).take(np.arange(margins.size) // len(classes))
        for name, values in columns.items()
    }
    return pa.table({**columns, "class": list(classes) * len(urls), "score": margins.ravel()})


def score_sites(classes, svm, tables):
    pages, links = (table.to_pydict() for table in tables)
    margins = svm.margins(Views(pages, links), np.arange(len(pages["url"])))
    return scores_table(pages["url"], pages["site"], classes, margins)


def whole_sites(pages, links, count=8):
    """The pages and their links, dealt out by site."""
    share = pc.dictionary_encode(pages["site"].combine_chunks()).indices.to_numpy() % count
    for number in np.unique(share):
        own = pages.filter(share == number)
        yield own, links.filter(pc.is_in(links["source"], own["url"].combine_chunks()))


def main(command, *arguments):
    from read_html import pool, read

    if command == "learn":
        corpus, labels, model = arguments
        with pool() as workers:
            pages, links = read_corpus(corpus)
            classes, positive = read_labels(labels, pages["url"])
            rows = np.flatnonzero(positive.any(1))
            views = Views(pages, links, spread=workers.imap)
            svm = Svm().fit(views, rows, positive[rows], workers.map)
        with open(model, "wb") as file:
            pickle.dump((classes, vars(svm)), file)
    else:
        model, source, output = arguments
        svm = Svm()
        with open(model, "rb") as file:
            classes, svm.__dict__ = pickle.load(file)
        with pool() as workers:
            shares = whole_sites(*read(source, workers))
            tables = list(workers.imap(partial(score_sites, classes, svm), shares))
        pq.write_table(pa.concat_tables(tables), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
