"""Looking at results: measures, cross-validation, plots, the report and exports."""
