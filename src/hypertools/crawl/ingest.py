"""From saved crawls to a corpus, in three passes: parse, catalogue, resolve and write."""

import logging
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa

from hypertools.crawl import scratch
from hypertools.crawl.batches import LEFT_OUT, ParsedBatch, reader_for, write_batch
from hypertools.crawl.catalogue.catalogue import Catalogue, write_catalogue
from hypertools.crawl.catalogue.files import Origin
from hypertools.crawl.limits import FalseCut
from hypertools.crawl.options import IngestOptions
from hypertools.crawl.parts import write_part
from hypertools.crawl.records import Record
from hypertools.crawl.sources.json_rows import NO_PAGES
from hypertools.crawl.sources.pieces import (
    STREAMS,
    Piece,
    Source,
    batch_sizes,
    batches,
    divide,
    find_sources,
    is_piped,
)
from hypertools.errors import DataError, UsageError
from hypertools.files import files
from hypertools.files.guard import guarding
from hypertools.files.paths import PathLike, absolute
from hypertools.messages import counted, some_of
from hypertools.store.folders import Build, building
from hypertools.store.sites import plain_name
from hypertools.urls.identity import fingerprint
from hypertools.workers.dispatch import ALL_CORES, Workers

log = logging.getLogger(__name__)
_MOST_WARNINGS = 10


@dataclass(frozen=True)
class Ingested:
    """What a corpus holds. `skipped` counts the other records by reason."""

    pages: int
    sites: int
    links: int
    labels: int
    skipped: Mapping[str, int]

    def __str__(self) -> str:
        skipped = sum(self.skipped.values())
        return (
            f"{counted(self.pages + skipped, 'record')}: {counted(self.pages, 'page')}"
            f" of {counted(self.sites, 'site')} with {counted(self.links, 'link')},"
            f" {skipped:,} skipped" + (f" ({_by_reason(self.skipped)})" if skipped else "")
        )


@dataclass(frozen=True)
class _Task:
    """A piece to read, or one batch of it that has been read already."""

    number: int
    piece: Piece
    source_name: str
    batch: tuple[int, list[Record]] | None = None


@guarding()
def ingest(
    sources: Sequence[PathLike],
    output: PathLike,
    options: IngestOptions | None = None,
    workers: Workers = ALL_CORES,
) -> Ingested:
    """Read folders, archives, WARC, JSON or Parquet files, and write a corpus."""
    options = options or IngestOptions()
    if isinstance(sources, str) or not sources:
        raise UsageError("ingest takes a list of one or more sources")
    found = find_sources(sources, absolute(output))
    reader_for(options)  # loaded once here, not in every worker
    try:
        return _ingest(found, output, options, workers, cut=True)
    except FalseCut:
        return _ingest(found, output, options, workers, cut=False)


def _ingest(
    sources: list[Source],
    output: PathLike,
    options: IngestOptions,
    workers: Workers,
    cut: bool,
) -> Ingested:
    run = os.urandom(8).hex()
    piped = any(map(is_piped, sources))
    job = run if piped else f"{fingerprint(repr((options, cut, *map(source_state, sources)))):x}"
    with building(output, "corpus", job) as build, workers.kept() as workers:
        sources = [_spool(build, n, s) if is_piped(s) else s for n, s in enumerate(sources)]
        # A false cut in a WARC file means starting again, which a pipe does not allow.
        tasks = _tasks(sources, options, cut=cut and not piped, local=not workers.scheduler)
        results = workers.map(partial(_parse, build, options), tasks, "reading")
        parsed = [batch for result in results for batch in result]
        pa.system_memory_pool().release_unused()  # what a stream's batches took in this process
        _warn_of_damage(parsed)
        if not parsed:
            raise DataError(f"{sources[0].name}: gives no page; it holds no files")
        origins = [Origin(source.short_name, source.listing is None) for source in sources]
        catalogue = workers.call(partial(_catalogue, build, origins, options), parsed)
        _check(sources, parsed, catalogue, options)
        firsts = [0]
        for pages in catalogue["parts"]:
            firsts.append(firsts[-1] + pages)
        parts = list(enumerate(firsts[:-1]))
        links = sum(workers.map(partial(_write_part, build, run), parts, "writing"))
        skipped = Counter(catalogue["skipped"])
        for batch in parsed:
            skipped.update(batch["skipped"])
        result = Ingested(
            firsts[-1],
            catalogue["sites"],
            links,
            catalogue["labels"],
            dict(sorted(skipped.items())),
        )
        facts = {
            **vars(result),
            "parts": catalogue["parts"],
            "settings": {"site_by": options.site_by, "parser": options.parser},
            "entries": [
                "pages",
                "links",
                "elements",
                "blocks",
                "sites",
                "skipped",
                "aliases",
                *(["labels.csv"] if result.labels else []),
            ],
        }
        build.finish(facts)
    return result


