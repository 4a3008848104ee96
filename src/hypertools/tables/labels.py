"""Labels: reading them, and matching them to pages."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import find_strings, strings, to_numpy
from hypertools.arrays.numeric import Array, Bools, Ints, distinct, ranges
from hypertools.errors import DataError
from hypertools.files import files
from hypertools.files.guard import guarding
from hypertools.files.paths import STANDARD
from hypertools.messages import counted, some_of
from hypertools.store.index import Index
from hypertools.tables.label_cells import one_row_per_choice
from hypertools.tables.layout import Layout
from hypertools.tables.names import encode_names
from hypertools.tables.reader import TableSource, read_sheet, read_table, source_name
from hypertools.urls.addresses import Addresses, host_pattern, match_patterns
from hypertools.urls.bare_paths import is_bare_path, with_hosts
from hypertools.urls.directory import Directory
from hypertools.urls.identity import host_of
from hypertools.urls.wildcards import matching

URL_HEADERS = ("url", "urls", "uri", "page", "page url", "address", "link")
_LABEL_HEADERS = ("label", "labels", "class", "category", "type", "page type", "choice", "choices")
_HOST_HEADERS = ("hostname", "host", "site", "domain")
LABELS = Layout(
    "a labels file",
    {"url": URL_HEADERS, "label": _LABEL_HEADERS},
    {name: (name,) for name in (*_HOST_HEADERS, "scope")},
    hints=("review", "why", "score"),
)
_COLUMNS = pa.schema(
    {**dict.fromkeys(("url", "label", "scope"), pa.string()), "is_guess": pa.bool_()}
)
_EXCLUSIVE_SHARE = 0.99
GROUP_SCOPE = "group"
_ALIAS, _OWN_URL = 1 << 40, 1 << 41  # more precise than any pattern
_TABLE_ENDINGS = (
    *(".csv", ".tsv", ".tab", ".txt", ".parquet", ".pq", ".jsonl", ".ndjson", ".json"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Labelled:
    """`positive[page, class]`, for the pages that are `known`. Others are neither yes nor no."""

    classes: list[str]
    positive: Bools
    known: Bools
    implied: Bools | np.bool_ = np.False_  # known only through the label of a page like it
    guessed: Bools | np.bool_ = np.False_  # from a table of `classify`, and perhaps never checked

    @property
    def exclusive(self) -> bool:
        return bool((self.positive[self.known].sum(1) <= 1).mean() >= _EXCLUSIVE_SHARE)

    def take(self, pages: Array) -> "Labelled":
        return Labelled(self.classes, self.positive[pages], self.known[pages])

    def with_the_rest_negative(self, site: Ints) -> "Labelled":
        """Count every page of a site that has any label as known."""
        return Labelled(self.classes, self.positive, np.isin(site, site[self.known]))


class Labels:
    """The rows of one or more labels files that have a label."""

    def __init__(
        self, source: TableSource | Sequence[TableSource], *, allow_empty: bool = False
    ) -> None:
        given = source if isinstance(source, list | tuple) else [source]
        self.name = ", ".join(map(source_name, given))
        sources = [one for each in given for one in _files_in(each)]
        tables = [*map(_rows_with_a_label, sources)]
        table = pa.concat_tables([_COLUMNS.empty_table(), *tables])
        self._file = np.repeat(np.arange(len(tables)), [len(rows) for rows in tables])
        if not len(table) and not allow_empty:
            raise DataError(f"{self.name}: has no row with a label")
        self.urls: list[str] = table["url"].to_pylist()
        self._is_for_group = to_numpy(_reads_as(table["scope"], rf"{GROUP_SCOPE}\W*"))
        self.has_group_rows = bool(self._is_for_group.any())
        self._is_guess = to_numpy(table["is_guess"])
        self._said_replaced = False
        self._addresses = Addresses(self.urls)
        self._patterns = [row for row, url in enumerate(self.urls) if "*" in url]
        self.label, self.classes = encode_names(table["label"], self.name)
        self._file_names = [*map(source_name, sources)]
        self._paths = np.flatnonzero([*map(is_bare_path, self.urls)])

    @classmethod
    def of(cls, source: "LabelSource", *, allow_empty: bool = False) -> "Labels":
        """Labels that have been read already are not read again: they may have come from a pipe."""
        return source if isinstance(source, Labels) else cls(source, allow_empty=allow_empty)

    def place_paths(self, index: Index) -> None:
        """Give bare paths their hosts. Call it before matching only a part of the index."""
        if len(self._paths):
            urls = index.addresses(np.flatnonzero(index.chosen))["url"]
            self._place_paths(urls, index.directory())

    def _place_paths(self, urls: pa.Array, directory: Directory) -> None:
        pages = urls.to_pylist()
        # Aliases on other hosts, such as `m.`, would make every path ambiguous.
        hosts = set(map(host_of, pages))
        pages += [url for url in directory.aliases["url"].to_pylist() if host_of(url) in hosts]
        for file in distinct(self._file[self._paths]):
            rows = self._paths[self._file[self._paths] == file]
            placed = with_hosts([self.urls[row] for row in rows], pages, self._file_names[file])
            for row, url in zip(rows, placed):
                self.urls[row] = url
        self._paths = self._paths[:0]
        self._addresses = Addresses(self.urls)

    def sites_in(self, index: Index, *, report: bool = True) -> Ints:
        """The chosen sites of an index that have labelled pages."""
        self.place_paths(index)
        candidates = sites_on_hosts(index, self.urls)
        if not len(candidates):
            raise self._no_match(index.addresses(index.shards()[0])["url"])
        pages = index.addresses(candidates)
        # With some sites left out on purpose, labels without a page are no surprise.
        labelled = self.match(
            pages["url"], index.directory(candidates), report=report and bool(index.chosen.all())
        )
        return distinct(to_numpy(pages["site"])[labelled.known])

    def match(
        self,
        urls: pa.Array,
        directory: Directory,
        *,
        required: bool = True,
        report: bool = False,
        group: Ints | None = None,
    ) -> Labelled:
        """A later file wins. In one file, a page's URL, then an alias, then the longer pattern.

        Given each page's `group`, a row whose scope is the group covers it, as a pattern would.
        """
        if len(self._paths):
            self._place_paths(urls, directory)
        page, row, precision = self._matches(urls, directory)
        if group is not None and len(heads := np.flatnonzero(self._is_for_group[row])):
            order = np.argsort(group, kind="stable")
            first, stop = (
                np.searchsorted(group[order], group[page[heads]], side)
                for side in ("left", "right")
            )
            page = np.append(page, order[ranges(first, stop - first)])
            row = np.append(row, np.repeat(row[heads], stop - first))
            precision = np.append(precision, np.ones((stop - first).sum(), np.int64))
        used = np.isin(np.arange(len(self.urls)), row)
        in_its_file = _are_highest(
            page * (self._file.max(initial=0) + 1) + self._file[row], precision
        )
        page, row = page[in_its_file], row[in_its_file]
        latest = _are_highest(page, self._file[row])
        positive = np.zeros((len(urls), len(self.classes)), bool)
        positive[page[latest], self.label[row[latest]]] = True
        replaced = distinct(page[~positive[page, self.label[row]]])
        if required and len(replaced) and not self._said_replaced:
            self._said_replaced = True
            log.info(
                "%s: a later file replaced the labels of %s, such as %s",
                *(self.name, counted(len(replaced), "page"), urls[replaced[0]]),
            )
        if required and not used.any():
            raise self._no_match(urls)
        if report and not used.all():
            missed = np.flatnonzero(~used)
            log.warning(
                "%s: %s of %s labels match no page, such as %s",
                *(
                    self.name,
                    f"{len(missed):,}",
                    f"{len(used):,}",
                    self.urls[missed[0]] or "an empty URL",
                ),
            )
        guessed = np.zeros(len(urls), bool)
        guessed[page[latest]] = self._is_guess[row[latest]]
        return Labelled(self.classes, positive, positive.sum(1) > 0, guessed=guessed)

    def without_a_page(self, directory: Directory) -> list[str]:
        """The URLs, other than patterns, that name none of these pages."""
        missed = np.flatnonzero(self._addresses.find(directory) < 0).tolist()
        return [self._addresses.urls[row] for row in missed if "*" not in self.urls[row]]

    def _matches(self, urls: pa.Array, directory: Directory) -> tuple[Ints, Ints, Ints]:
        """Each page that a row names, that row, and how precisely it names the page."""
        page = self._addresses.find(directory)
        exact = np.flatnonzero(page >= 0)
        is_own = self._addresses.are_own(directory, page)[exact]
        patterns = [row for row in self._patterns if page[row] < 0]
        covered = match_patterns(urls, [self.urls[row] for row in patterns])
        sizes = np.array([len(pages) for pages in covered], np.int64)
        precisions = np.array([_precision(self.urls[row]) for row in patterns], np.int64)
        return (
            np.concatenate([page[exact], *covered]),
            np.append(exact, np.repeat(np.array(patterns, np.int64), sizes)),
            np.append(np.where(is_own, _OWN_URL, _ALIAS), np.repeat(precisions, sizes)),
        )

    def _no_match(self, urls: pa.Array) -> DataError:
        return DataError(
            f"{self.name}: no label matches a page; labels have URLs like {self.urls[0]}, and"
            f" pages like {urls[0]}"
        )


LabelSource: TypeAlias = TableSource | Sequence[TableSource] | Labels


def _files_in(source: TableSource) -> list[TableSource]:
    """A file, or the tables in a folder in the order of their names: round9 before round10."""
    if isinstance(source, pa.Table) or not files.is_folder(folder := os.fspath(source)):
        return [source]
    # Hidden files, and those that a spreadsheet keeps beside an open one, are not the user's.
    names = [e.base_name for e in files.listing(folder) if e.base_name[0] not in ".~" and e.is_file]
    tables = [name for name in names if name.lower().endswith(_TABLE_ENDINGS)]
    if not tables:
        raise DataError(f"{folder}: holds no labels file, such as a .csv or an .xlsx")
    if others := {*names} - {*tables}:
        log.info("%s: only tables are read, and not %s", folder, some_of(others))
    tables.sort(
        key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())
    )
    return [os.path.join(folder, name) for name in tables]


def _rows_with_a_label(source: TableSource) -> pa.Table:
    table = _with_given_hosts(read_table(source, LABELS))
    if "scope" not in table.column_names:
        table = table.append_column("scope", pa.repeat("", len(table)))
    is_guess = pa.repeat(False, len(table))
    if {"review", "why", "score"} <= {*table.column_names}:  # there only an answer has the score 1
        is_guess = pc.invert(_reads_as(table["score"], r"1([.,]0*)?(e\+?0+)?"))
    table = table.append_column("is_guess", is_guess).select(_COLUMNS.names).cast(_COLUMNS)
    table = one_row_per_choice(table, source_name(source))
    # Files that were joined end to end repeat their header.
    is_header = pc.and_not(
        pc.match_substring_regex(
            table["label"], f"^({'|'.join(_LABEL_HEADERS).replace(' ', '.')})$", ignore_case=True
        ),
        pc.match_substring_regex(table["url"], "[./*:]"),
    )
    return table.filter(pc.and_not(pc.not_equal(table["label"], ""), is_header))


def _reads_as(cells: pa.ChunkedArray, pattern: str) -> pa.ChunkedArray:
    text = pc.utf8_normalize(cells.cast(pa.string()).fill_null(""), "NFKC")
    return pc.match_substring_regex(text, f"^{pattern}$", ignore_case=True)


def _with_given_hosts(table: pa.Table) -> pa.Table:
    """Bare paths joined to the hosts that another column gives."""
    urls = table["url"].cast(pa.string()).fill_null("").to_pylist()
    for column in _HOST_HEADERS:
        if column in table.column_names:
            hosts = table[column].cast(pa.string()).fill_null("").to_pylist()
            urls = [
                host.removesuffix("/") + url if is_bare_path(url) and "." in host else url
                for host, url in zip(hosts, urls)
            ]
    return table.set_column(0, "url", strings(urls))


def _are_highest(group: Ints, rank: Ints) -> Bools:
    """Where a rank is the highest of its group."""
    groups, number = np.unique(group, return_inverse=True)
    highest = np.zeros(len(groups), np.int64)
    np.maximum.at(highest, number, rank)
    are_highest: Bools = rank == highest[number]
    return are_highest


def _precision(pattern: str) -> int:
    return 1 + len(pattern.rpartition("://")[2].removeprefix("www.").replace("*", ""))


def sites_on_hosts(index: Index, typed: Sequence[str]) -> Ints:
    """The chosen sites that have pages on a host that some URL or pattern names."""
    hosts, site = index.hosts()
    named = set(map(host_pattern, typed))
    found = find_strings(strings(sorted(named)), hosts) >= 0
    for rows in matching(hosts, [host for host in named if "*" in host]):
        found[rows] = True
    return distinct(site[found])


@guarding(apart=True)
def refuse_to_replace_labels(path: str, *, unless_it_has: str = "") -> None:
    """Labels are a person's work, and cannot be made again.

    A table with the column `unless_it_has` is the same command's earlier output, unless it is a
    workbook that a spreadsheet has saved since.
    """
    if path == STANDARD or not files.size_and_time(path):
        return
    if path.lower().endswith(".xlsx"):
        from hypertools.tables.write_workbook import is_as_written

        unless_it_has *= is_as_written(path)
    with suppress(DataError):
        if unless_it_has:
            next(
                read_sheet(path, Layout("", {**LABELS.required, unless_it_has: (unless_it_has,)})),
                None,
            )
            return
    try:
        Labels(path)
    except DataError:
        return
    raise DataError(f"{path}: already holds labels, which would be lost; choose another output")
