"""One file of a folder or an archive, as records."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from hypertools.crawl import limits, records
from hypertools.crawl.records import Kind, Record

PACKINGS = (".gz", ".xz", ".bz2", ".zst")
_JSON = tuple(f".json{packing}" for packing in ("", *PACKINGS))
_CONTAINERS = (
    ".parquet",
    ".wacz",
    *(
        f".{kind}{packing}{state}"
        for kind in ("warc", "arc", "jsonl", "jsonlines", "jl", "ndjson")
        for packing in ("", *PACKINGS)
        for state in ("", ".open")
    ),
)
HTTRACK_LOG = "hts-cache/new.txt"
_LOG_BYTES = 1 << 29
_TYPES = {"html": "text/html", "htm": "text/html", "shtml": "text/html", "xhtml": records.XHTML}
_NEVER_PAGES = re.compile(r"(^|/)(\.git|\.svn|__MACOSX)/|(^|/)\._[^/]*$|\.orig$")
# A wiki's page may be named `Node.js`. But real files of these kinds may hold markup too.
_SELDOM_PAGES = (".md", ".svg", ".js", ".css")
# Unpacking on Windows turns the colon into an underscore.
_WEBKB_PATH = re.compile(r"([^/]+)/([^/]+)/([a-z]+)[:_](\^\^[^/]*)")
_WEBKB_HEADER = re.compile(
    rb"(?:HTTP/\d[^\n]*+\n)?[A-Za-z][\w -]*+:[^\n]*+\n(?:[^<\r\n][^\n]*+\n)*+"
)
# WebKB's crawler put marks such as `<!WA12>` before each link, sometimes one inside another.
_WEBKB_MARKS = re.compile(rb"<!WA[<!WA>0-9]*[0-9]>")
_CONTENT_TYPE = re.compile(rb"^content-type:(.*)$", re.IGNORECASE | re.MULTILINE)


def is_container(path: str) -> bool:
    """Whether a file in a folder or archive is itself a crawl, and so is to be opened."""
    return path.lower().endswith(_CONTAINERS)


def is_json(path: str) -> bool:
    return path.lower().endswith(_JSON)


def is_html(path: str) -> bool:
    return path.rpartition(".")[2].lower() in _TYPES


def printable(name: str) -> str:
    """A file name as valid text: a byte that is not UTF-8 becomes its URL escape."""
    if name.isascii():
        return name
    return re.sub("[\ud800-\udfff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", name)


def read_member(stream: BinaryIO, size: int, path: str, origin: str) -> Iterator[Record]:
    """`path` is the file's place in its source, and `origin` names it for the user."""
    try:
        if f"/{path}".endswith(f"/{HTTRACK_LOG}"):
            log = stream.read(min(size, _LOG_BYTES)).decode(errors="replace")
            yield Record(origin, Kind.HTTRACK_LOG, path=path, log=log)
        elif "^^" in path and (
            webkb := _WEBKB_PATH.fullmatch("/".join(origin.rsplit("/", 3)[-3:]))
        ):
            yield _webkb_page(_read_all(stream, size), webkb, origin)
        else:
            if _NEVER_PAGES.search(path):
                raise limits.Refused("not HTML")
            content_type = _TYPES.get(path.rpartition(".")[2].lower(), "")
            head = stream.read(records.HEAD_BYTES)
            records.check_content(head, content_type)
            if path.endswith(_SELDOM_PAGES) and not _is_page_after_all(path, head):
                raise limits.Refused("not HTML")
            body = head + _read_all(stream, size)
            yield Record(origin, Kind.PAGE, path=path, body=body, content_type=content_type)
    except limits.Refused as refusal:
        yield records.skipped(origin, str(refusal))


def _is_page_after_all(path: str, head: bytes) -> bool:
    is_code = path.endswith((".js", ".css"))
    return records.starts_a_document(head) or (is_code and not head.lstrip().startswith(b"<!--"))


def _read_all(stream: BinaryIO, size: int) -> bytes:
    if size > limits.PAGE_BYTES:
        raise limits.Refused(limits.TOO_LARGE)
    return stream.read(size)


def _webkb_page(data: bytes, path: re.Match[str], origin: str) -> Record:
    label, site, scheme, rest = path.groups()
    header = found[0] if (found := _WEBKB_HEADER.match(data)) else b""
    stated = _CONTENT_TYPE.search(header)
    return Record(
        origin,
        Kind.PAGE,
        url=f"{scheme}:{rest.replace('^', '/')}",
        body=_WEBKB_MARKS.sub(b"", data[len(header) :]),
        content_type=stated[1].decode("latin-1").strip() if stated else "",
        site=site,
        label=label,
    )
