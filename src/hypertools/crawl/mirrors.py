"""The URL of each file in a mirror: wget's, HTTrack's, or a plain folder of pages."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, unquote

from hypertools.crawl.sources.members import HTTRACK_LOG
from hypertools.urls.identity import page_url, typed_url
from hypertools.urls.tracking import untracked

# wget writes a port after `:`, or after `+` for Windows; HTTrack after `_`.
_HOST = re.compile(
    r"((?:[\w-]+\.)+(?!(?:s?html?|php|aspx?|files|old|bak)\b)(?:[^\W\d_]{2,}|xn--[\w-]+)"
    r"|localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\])(?:[:+_](\d{2,5}))?",
    re.IGNORECASE,
)
_OTHER_INDEX = re.compile(r"/(index|default)\.(htm|xhtml|shtml|php|aspx?)(\.html)?$", re.IGNORECASE)
_UNFINISHED_NAME = re.compile(r"\.[\da-f]+\.delayed$")


class FileAddress(NamedTuple):
    """`location` is the file's own address, which its relative links start from.

    `aliases` are other URLs that lead to it. `refusal` says why it is no page, if so.
    """

    url: str = ""
    location: str = ""
    aliases: Sequence[str] = ()
    refusal: str = ""
    moved: bool = False
    obeys_base: bool = True


def file_addresses(
    paths: Sequence[str], logs: Mapping[str, str], source: str, base_url: str | None, packed: bool
) -> list[FileAddress]:
    """The address of each path. `logs` has HTTrack's by path. An archive is `packed`."""
    if base_url:
        # An archive usually wraps the site in one folder.
        root = posixpath.commonpath([posixpath.dirname(path) for path in paths]) if packed else ""
        base = (page_url(typed_url(base_url) or "") or "").partition("?")[0].removesuffix("/")
        return _addresses(
            [(base, path.removeprefix(f"{root}/") if root else path) for path in paths]
        )
    rooted = [f"{source}/{path}" for path in paths]
    hosts = _host_folders(rooted)
    bases = {host: _base_of(host) for host in set(hosts)}
    addresses = _addresses(
        [(bases[host], path[len(host) + 1 :]) for path, host in zip(rooted, hosts)]
    )
    number_of = {path: number for number, path in enumerate(paths)}
    for log_path, log in logs.items():
        for number, address in _httrack(
            log_path.removesuffix(HTTRACK_LOG), log, number_of, addresses
        ):
            addresses[number] = address
    return addresses


def likely_site_url(path: str, source: str, base_url: str | None) -> str | None:
    """A file's site, as far as that can be told before the whole source has been seen."""
    if base_url:
        return typed_url(base_url)
    return _site_of_folder(f"{source}/{path}".rpartition("/")[0])


@lru_cache(1024)
def _site_of_folder(folder: str) -> str | None:
    """Of folders named like hosts, one directly inside another is the host."""
    chain = _hosts_along(folder)
    inner = (b for a, b in pairwise(chain) if b.rpartition("/")[0] == a)
    return f"{_base_of(next(inner, chain[0]))}/" if chain else None


def _host_folders(paths: Sequence[str]) -> list[str]:
    """For each path, the folder that stands for its host, or else the source itself."""
    folders = [path.rpartition("/")[0] for path in paths]
    chains = {folder: _hosts_along(folder) for folder in set(folders)}
    # In `backup.2024/a.example/`, the outer folder is named like a host but only holds one.
    hosting: set[str] = set()
    for chain in chains.values():
        hosting.update(
            host for host, inner in zip(chain, [*chain[1:], ""]) if inner.rpartition("/")[0] != host
        )
    first = {f: next((h for h in chain if h in hosting), "") for f, chain in chains.items()}
    hosts = [first[folder] for folder in folders]
    # In a plain site, a folder may be named like a host. Then most pages lie outside of such.
    is_mirror = 2 * sum(map(bool, hosts)) >= len(hosts)
    return [
        (host if is_mirror else "") or path.partition("/")[0] for host, path in zip(hosts, paths)
    ]


