"""The tables of `quality.py`. Each function gives one corpus's column, as {row: figures}."""
