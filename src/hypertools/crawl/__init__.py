"""From saved crawls to a corpus."""
