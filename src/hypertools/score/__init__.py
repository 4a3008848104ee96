"""Applying a model to an index: scores and explanations."""
