"""The model, its clauses, the matcher and calibration."""
