"""Refines a scikit-learn text classifier's scores with `hubs`, and measures both.

usage: refine_other_scores.py CORPUS INDEX LABELS
"""

import sys

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from hypertools import api

corpus, index, labels = sys.argv[1:]
pages = pq.read_table(f"{corpus}/pages", columns=["url", "site", "text"])
pages = pages.join(pa.csv.read_csv(labels), "url", join_type="inner")
url, site, text, label = (np.array(pages[name]) for name in ("url", "site", "text", "label"))

classifier = make_pipeline(TfidfVectorizer(), LinearSVC(random_state=0))
margins = cross_val_predict(
    classifier, text, label, groups=site, cv=LeaveOneGroupOut(), method="decision_function"
)

# Three columns are all that `hubs` needs, and the scores can be on any scale.
classes = np.unique(label)
scores = pa.table(
    {"url": url.repeat(len(classes)), "class": np.tile(classes, len(url)), "score": margins.ravel()}
)
for result in api.evaluate({"text": scores, "refined": api.hubs(scores, index)}, labels):
    print(f"{result.name}: mAP {result.map:.3f}")
