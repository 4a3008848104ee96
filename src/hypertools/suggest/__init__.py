"""Choosing the pages most worth labelling."""
