"""The format versions of the three stored things, and the columns of the stored tables."""

import pyarrow as pa

from hypertools.urls.directory import ALIASES

CORPUS_VERSION = 2
INDEX_VERSION = 2
RULES_VERSION = 2
FOLDER_VERSIONS = {"corpus": CORPUS_VERSION, "index": INDEX_VERSION}

_TEXT = pa.string()
_CODED = pa.dictionary(pa.int32(), _TEXT)
_WORDS = pa.large_list(pa.int32())  # rows of the part's `words` table
_SITES = pa.schema(
    {
        "site": _TEXT,
        "pages": pa.int64(),
        "shard": pa.int64(),
        "hosts": pa.list_(_TEXT),
        "alias_hosts": pa.list_(_TEXT),  # since format 2
    }
)
METADATA = pa.list_(pa.struct({"name": _TEXT, "value": _TEXT}))
STYLE_COLUMNS = dict.fromkeys(("tag", "classes"), _TEXT)
ELEMENT_COLUMNS = {
    **dict.fromkeys(("descendants", "first_block", "stop_block"), pa.int32()),
    "region": pa.int8(),
}
BLOCK_COLUMNS = {
    **dict.fromkeys(("start", "element", "link_bytes"), pa.int32()),
    "region": pa.int8(),
}
# An index that is made from a corpus of format 1 lacks these, and `markup` and `symbols`.
MARKUP_LINK_COLUMNS = ("heading", "template")
SCHEMAS = {
    "corpus": {
        "pages": pa.schema(
            {
                **dict.fromkeys(("url", "site", "title", "headings", "text"), _TEXT),
                **dict.fromkeys(("main_text", "language"), _TEXT),
                "metadata": METADATA,
            }
        ),
        "elements": pa.schema(
            {"page": pa.int64(), **dict.fromkeys(STYLE_COLUMNS, _CODED), **ELEMENT_COLUMNS}
        ),
        "blocks": pa.schema({"page": pa.int64(), **BLOCK_COLUMNS, "template": pa.bool_()}),
        "links": pa.schema(
            {
                **dict.fromkeys(("source", "target", "anchor", "context"), _TEXT),
                **dict.fromkeys(("source_page", "target_page"), pa.int64()),
                "same_site": pa.bool_(),
                "region": _TEXT,
                **dict.fromkeys(("list", "block"), pa.int32()),
                "template": pa.bool_(),
            }
        ),
        "sites": _SITES,
        "skipped": pa.schema({"origin": _TEXT, "reason": _TEXT}),
        "aliases": pa.schema({"url": _TEXT, "page": pa.int64()}),  # since format 2
    },
    "index": {
        "pages": pa.schema(
            {
                **dict.fromkeys(("url", "site", "title"), _TEXT),
                "key": pa.uint64(),
                **dict.fromkeys(
                    ("text_words", "title_words", "headings_words", "url_words"), _WORDS
                ),
                "has_text": pa.bool_(),
            }
        ),
        "markup": pa.schema(
            {
                "description_words": _WORDS,
                "folders_words": _WORDS,
                "block_words": pa.large_list(pa.int32()),  # how many of `text_words` each block has
                "block_flags": pa.large_list(pa.uint8()),
                "symbols": pa.large_list(pa.int32()),  # rows of the part's `symbols` table
                "amounts": pa.large_list(pa.float32()),  # of each of those
                "paths": pa.large_list(pa.uint32()),
            }
        ),
        "symbols": pa.schema({"kind": _TEXT, "term": _TEXT}),
        "words": pa.schema({"word": _TEXT, "stem": _TEXT, "shape": _TEXT, "stop": pa.bool_()}),
        "links": pa.schema(
            {
                **dict.fromkeys(("source_page", "target_page"), pa.int64()),
                **dict.fromkeys(("anchor", "context", "heading"), pa.int32()),
                "template": pa.bool_(),
            }
        ),
        "snippets": pa.schema({"text": _TEXT, "words": _WORDS}),
        "sites": _SITES,
        "aliases": ALIASES,  # since format 2
    },
}
