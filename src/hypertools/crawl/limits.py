"""Limits on one record, each far above what real sites have. Past one, the record is refused."""

PAGE_BYTES = 32 << 20
# JSON spends up to six bytes on a character that takes two in UTF-8.
ROW_BYTES = 3 * PAGE_BYTES
LINKS_PER_PAGE = 200_000
NESTING = 20_000
REDIRECTS = 20
# gzip never gets past 1,032 to 1, so this stops only xz, bzip2 and zstd files made to explode.
EXPANSION = 2_000
EXPANSION_ALLOWANCE = 256 << 20

TOO_LARGE = f"larger than the limit of {PAGE_BYTES >> 20} MB for a page"
TOO_MANY_LINKS = f"more links than the limit of {LINKS_PER_PAGE:,} for a page"
TOO_DEEP = f"tags nested deeper than the limit of {NESTING:,}"
TOO_COMPRESSED = f"unpacks to more than the limit of {EXPANSION:,} times its size"


class Refused(Exception):
    """A record cannot become a page. The message is its reason in `skipped/`."""


class FalseCut(Exception):
    """A cut in a WARC file turned out to lie inside a record, so it has to be read whole."""
