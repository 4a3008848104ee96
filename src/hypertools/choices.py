"""The values that options take, and their defaults. Light, so that `--help` costs nothing."""

# The kinds of evidence that `--without` removes and `--with` adds.
EVIDENCE = ("text", "title", "headings", "url", "anchors", "links", "markup")
UNLABELLED = ("ignore", "negative")
HEURISTICS = ("gain", "m-estimate")
WEIGHTINGS = ("bn", "bt", "an", "at", "ln", "lt")
SITE_RULES = ("host", "domain", "source")
PARSERS = ("turbohtml", "bs4")
HUB_ALGORITHMS = ("auto", "1", "2", "3")
HUB_PATTERNS = ("best", "all")
CURVES = ("micro", "macro", "s-cut", "r-cut")

DEFAULT_UNLABELLED, DEFAULT_PARSER = UNLABELLED[0], PARSERS[0]
DEFAULT_CURVES = CURVES[:2]
DEFAULT_LANGUAGE = "english"
DEFAULT_MIN_POSITIVES = 1
DEFAULT_SUGGESTIONS = 20
DEFAULT_TITLE = "Page classes"
DEFAULT_NAMESPACE = "urn:hypertools:"
STARTER_MODEL = "builtin:page-types"
