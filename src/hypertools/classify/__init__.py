"""From a crawl to a finished table, in one step."""
