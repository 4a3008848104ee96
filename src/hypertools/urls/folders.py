"""The folder that a page stands in."""

import pyarrow as pa
import pyarrow.compute as pc


def folders(urls: pa.Array) -> pa.Array:
    """The folder that each page stands in. That of `/people/ann/` is `/people/`."""
    paths = pc.replace_substring_regex(urls, r"(/index\.[a-z]+|/)?(\?.*)?$", "", max_replacements=1)
    return pc.replace_substring_regex(paths, r"^[^/]*//[^/]*|[^/]*$", "")
