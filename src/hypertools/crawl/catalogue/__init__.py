"""The middle pass of `ingest`: which records are pages, and which URLs lead to each."""
