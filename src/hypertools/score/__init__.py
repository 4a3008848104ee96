"""Applying a model to an index: scores, explanations and exports."""
