"""From a corpus to an index, one part at a time."""

import logging
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import combine_chunks, dictionary_encode, strings, to_numpy
from hypertools.arrays.numeric import offsets_of
from hypertools.choices import DEFAULT_LANGUAGE
from hypertools.files.guard import guarding
from hypertools.files.paths import PathLike
from hypertools.messages import counted
from hypertools.store.folders import Build, Folder, building
from hypertools.store.stems import INSTALLED_STEMMER, check_language, lower
from hypertools.store.web import PAGE_FIELDS
from hypertools.text.stop_words import built_in_stop_words, read_stop_words
from hypertools.text.tokens import tokenise
from hypertools.text.words import describe_words
from hypertools.urls.identity import page_keys
from hypertools.workers.dispatch import ALL_CORES, Workers

log = logging.getLogger(__name__)
# Above this share of links between sites, the sites are probably drawn too small.
_MANY_CROSSING = 0.05


@dataclass(frozen=True)
class Preprocessed:
    """What an index holds. `crossing_links` join two sites, and are not followed."""

    pages: int
    sites: int
    words: int
    links: int
    crossing_links: int

    def __str__(self) -> str:
        return (
            f"{counted(self.pages, 'page')} of {counted(self.sites, 'site')}:"
            f" {counted(self.words, 'word')}, {counted(self.links, 'link')} inside sites,"
            f" {self.crossing_links:,} left out for joining"
            " two sites"
        )


@guarding()
def preprocess(
    corpus: PathLike,
    output: PathLike,
    *,
    language: str = DEFAULT_LANGUAGE,
    stop_words: PathLike | None = None,
    workers: Workers = ALL_CORES,
) -> Preprocessed:
    """Cut a corpus into words and stems, and write the index that all later steps read."""
    language = check_language(language)
    listed = built_in_stop_words(language) if stop_words is None else read_stop_words(stop_words)
    stop = sorted(set(lower(strings(listed), language).to_pylist()))
    folder = Folder(corpus, "corpus")
    parts = folder.manifest["parts"]
    settings = {"language": language, "stop_words": stop, "stemmer": INSTALLED_STEMMER}
    with building(output, "index", repr((folder.path, folder.stamp, settings))) as build:
        tasks = list(enumerate(offsets_of(np.array(parts))[:-1].tolist()))
        counts = workers.map(partial(_index_part, folder, build, language, stop), tasks, "indexing")
        words, links, crossing = map(sum, zip(*counts))
        build.write("sites", 0, folder.read("sites"))
        result = Preprocessed(sum(parts), folder.manifest["sites"], words, links, crossing)
        entries = ["pages", "words", "links", "snippets", "sites"]
        build.finish({**vars(result), "parts": parts, "settings": settings, "entries": entries})
    if crossing > _MANY_CROSSING * (links + crossing):
        log.warning(
            "%.0f%% of the links between pages join two sites and will not be followed; if those"
            " hosts belong together, ingest with --site-by domain or --site-by source",
            100 * crossing / (links + crossing),
        )
    return result


def _index_part(
    corpus: Folder, build: Build, language: str, stop: list[str], task: tuple[int, int]
) -> list[int]:
    return build.once(str(task[0]), lambda: _write_part(corpus, build, language, stop, *task))


def _write_part(
    corpus: Folder, build: Build, language: str, stop: list[str], part: int, first_page: int
) -> list[int]:
    pages = corpus.read("pages", part)
    links = corpus.read(
        "links", part, ["source_page", "target_page", "same_site", "anchor", "context"]
    )
    links = links.filter(
        to_numpy(links["source_page"]) != to_numpy(links["target_page"].fill_null(-1))
    )
    inside = to_numpy(links["same_site"])
    # Of a link that leaves the site only the anchor is evidence, whatever else was crawled.
    contexts = pc.if_else(links["same_site"], links["context"], "")
    snippet, snippets = dictionary_encode(
        pa.concat_arrays([combine_chunks(links["anchor"]), combine_chunks(contexts)])
    )

    urls = pages["url"].to_pylist()
    paths = strings([unquote(url.split("/", 3)[-1]) for url in urls])
    texts = [paths if name == "url" else combine_chunks(pages[name]) for name in PAGE_FIELDS]
    tokens, written = tokenise(pa.concat_arrays([*texts, snippets]))
    columns = {
        f"{name}_words": tokens.between(slice(n * len(pages), (n + 1) * len(pages))).to_arrow()
        for n, name in enumerate(PAGE_FIELDS)
    }
    snippet_words = tokens.between(slice(len(PAGE_FIELDS) * len(pages), len(tokens)))
    facts = {name: pages[name] for name in ("url", "site", "title")}
    source, target = to_numpy(links["source_page"]), to_numpy(links["target_page"].fill_null(-1))
    edges = {
        "source_page": source,
        "target_page": np.where(inside, target, -1),
        "anchor": snippet[: len(links)],
        "context": snippet[len(links) :],
    }
    build.write("pages", part, pa.table({**facts, "key": page_keys(urls), **columns}), ["site"])
    build.write("words", part, describe_words(written, language, stop), ["shape"])
    build.write("links", part, pa.table(edges))
    build.write("snippets", part, pa.table({"text": snippets, "words": snippet_words.to_arrow()}))

    pair = (source - first_page) << 40 | target
    joined = [len(pa.array(pair[which]).unique()) for which in (inside, ~inside & (target >= 0))]
    return [int(tokens.offsets[len(pages)]), *joined]
