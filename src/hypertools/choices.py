"""The names that options take. This module is light, so that `--help` can list them at no cost."""

VIEWS = ("text", "title", "headings", "url", "anchors", "links")
CLAUSE_METHODS = ("foil", "pilfs", "hybrid")
CLASS_METHODS = ("weighted", *CLAUSE_METHODS, "bayes", "knn")
RELATION_METHODS = ("path-mcp", "foil")
UNLABELLED = ("ignore", "negative")
HEURISTICS = ("gain", "m-estimate")
WEIGHTINGS = ("bn", "bt", "an", "at", "ln", "lt")
SITE_RULES = ("host", "domain", "source")
PARSERS = ("turbohtml", "bs4")
HUB_ALGORITHMS = ("auto", "1", "2", "3")
CURVES = ("micro", "macro", "s-cut", "r-cut")
NAMESPACE = "urn:hypertools:"
