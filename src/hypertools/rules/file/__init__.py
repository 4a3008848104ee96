"""Reading and writing the rules file."""