def source_state(source: Source) -> object:
    """All that tells whether a source has changed."""
    if source.listing is not None:
        paths, sizes, times, refusals = zip(*source.listing) if source.listing else [()] * 4
        return replace(source, listing=None), "//".join(paths + refusals), hash(sizes + times)
    return source, files.size_and_time(source.path)


def _spool(build: Build, number: int, source: Source) -> Source:
    """Save a pipe as a file, so that every format can be read from it."""
    path = scratch.piped_source(build, number)
    with files.reading(source.path, "a crawl") as pipe, files.writing_own(path) as copy:
        shutil.copyfileobj(pipe, copy)
    return replace(source, path=path)


def _batches(piece: Piece, options: IngestOptions) -> Iterator[tuple[int, list[Record]]]:
    found = piece.read(options.columns)
    sized = ((record, len(record.body)) for record in found)
    return enumerate(batches(sized, batch_sizes(piece)))


def _tasks(
    sources: list[Source], options: IngestOptions, *, cut: bool, local: bool
) -> Iterator[_Task]:
    pieces = (piece for n, source in enumerate(sources) for piece in divide(n, source, cut=cut))
    for number, piece in enumerate(pieces):
        task = _Task(number, piece, sources[piece.source].short_name)
        if local and isinstance(piece, STREAMS):  # unpack it here, and parse on every core
            yield from (replace(task, batch=batch) for batch in _batches(piece, options))
        else:
            yield task


def _parse(build: Build, options: IngestOptions, task: _Task) -> list[ParsedBatch]:
    def write(number: int, batch: list[Record]) -> ParsedBatch:
        name = f"{task.number:05d}-{number:05d}"
        source = task.piece.source, task.source_name
        return build.once(name, lambda: write_batch(build, name, batch, source, options))

    if task.batch:
        return [write(*task.batch)]
    return build.once(
        f"piece-{task.number}", lambda: [write(*b) for b in _batches(task.piece, options)]
    )


def _catalogue(
    build: Build, origins: list[Origin], options: IngestOptions, parsed: list[ParsedBatch]
) -> Catalogue:
    return build.once("catalogue", lambda: write_catalogue(build, parsed, origins, options))


def _write_part(build: Build, run: str, part: tuple[int, int]) -> int:
    return build.once(f"part-{part[0]}", lambda: write_part(build, run, *part))


def _by_reason(counts: Mapping[str, int], limit: int = 5) -> str:
    common = Counter(counts).most_common()
    shown = [f"{count:,} {reason}" for reason, count in common[:limit]]
    rest = sum(count for _, count in common[limit:])
    return "; ".join([*shown, f"{rest:,} for other reasons"] if rest else shown)


def _warn_of_damage(parsed: list[ParsedBatch]) -> None:
    damage = list(dict.fromkeys(line for batch in parsed for line in batch["damage"]))
    for line in damage[:_MOST_WARNINGS]:
        log.warning("%s; all intact records that could be reached were read", line)
    if len(damage) > _MOST_WARNINGS:
        log.warning("%d more damaged places are listed in skipped/", len(damage) - _MOST_WARNINGS)


def _check(
    sources: list[Source], parsed: list[ParsedBatch], catalogue: Catalogue, options: IngestOptions
) -> None:
    reasons = [Counter(counts) for counts in catalogue["skipped_by_source"]]
    for batch in parsed:
        reasons[batch["source"]].update(batch["skipped"])
    for source, found, skipped in zip(sources, catalogue["found"], reasons):
        if not (found and catalogue["parts"]) and LEFT_OUT not in skipped:
            held = f"its records were skipped: {_by_reason(skipped)}" if skipped else "it is empty"
            if NO_PAGES in skipped:
                held += "; name the fields of a page with --url-column and --html-column"
            raise DataError(f"{source.name}: gives no page; {held}")
    sites = some_of(catalogue["some_sites"])
    for name in catalogue["unknown_sites"]:
        if plain_name(name) in map(plain_name, options.sites.only):
            raise DataError(f"--site {name}: the sources have no such site; they have {sites}")
        log.warning("--exclude-site %s: the sources have no such site; they have %s", name, sites)
    if not catalogue["parts"]:
        raise DataError(f"--site and --exclude-site leave none of the sites {sites}")
