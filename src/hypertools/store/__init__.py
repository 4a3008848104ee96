"""The tables on disk, and their shapes in memory."""
