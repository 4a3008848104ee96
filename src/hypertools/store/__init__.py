"""The corpus and the index: on disk, and in memory."""
