"""Pages and results in other programs' formats."""
