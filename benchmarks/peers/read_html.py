"""The ingest peer: one process that writes each page's URL, title and text, and each link.

usage: read_html.py SOURCE OUTPUT [selectolax|bs4]
"""

import os
import sys
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
from ada_url import join_url


def saved_files(source):
    """(path, bytes) of every file in a folder or a tar archive."""
    if os.path.isdir(source):
        for folder, _, names in os.walk(source):
            for name in names:
                with open(os.path.join(folder, name), "rb") as file:
                    yield os.path.relpath(file.name, source), file.read()
    else:
        with tarfile.open(source, "r|*") as archive:
            for member in archive:
                if member.isfile():
                    yield member.name, archive.extractfile(member).read()


def saved_pages(source):
    """(site, URL, HTML) for the WebKB layout, a `<host>/<path>` mirror or a WARC file."""
    if ".warc" in source:
        from warcio.archiveiterator import ArchiveIterator

        with open(source, "rb") as file:
            for record in ArchiveIterator(file):
                if record.rec_type == "response":
                    url = record.rec_headers["WARC-Target-URI"]
                    yield (
                        url.split("/")[2],
                        url,
                        record.content_stream().read().decode(errors="replace"),
                    )
        return
    for path, data in saved_files(source):
        parts = path.split("/")
        if "^" in parts[-1]:
            text = data.decode("latin-1")
            yield parts[-2], parts[-1].replace("^", "/"), text[max(text.find("<"), 0) :]
        elif path.endswith(".html"):
            host = next(n for n, part in enumerate(parts) if "." in part)
            yield parts[host], "http://" + "/".join(parts[host:]), data.decode(errors="replace")


def with_selectolax(html, everything=False):
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html)
    tree.strip_tags(["script", "style"])
    title = tree.css_first("title")
    anchors = tree.css("a[href]")
    page = {
        "title": title.text() if title else "",
        "text": tree.body.text(separator=" ") if tree.body else "",
    }
    links = [(a.attributes["href"] or "", a.text()) for a in anchors]
    if not everything:
        return page, links
    page["headings"] = " ".join(h.text() for h in tree.css("h1,h2,h3,h4,h5,h6"))
    contexts = {}
    for a in anchors:
        if a.parent.mem_id not in contexts:
            contexts[a.parent.mem_id] = a.parent.text(separator=" ")[:200]
    return page, [(*link, contexts[a.parent.mem_id]) for link, a in zip(links, anchors)]


def with_bs4(html, everything=False):
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(html, "lxml")
    for tag in soup(["script", "style"]):
        tag.decompose()
    page = {"title": soup.title.get_text() if soup.title else "", "text": soup.get_text(" ")}
    return page, [(a["href"], a.get_text()) for a in soup("a", href=True)]


def read(source, parse=with_selectolax, everything=False):
    """The pages and the links, each as a dictionary of columns."""
    pages, links = [], []
    for site, url, html in saved_pages(source):
        page, found = parse(html, everything)
        pages.append({"url": url, "site": site, **page})
        for href, *words in found:
            try:
                links.append((url, join_url(url, href).partition("#")[0], *words))
            except ValueError:
                continue
    columns = {name: [page[name] for page in pages] for name in pages[0]}
    return columns, dict(zip(("source", "target", "anchor", "context"), map(list, zip(*links))))


if __name__ == "__main__":
    source, output, *parser = sys.argv[1:]
    os.makedirs(output, exist_ok=True)
    tables = read(source, with_bs4 if parser == ["bs4"] else with_selectolax)
    for name, columns in zip(("pages", "links"), tables):
        pq.write_table(pa.table(columns), f"{output}/{name}.parquet")
