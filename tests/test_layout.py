"""Imports run one way."""

import ast

from helpers import ROOT

LAYERS = [
    *("errors", "choices", "methods", "messages", "workers", "arrays", "urls", "files", "store"),
    *(
        "tables",
        "crawl",
        "text",
        "features",
        "rules",
        "answers",
        "score",
        "explain",
        "hubs",
        "learn",
    ),
    *(
        "evaluate",
        "info",
        "crossval",
        "export",
        "preparation",
        "groups",
        "report",
        "suggest",
        "label",
        "classify",
    ),
    *("api", "cli", "__main__"),
]


def imports():
    for path in (ROOT / "src" / "hypertools").rglob("*.py"):
        package = path.relative_to(ROOT / "src" / "hypertools").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield from ((package, f"{node.module}.{name.name}") for name in node.names)
            elif isinstance(node, ast.Import):
                yield from ((package, name.name) for name in node.names)


def test_no_layer_imports_a_later_one():
    own = [
        (package, name.split(".")[1])
        for package, name in imports()
        if name.startswith("hypertools.")
    ]
    assert {
        (a, b) for a, b in own if b != "__version__" and LAYERS.index(b) > LAYERS.index(a)
    } == set()


def test_click_and_the_html_parsers_each_stay_in_one_package():
    for library, package in (("click", "cli"), ("turbohtml", "crawl"), ("bs4", "crawl")):
        assert {user for user, name in imports() if name.partition(".")[0] == library} == {package}
