"""The format versions of the three stored things, and the columns of the stored tables."""

import pyarrow as pa

CORPUS_VERSION = 1
INDEX_VERSION = 1
RULES_VERSION = 2
FOLDER_VERSIONS = {"corpus": CORPUS_VERSION, "index": INDEX_VERSION}

_TEXT = pa.string()
_WORDS = pa.large_list(pa.int32())  # rows of the part's `words` table
_SITES = pa.schema(
    {"site": _TEXT, "pages": pa.int64(), "shard": pa.int64(), "hosts": pa.list_(_TEXT)}
)
SCHEMAS = {
    "corpus": {
        "pages": pa.schema(dict.fromkeys(("url", "site", "title", "headings", "text"), _TEXT)),
        "links": pa.schema(
            {
                **dict.fromkeys(("source", "target", "anchor", "context"), _TEXT),
                **dict.fromkeys(("source_page", "target_page"), pa.int64()),
                "same_site": pa.bool_(),
            }
        ),
        "sites": _SITES,
        "skipped": pa.schema({"origin": _TEXT, "reason": _TEXT}),
    },
    "index": {
        "pages": pa.schema(
            {
                **dict.fromkeys(("url", "site", "title"), _TEXT),
                "key": pa.uint64(),
                **dict.fromkeys(
                    ("text_words", "title_words", "headings_words", "url_words"), _WORDS
                ),
            }
        ),
        "words": pa.schema({"word": _TEXT, "stem": _TEXT, "shape": _TEXT, "stop": pa.bool_()}),
        "links": pa.schema(
            {
                **dict.fromkeys(("source_page", "target_page"), pa.int64()),
                **dict.fromkeys(("anchor", "context"), pa.int32()),
            }
        ),
        "snippets": pa.schema({"text": _TEXT, "words": _WORDS}),
        "sites": _SITES,
    },
}
