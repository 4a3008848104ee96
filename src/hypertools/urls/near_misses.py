"""Other spellings to try for URLs that name no page. Each function maps an array of URLs."""

import pyarrow as pa
import pyarrow.compute as pc


def with_single_slashes(urls: pa.Array) -> pa.Array:
    """Most servers read `/a//b` as `/a/b`."""
    return pc.replace_substring_regex(urls, "([^:/])//+", r"\1/")


def without_query(urls: pa.Array) -> pa.Array:
    return pc.list_element(pc.split_pattern(urls, "?", max_splits=1), 0)


def as_wget_saves(urls: pa.Array) -> pa.Array:
    """wget unescapes a file's name, even where that changes the meaning of the URL."""
    has_escape = pc.match_substring(urls, "%")
    names = urls.filter(has_escape)
    for character in "&=+?%":
        names = pc.replace_substring_regex(names, f"(?i)%{ord(character):X}", character)
    return pc.replace_with_mask(urls, has_escape, names)


def with_other_suffix(urls: pa.Array) -> pa.Array:
    """With the `.html` that `wget -E` adds, or without it."""
    added = pc.binary_join_element_wise(urls, ".html", "")
    return pc.if_else(pc.ends_with(urls, ".html"), pc.utf8_slice_codeunits(urls, 0, -5), added)
