"""From a corpus to an index, one part at a time."""

import logging
from dataclasses import dataclass
from functools import partial

import numpy as np

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import offsets_of
from hypertools.choices import DEFAULT_LANGUAGE
from hypertools.files.guard import guarding
from hypertools.files.paths import PathLike
from hypertools.messages import counted
from hypertools.store.aliases import read_sites
from hypertools.store.folders import Build, Folder, building
from hypertools.store.stems import INSTALLED_STEMMER, check_language, lower
from hypertools.text.index_part import write_index_part
from hypertools.text.stop_words import built_in_stop_words, read_stop_words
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
        build.write("sites", 0, read_sites(folder))
        result = Preprocessed(sum(parts), folder.manifest["sites"], words, links, crossing)
        entries = ["pages", "words", "links", "snippets", "sites", "aliases"]
        entries += ["markup", "symbols"] if folder.has("blocks") else []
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
    return build.once(str(task[0]), lambda: write_index_part(corpus, build, language, stop, *task))