def _hosts_along(folder: str) -> list[str]:
    parts = folder.split("/")
    return ["/".join(parts[: n + 1]) for n, part in enumerate(parts) if _HOST.fullmatch(part)]


def _base_of(folder: str) -> str:
    name = folder.rpartition("/")[2]
    if host := _HOST.fullmatch(name):
        name = ":".join(filter(None, host.groups()))
    else:
        name = re.sub(r"[\W_]+", "-", name).strip("-")
        name = f"site-{name}".rstrip("-") if not name or name.isdigit() else name
    return f"http://{name}"


def _addresses(files: Sequence[tuple[str, str]]) -> list[FileAddress]:
    """The address of each file, from the URL of a folder and the file's path inside it."""
    named = [f"{base}/{path}".replace("#", "%23").replace("\\", "%5C") for base, path in files]
    # `wget -k` rewrites links to name the saved file, with its `?` and `%` escaped.
    quoted = [f"{base}/{quote(path)}" for base, path in files]
    return [*map(_address, named, quoted)]


def _address(named: str, quoted: str) -> FileAddress:
    url = page_url(_without_tracking(named))
    location = url if quoted == named else page_url(quoted)
    if not (url and location):
        return FileAddress(refusal="its name makes no valid URL")
    # The folder that a server shows this file for, and the URL before `wget -E` added a suffix.
    aliases = {location, _OTHER_INDEX.sub("/", url)}
    if url.endswith(".html"):
        aliases.add(page_url(url.removesuffix(".html")) or url)
    if "@" in url:
        aliases.add(page_url(_from_windows(url).removesuffix(".html")) or url)
    return FileAddress(url, location, sorted(aliases - {url}))


def _from_windows(url: str) -> str:
    """For Windows, wget writes `?` as `@`."""
    folder, _, name = url.rpartition("/")
    return url if "?" in url else f"{folder}/{name.replace('@', '?', 1)}"


def _without_tracking(named: str) -> str:
    """The name that wget would have given the file, had its URL had no tracking."""
    if "=" not in named:
        return named
    tracked = _from_windows(named).removesuffix(".html")
    if (plain := untracked(tracked)) == tracked:
        return named
    if named.endswith(".html") and not plain.endswith((".html", ".htm", "/")):
        plain += ".html"
    return plain if "?" in named else plain.replace("?", "@", 1)


def _httrack(
    root: str, log: str, number_of: Mapping[str, int], addresses: Sequence[FileAddress]
) -> Iterator[tuple[int, FileAddress]]:
    """HTTrack renames files and saves error pages. Its log has their true URLs and statuses."""
    found: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for line in log.splitlines():
        fields = line.split("\t")
        if len(fields) < 9 or not fields[3].isdecimal():
            continue
        saved = _UNFINISHED_NAME.sub(".html", fields[8]).replace("\\", "/")
        # The log's paths start in an unknown folder, so try ever shorter tails of them.
        parts = [name.split("/") for name in (unquote(saved), saved)]
        tails = (root + "/".join(p[n:]) for p in parts for n in range(len(p) - 1))
        number = next((number_of[tail] for tail in tails if tail in number_of), None)
        if number is not None and (url := page_url(typed_url(fields[7]) or "")):
            found[number].append((int(fields[3]), url))
    for number, fetches in found.items():
        status, url = min(fetches, key=lambda fetch: fetch[0] not in (200, 304))
        location = addresses[number].location
        if status >= 400:
            yield number, FileAddress(refusal=f"HTTP status {status}")
        else:
            # A rewritten link starts from the file, whatever <base> says, and keeps its query.
            query = url.partition("?")[2]
            aliases = [location, f"{location}?{query}"] if query else [location]
            yield (
                number,
                FileAddress(
                    url,
                    location,
                    aliases,
                    moved=status in (301, 302, 303, 307, 308),
                    obeys_base=False,
                ),
            )
    for path, number in number_of.items():
        if path.startswith(root) and "/" not in path.removeprefix(root):
            yield number, FileAddress(refusal="a page of HTTrack's own")
