"""Labelled pairs of pages: reading them, and matching them to pages."""

import logging
from dataclasses import dataclass

import numpy as np

from hypertools.arrays.arrow import to_numpy
from hypertools.arrays.numeric import Array, Ints, distinct
from hypertools.errors import DataError
from hypertools.store.index import Index
from hypertools.tables.labels import sites_on_hosts
from hypertools.tables.layout import Layout
from hypertools.tables.names import encode_names
from hypertools.tables.reader import TableSource, read_table, source_name
from hypertools.tables.scores import PAIR_COLUMNS
from hypertools.urls.addresses import Addresses
from hypertools.urls.directory import Directory

RELATIONS = Layout("a relations file", PAIR_COLUMNS)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pairs:
    """Distinct pairs of two pages of one site, each with the number of its relation."""

    names: list[str]
    relation: Ints
    source: Ints
    target: Ints


class Relations:
    """The rows of a relations file."""

    def __init__(self, source: TableSource) -> None:
        self.name = source_name(source)
        table = read_table(source, RELATIONS)
        table = table.filter(to_numpy(table["relation"]) != "")
        if not len(table):
            raise DataError(f"{self.name}: has no row with a relation")
        self.sources: list[str] = table["source"].to_pylist()
        self.targets: list[str] = table["target"].to_pylist()
        self._addresses = Addresses(self.sources), Addresses(self.targets)
        self.relation, self.names = encode_names(table["relation"], self.name)

    def sites_in(self, index: Index) -> Ints:
        """The chosen sites of an index that have labelled pairs."""
        candidates = sites_on_hosts(index, self.sources)
        sites = candidates if len(candidates) else index.shards()[0]
        pages, directory = index.addresses(sites), index.directory(sites)
        site = to_numpy(pages["site"])
        pairs = self.match(directory, site)
        if not len(pairs.source):
            raise DataError(
                f"{self.name}: no pair matches two pages of one site; pairs have URLs like"
                f" {self.sources[0]}, and pages like {pages['url'][0]}"
            )
        source, _, usable = self._find(directory, site)
        if index.chosen.all() and len(missed := np.flatnonzero(~usable)):
            log.warning(
                "%s: %s of %s pairs are not two pages of one site, such as %s and %s",
                *(self.name, f"{len(missed):,}", f"{len(source):,}"),
                *(self.sources[missed[0]], self.targets[missed[0]]),
            )
        return distinct(site[pairs.source])

    def _find(self, directory: Directory, site: Ints) -> tuple[Ints, Ints, Array]:
        source, target = (addresses.find(directory) for addresses in self._addresses)
        return (
            source,
            target,
            (source >= 0) & (target >= 0) & (source != target) & (site[source] == site[target]),
        )

    def keys_among(self, directory: Directory) -> list[list[int]]:
        """The keys of the sources and of the targets, or of the pages that they lead to."""
        found = ((addresses.find(directory), addresses.keys) for addresses in self._addresses)
        return [np.where(page >= 0, directory.keys[page], own).tolist() for page, own in found]

    def match(self, directory: Directory, site: Ints) -> Pairs:
        source, target, usable = self._find(directory, site)
        return Pairs(
            self.names, *np.unique(np.stack([self.relation, source, target])[:, usable], axis=1)
        )
