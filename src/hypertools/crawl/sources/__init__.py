"""From folders, archives, WARC files and datasets to records."""
