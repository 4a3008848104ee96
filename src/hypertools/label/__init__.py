"""Asking a person about pages, one at a time, in a terminal."""
