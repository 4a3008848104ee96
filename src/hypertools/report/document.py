"""Filling the templates. Whatever goes into them is text, apart from our own style and script."""

import hashlib
from base64 import b64encode
from importlib.resources import files as package_files
from typing import Any
from urllib.parse import urlencode

from hypertools.choices import STARTER_MODEL
from hypertools.evaluate.multiclass import NONE
from hypertools.messages import counted, plain_text
from hypertools.report.contents import Contents
from hypertools.report.hubs import hubs_section
from hypertools.report.measures import measures_section

# They are joined into one module, and each may use those before it.
_SCRIPTS = ("data", "elements", "address", "csv", "corrections", "editor", "sites", "pages", "main")


def document(contents: Contents) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: plain_text(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"counted": counted, "figure": _figure, "digest": _digest}
    environment.globals |= {
        "pages_where": _pages_where,
        "NONE": NONE,
        "STARTER_MODEL": STARTER_MODEL,
    }
    return environment.get_template("report.html").render(
        **vars(contents),
        measures=measures_section(contents.evaluations) if contents.evaluations else None,
        hubs=hubs_section(contents.pages, contents.findings),
        data=contents.packed(),
        style=_static("report.css"),
        script="".join(_static(f"{name}.js") for name in _SCRIPTS),
    )


def _static(name: str) -> str:
    return package_files(__package__).joinpath("static", name).read_text("utf-8")


def _digest(text: str) -> str:
    return b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _figure(value: float | None) -> str:
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def _pages_where(**filters: Any) -> str:
    """The address of the list of pages, with the filters that `static/pages.js` knows."""
    return f"#pages?{urlencode(filters, errors='replace')}"
