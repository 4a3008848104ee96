"""The tables that users give and get: labels, relations and scores."""
