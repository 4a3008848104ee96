"""Classify web pages from their words and links. The library's calls are in `hypertools.api`."""

__version__ = "0.3.0"
