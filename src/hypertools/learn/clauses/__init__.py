"""The first-order learners of the papers: FOIL and its relatives."""
