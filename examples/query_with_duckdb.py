"""Queries a corpus and its scores with DuckDB: which pages link to the most staff?

usage: query_with_duckdb.py CORPUS SCORES.csv
"""

import sys

import duckdb

corpus, scores = sys.argv[1:]
query = """
    SELECT pages.site, pages.title, count(DISTINCT links.target) AS staff
    FROM read_parquet($pages) AS pages
    JOIN read_parquet($links) AS links ON links.source = pages.url
    JOIN read_csv($scores) AS scores ON scores.url = links.target
    WHERE scores.class = 'staff' AND scores.predicted
    GROUP BY ALL ORDER BY staff DESC, pages.site LIMIT 5
"""
files = {
    "pages": f"{corpus}/pages/*.parquet",
    "links": f"{corpus}/links/*.parquet",
    "scores": scores,
}
for row in duckdb.execute(query, files).fetchall():
    print(*row, sep="\t")
