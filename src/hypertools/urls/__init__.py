"""Which URLs are the same page, what a pattern covers, and where a link leads."""
