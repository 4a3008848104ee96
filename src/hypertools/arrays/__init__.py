"""Numeric, string, sparse and graph helpers that know nothing of web pages."""
