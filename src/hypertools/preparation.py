"""From whatever a person has to an index: a crawl, a corpus, or the index itself."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace

from hypertools import __version__
from hypertools.choices import DEFAULT_LANGUAGE
from hypertools.crawl.ingest import ingest, source_state
from hypertools.crawl.options import IngestOptions
from hypertools.crawl.sources.pieces import Source, find_sources, is_piped, note_sources
from hypertools.errors import DataError, UsageError
from hypertools.files import files
from hypertools.files.guard import guarding
from hypertools.files.paths import STANDARD, PathLike, absolute
from hypertools.rules.model import Model
from hypertools.store.folders import Folder
from hypertools.store.index import Index
from hypertools.store.manifest import MANIFEST, kind_of
from hypertools.store.sites import ALL_SITES
from hypertools.tables.reader import source_name
from hypertools.tables.write_shards import scratch_folder
from hypertools.text.preprocess import preprocess
from hypertools.urls.identity import fingerprint
from hypertools.workers.dispatch import Workers

log = logging.getLogger(__name__)
_INPUT = "_input.json"


@dataclass(frozen=True)
class Preparation:
    """How a crawl becomes an index. With `keep`, both stay in that folder for a later run."""

    options: IngestOptions = field(default_factory=IngestOptions)
    language: str | None = None
    keep: PathLike | None = None

    def for_model(self, model: Model | None) -> "Preparation":
        """In the model's language, unless another was asked for."""
        language = model.settings.get("language") if model else None
        return replace(self, language=str(language)) if language and not self.language else self


@dataclass(frozen=True)
class Prepared:
    corpus: str | None  # None if only an index was given
    index: Index


@contextmanager
def prepared(
    sources: PathLike | Sequence[PathLike],
    how: Preparation,
    workers: Workers,
    output: PathLike = STANDARD,
) -> Iterator[Prepared]:
    """`output` is what will be written. For a cluster, the files in between lie beside it."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources
    given = [os.fspath(source) for source in listed]
    kinds = [
        kind_of(absolute(name)) if name != STANDARD and files.is_folder(name) else None
        for name in given
    ]
    if (made := [name for name, kind in zip(given, kinds) if kind]) and len(given) > 1:
        raise UsageError(f"{made[0]}: give a corpus or an index alone, without other sources")
    if any(kinds) and replace(how.options, sites=ALL_SITES) != IngestOptions():
        raise UsageError(
            f"{given[0]}: has been read already, so the options for reading a crawl do not apply"
        )
    sites = how.options.sites if any(kinds) else ALL_SITES
    if kinds == ["index"]:
        if how.keep is not None:
            raise UsageError(f"{given[0]}: is an index already, so there is nothing to --keep")
        index = Index(given[0], sites)
        if (language := index.settings["language"]) != (how.language or language).lower():
            raise DataError(
                f"{given[0]}: was preprocessed with --language {language}, and not {how.language}"
            )
        yield Prepared(None, index)
        return
    with (
        scratch_folder(output, workers)
        if how.keep is None
        else nullcontext(os.fspath(how.keep)) as folder
    ):
        corpus, index_path = given[0] if any(kinds) else f"{folder}/corpus", f"{folder}/index"
        # Each of these tells the guard what is being read.
        if any(kinds):
            state = _state(Folder(corpus, "corpus"), how)
        elif how.keep is not None:
            state = _state(find_sources(given, absolute(folder)), how)
        else:
            note_sources(given)
            state = ""
        if state and _is_kept(folder, state):
            log.info("%s: is up to date, and is used again", folder)
        else:
            if not any(kinds):
                with guarding(apart=True):
                    log.info("%s", ingest(given, corpus, how.options, workers))
            with guarding(apart=True):
                preprocess(
                    corpus, index_path, language=how.language or DEFAULT_LANGUAGE, workers=workers
                )
            if how.keep is not None:
                files.write_json(f"{absolute(folder)}/{_INPUT}", [state, _stamps(folder)])
        index = Index(index_path, sites)
        if how.keep is None:  # messages name what the person gave
            index.name = ", ".join(map(source_name, given))
        yield Prepared(corpus, index)


def _state(source: Folder | list[Source], how: Preparation) -> str:
    """What tells whether a kept index is still right. Empty if nothing does."""
    if how.keep is None or (isinstance(source, list) and any(map(is_piped, source))):
        return ""
    found = (
        (source.path, source.stamp)
        if isinstance(source, Folder)
        else (how.options, *map(source_state, source))
    )
    return f"{fingerprint(repr((__version__, how.language or DEFAULT_LANGUAGE, found))):x}"


def _stamps(folder: str) -> list[list[int]]:
    return [
        [*(files.size_and_time(f"{folder}/{kind}/{MANIFEST}") or ())]
        for kind in ("corpus", "index")
    ]


def _is_kept(folder: str, state: str) -> bool:
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        return bool(files.read_json(f"{absolute(folder)}/{_INPUT}") == [state, _stamps(folder)])
    return False
