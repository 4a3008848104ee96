"""Measures, cross-validation, plots and the report."""
