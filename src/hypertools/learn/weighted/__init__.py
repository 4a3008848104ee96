"""The default method: ridge regression over views and places."""
