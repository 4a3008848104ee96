"""Following the links of one part's pages to the pages of the corpus."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import strings, to_numpy
from hypertools.arrays.numeric import Bools, Ints, find_sorted
from hypertools.arrays.spans import count_bytes, starts_with
from hypertools.crawl.hrefs import with_encoded_query
from hypertools.urls import near_misses
from hypertools.urls.identity import page_keys, route_of, untracked_url
from hypertools.urls.resolution import base_url, join_links

# These run code or hold data; they lead nowhere.
_NOT_LINKS = "^($|javascript:|data:|about:|blob:)"


@dataclass(frozen=True)
class Targets:
    """For each link: its page or -1, and its URL, which is null if it is no link after all."""

    page: Ints
    url: pa.Array

    def replaced(self, links: Ints, others: "Targets", where: Bools) -> "Targets":
        """`others` has a target for each of `links`, of which those `where` are taken."""
        if not where.any():
            return self
        rows = np.arange(len(self.page))
        rows[links[where]] = len(rows) + np.flatnonzero(where)
        urls = pa.concat_arrays([self.url, others.url])
        return Targets(np.concatenate([self.page, others.page])[rows], urls.take(rows))


@dataclass(frozen=True)
class LinkFollower:
    """The tables are `scratch.DIRECTORY`, `scratch.PAGES` and the part's `scratch.PLAN`."""

    directory: pa.RecordBatch  # a table's columns would be copied at each use
    corpus: pa.RecordBatch
    plan: pa.Table
    first_page: int

    def follow(self, declared: pa.ChunkedArray, source: Ints, hrefs: pa.Array) -> Targets:
        """`declared` has each page's `<base>`, and `source` each link's row of the plan."""
        routed = np.flatnonzero(count_bytes(hrefs, b"#"))
        with_routes = hrefs.take(routed).to_pylist()
        if len(routed):
            hrefs = pc.list_element(pc.split_pattern(hrefs, "#", max_splits=1), 0)
        bases, other_bases = self._bases(declared)
        targets = self._in_own_encoding(bases, source, hrefs)
        targets = self._from_better_base(targets, other_bases, source, hrefs)
        if len(routed):
            targets = self._along_routes(targets, routed, with_routes, bases, source)
        return targets

    def _bases(self, declared: pa.ChunkedArray) -> tuple[list[str], list[str]]:
        """Each page's base URL, and another that its links may have been written for, if any."""
        bases, others = [], []
        columns = (self.plan[name].to_pylist() for name in ("location", "url", "obeys_base"))
        for location, url, obeys, base in zip(*columns, declared.to_pylist()):
            bases.append(base_url(location, base if obeys else ""))
            if base:  # HTTrack rewrites the links of some such pages, and not of others
                others.append("" if obeys else base_url(url, base))
            else:
                others.append(f"{location[:-5]}/" if location.endswith(".html") else "")
        is_file = to_numpy(self.corpus["is_file"][self.first_page :][: len(bases)])
        # `wget -E` saves `/dir`, which led to `/dir/`, as `dir.html`.
        return bases, [other if saved else "" for other, saved in zip(others, is_file)]

    def _find(self, urls: pa.Array) -> Ints:
        found = find_sorted(to_numpy(self.directory["key"]), page_keys(urls))
        return np.where(found >= 0, to_numpy(self.directory["page"])[found], -1)

    def _join(self, bases: list[str], source: Ints, hrefs: pa.Array) -> Targets:
        code, urls = join_links(bases, source, hrefs)
        page = self._find(urls)
        missed = np.flatnonzero(page < 0)
        exact = urls.take(missed)
        single = near_misses.with_single_slashes(exact)
        # A link such as `?page=2` plainly asks for something else than the page that it is on.
        is_query = np.isin(missed, code[starts_with(hrefs, "?")])
        for spelled, condition in (
            (single, None),
            (near_misses.as_wget_saves(single), "is_file"),
            (pc.if_else(is_query, exact, near_misses.without_query(single)), "ignores_queries"),
        ):
            again = (page[missed] < 0) & to_numpy(pc.not_equal(spelled, exact))
            found = self._find(spelled.filter(again))
            if condition:
                allowed = to_numpy(self.corpus[condition].take(np.maximum(found, 0)))
                found = np.where(allowed, found, -1)
            page[missed[again]] = found
        spelled = pc.if_else(page >= 0, self._urls_of(page), urls)
        spelled = pc.if_else(pc.match_substring_regex(urls, _NOT_LINKS), None, spelled)
        return Targets(page[code], spelled.take(code))

    def _urls_of(self, page: Ints) -> pa.Array:
        return self.corpus["url"].take(np.maximum(page, 0)).cast(pa.string())

    def _in_own_encoding(self, bases: list[str], source: Ints, hrefs: pa.Array) -> Targets:
        """Browsers encode a query as its page is. Some crawlers use UTF-8, so that counts too."""
        targets = self._join(bases, source, hrefs)
        encodings = self.plan["encoding"]
        links = np.flatnonzero(to_numpy(pc.not_equal(encodings, ""))[source])
        links = links[~to_numpy(pc.string_is_ascii(hrefs.take(links)))]
        if not len(links):
            return targets
        given = hrefs.take(links).to_pylist(), encodings.take(source[links]).to_pylist()
        encoded = self._join(bases, source[links], strings([*map(with_encoded_query, *given)]))
        return targets.replaced(links, encoded, (encoded.page >= 0) | (targets.page[links] < 0))

    def _from_better_base(
        self, targets: Targets, other_bases: list[str], source: Ints, hrefs: pa.Array
    ) -> Targets:
        """A page takes its other base if more of its links then reach a page of its site."""
        has_other = np.array([*map(bool, other_bases)])
        links = np.flatnonzero(has_other[source])
        links = links[~to_numpy(pc.match_substring_regex(hrefs.take(links), r"^($|/|\w+:)"))]
        site, own_site = to_numpy(self.corpus["site"]), self.first_page + source

        def misses(page: Ints, links: Ints) -> Ints:
            missed = (page < 0) | (site[page] != site[own_site[links]])
            return np.bincount(source[links[missed]], minlength=len(other_bases))

        before = misses(targets.page[links], links)
        links = links[before[source[links]] > 0]
        if not len(links):
            return targets
        others = self._join(other_bases, source[links], hrefs.take(links))
        is_better = misses(others.page, links) < before
        return targets.replaced(links, others, is_better[source[links]])

    def _along_routes(
        self, targets: Targets, links: Ints, hrefs: list[str], bases: list[str], source: Ints
    ) -> Targets:
        """A route that names no page counts as any other fragment."""
        addresses, _, fragments = zip(*(href.partition("#") for href in hrefs))
        code, urls = join_links(bases, source[links], strings(addresses))
        routes = (route_of(f"#{fragment}") for fragment in fragments)
        routed = [untracked_url(url + r) for url, r in zip(urls.take(code).to_pylist(), routes)]
        page = self._find(strings(routed))
        found = Targets(page, pc.if_else(page >= 0, self._urls_of(page), None))
        return targets.replaced(links, found, (page >= 0) | ~np.array([*map(bool, addresses)]))
