"""The settings of one `ingest`, and the site that they give a URL."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from hypertools.choices import DEFAULT_PARSER, PARSERS, SITE_RULES
from hypertools.crawl.sources.columns import Columns
from hypertools.errors import UsageError
from hypertools.store.sites import ALL_SITES, Sites
from hypertools.urls.identity import host_of, typed_url


@dataclass(frozen=True)
class IngestOptions:
    """How to read a crawl. Each field is the `ingest` option of the same name."""

    site_by: str | None = None
    base_url: str | None = None
    parser: str = DEFAULT_PARSER
    url_column: str | None = None
    html_column: str | None = None
    sites: Sites = ALL_SITES

    def __post_init__(self) -> None:
        if self.site_by not in (None, *SITE_RULES):
            raise UsageError(f"--site-by {self.site_by}: choose host, domain or source")
        if self.parser not in PARSERS:
            raise UsageError(f"--parser {self.parser}: choose turbohtml or bs4")
        if self.base_url is not None and not typed_url(self.base_url):
            raise UsageError(f"--base-url {self.base_url}: not a URL such as https://example.org/")

    @property
    def columns(self) -> Columns:
        return Columns(self.url_column, self.html_column)

    def site_of(self, url: str, stated: str, source: str) -> str:
        """`stated` is the site that the source itself gives the page, if any."""
        if self.site_by == "source":
            return source
        if self.site_by is None and stated:
            return stated
        host = host_of(url) or source
        return _domain(host) if self.site_by == "domain" else host


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


@lru_cache(4096)
def _domain(host: str) -> str:
    name = host if host.endswith("]") else host.rsplit(":", 1)[0]
    is_address = name.endswith("]") or name.rpartition(".")[2].isdigit()
    return name if is_address else str(_suffixes().privatesuffix(name) or name)
