"""Cutting one part of a corpus into words."""

from itertools import pairwise
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import (
    combine_chunks,
    dictionary_encode,
    strings,
    to_numpy,
)
from hypertools.arrays.numeric import offsets_of
from hypertools.arrays.runs import Runs
from hypertools.store.aliases import read_aliases
from hypertools.store.folders import Build, Folder
from hypertools.store.web import PAGE_FIELDS
from hypertools.text.markup_tables import descriptions, has_text, headings_above, markup_tables
from hypertools.text.structure import PartStructure
from hypertools.text.tokens import tokenise
from hypertools.text.words import describe_words
from hypertools.urls.folders import folders
from hypertools.urls.identity import page_keys

_LINK_COLUMNS = ("source_page", "target_page", "same_site", "anchor", "context")


def write_index_part(
    corpus: Folder, build: Build, language: str, stop: list[str], part: int, first_page: int
) -> list[int]:
    """Returns the numbers of words, of links inside sites, and of links between sites."""
    has_markup = corpus.has("blocks")
    more = ["metadata"] if has_markup else []
    pages = corpus.read("pages", part, ["url", "site", "title", "headings", "text", *more])
    more = ["block", "template"] if has_markup else []
    links = corpus.read("links", part, [*_LINK_COLUMNS, *more])
    links = links.filter(
        to_numpy(links["source_page"]) != to_numpy(links["target_page"].fill_null(-1))
    )
    source, target = to_numpy(links["source_page"]), to_numpy(links["target_page"].fill_null(-1))
    inside, urls = to_numpy(links["same_site"]), pages["url"].to_pylist()
    texts = {name: combine_chunks(pages[name]) for name in ("text", "title", "headings")}
    texts["url"] = strings([unquote(url.split("/", 3)[-1]) for url in urls])
    # Of a link that leaves the site only the anchor is evidence, whatever else was crawled.
    beside = {"anchor": links["anchor"], "context": pc.if_else(inside, links["context"], "")}
    edges = {"source_page": source, "target_page": np.where(inside, target, -1)}
    if has_markup:
        structure = PartStructure.read(corpus, part, first_page, texts["text"])
        metadata = combine_chunks(pages["metadata"])
        texts |= {"text": structure.texts, "description": descriptions(metadata)}
        texts["folders"] = strings([*map(unquote, folders(pages["url"]).to_pylist())])
        block = np.where(inside, to_numpy(links["block"].fill_null(-1)), -1)
        beside["heading"] = headings_above(structure, source - first_page, block)
        edges["template"] = links["template"]
    snippet, texts["snippets"] = dictionary_encode(
        pa.concat_arrays([*map(combine_chunks, beside.values())])
    )
    edges |= dict(zip(beside, np.split(snippet, len(beside))))

    tokens, written = tokenise(pa.concat_arrays([*texts.values()]))
    bounds = offsets_of(np.array([len(column) for column in texts.values()]))
    words = {name: tokens.between(slice(*ends)) for name, ends in zip(texts, pairwise(bounds))}
    # Scores of what format 1 stored stay as they were, also for pages without text.
    readable = np.ones(len(pages), bool)
    if has_markup:
        readable = has_text(structure, words["text"].lengths, source - first_page)
        markup, symbols = markup_tables(
            structure, words["text"], written, metadata, words["description"], words["folders"]
        )
        build.write("markup", part, markup)
        build.write("symbols", part, symbols, ["kind"])
        first_blocks = np.searchsorted(structure.block_page, np.arange(len(pages) + 1))
        words["text"] = Runs(words["text"].offsets[first_blocks], words["text"].values)

    columns = {name: pages[name] for name in ("url", "site", "title")} | {"key": page_keys(urls)}
    columns |= {f"{name}_words": words[name].to_arrow() for name in PAGE_FIELDS}
    columns["has_text"] = readable
    snippets = pa.table({"text": texts["snippets"], "words": words["snippets"].to_arrow()})
    build.write("pages", part, pa.table(columns), ["site"])
    build.write("aliases", part, read_aliases(corpus, part, first_page))
    build.write("words", part, describe_words(written, language, stop), ["shape"])
    build.write("links", part, pa.table(edges))
    build.write("snippets", part, snippets)
    pair = (source - first_page) << 40 | target
    joined = [len(pa.array(pair[which]).unique()) for which in (inside, ~inside & (target >= 0))]
    return [len(words["text"].values), *joined]
