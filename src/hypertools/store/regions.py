"""The regions of a page. Their numbers are stored, and so never change."""

from enum import IntEnum, IntFlag


class Region(IntEnum):
    """Up to EXTRA, a region is the page's content. Only MAIN is its `main_text`."""

    MAIN = 0
    LINKS = 1  # a list of links beside a longer text
    EXTRA = 2  # forms, comments, captions and the like
    SHARED = 3  # text that a large part of the site has in the same place
    HEADER = 4
    MENU = 5
    ASIDE = 6
    FOOTER = 7
    DIALOG = 8
    OUTSIDE = 9  # any other part of a page that marks its main element


REGION_NAMES = [region.name.lower() for region in Region]


class BlockFlag(IntFlag):
    """What an index knows of a block of text."""

    TEMPLATE = 1
    CONTENT = 2
    HEADING = 4
    TOP_HEADING = 8  # the first heading of the content, preferring an `h1`
