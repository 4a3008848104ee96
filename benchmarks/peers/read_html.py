"""The ingest peers: a process on each core writes each page's URL, title and text, and each link.

usage: read_html.py SOURCE OUTPUT [selectolax|markup|resiliparse]

`markup` adds elements, blocks, regions, metadata and main text, and `resiliparse` main text.
"""

import json
import os
import re
import sys
import tarfile
from collections import defaultdict
from functools import cache, partial
from itertools import islice
from multiprocessing import get_context

import pyarrow as pa
import pyarrow.parquet as pq
from ada_url import join_url

PAGES_PER_TASK = 100
COLUMNS = {
    "links": ("source", "target", "anchor", "context", "region"),
    "elements": ("url", "tag", "classes", "id", "parent", "region"),
    "blocks": ("url", "text", "element", "link_characters", "region"),
}
HEADINGS = "h1,h2,h3,h4,h5,h6"
INLINE = {"a", "span", "b", "i", "em", "strong", "font", "code", "tt", "sub", "sup", "small", "br"}
LANDMARKS = {
    "header": "header",
    "banner": "header",
    "nav": "menu",
    "navigation": "menu",
    "menu": "menu",
    "aside": "aside",
    "sidebar": "aside",
    "complementary": "aside",
    "footer": "footer",
    "contentinfo": "footer",
    "dialog": "dialog",
    "cookie": "dialog",
}
JSON_LD_TYPE = re.compile(r'"@type"\s*:\s*"([^"]+)"')


def pool():
    return get_context("fork").Pool(len(os.sched_getaffinity(0)))


def saved_items(source):
    """(name, bytes) of each page. A file of a folder has no bytes yet: a worker reads it."""
    if os.path.isdir(source):
        for folder, _, names in os.walk(source):
            yield from ((os.path.relpath(f"{folder}/{name}", source), None) for name in names)
    elif source.endswith(".jsonl"):
        with open(source, "rb", 1 << 20) as file:
            yield from (("", line) for line in file)
    elif ".warc" in source:
        from warcio.archiveiterator import ArchiveIterator

        with open(source, "rb") as file:
            for record in ArchiveIterator(file):
                if record.rec_type == "response":
                    yield record.rec_headers["WARC-Target-URI"], record.content_stream().read()
    else:
        with tarfile.open(source, "r|*") as archive:
            for member in archive:
                if member.isfile():
                    yield member.name, archive.extractfile(member).read()


def tasks(source):
    items = saved_items(source)
    size = PAGES_PER_TASK // 4 if source.endswith(".jsonl") else PAGES_PER_TASK
    return iter(lambda: list(islice(items, size)), [])


def saved_pages(source, items):
    """(site, URL, HTML) for JSON Lines, WARC, the WebKB layout or a `<host>/<path>` mirror."""
    for name, data in items:
        parts = name.split("/")
        if not name:
            row = json.loads(data)
            yield row["url"].split("/")[2], row["url"], row["html"]
        elif ".warc" in source:
            yield parts[2], name, data.decode(errors="replace")
        elif "^" in parts[-1] or name.endswith(".html"):
            if data is None:
                with open(f"{source}/{name}", "rb") as file:
                    data = file.read()
            if "^" in parts[-1]:
                text = data.decode("latin-1")
                yield parts[-2], parts[-1].replace("^", "/"), text[max(text.find("<"), 0) :]
            else:
                host = next(n for n, part in enumerate(parts) if "." in part)
                yield parts[host], "http://" + "/".join(parts[host:]), data.decode(errors="replace")


def with_selectolax(html, everything=False):
    """A page's own columns, and its rows of the other tables."""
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
    if everything:
        page["headings"] = " ".join(h.text() for h in tree.css(HEADINGS))
        contexts = {}
        for a in anchors:
            if a.parent.mem_id not in contexts:
                contexts[a.parent.mem_id] = a.parent.text(separator=" ")[:200]
        links = [(*link, contexts[a.parent.mem_id]) for link, a in zip(links, anchors)]
    return page, {"links": links}


@cache
def landmark(*names):
    words = re.findall("[a-z]+", " ".join(filter(None, names)).lower())
    return next((LANDMARKS[word] for word in words if word in LANDMARKS), "main")


def with_markup(html):
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html)
    metadata = []
    for node in tree.css('meta[content],script[type*="ld+json"],[itemtype],[itemprop]'):
        given = node.attributes
        if node.tag == "script":
            metadata += [["@type", name] for name in JSON_LD_TYPE.findall(node.text())]
        elif name := given.get("property") or given.get("name"):
            metadata.append([name, given.get("content")])
        metadata += [[name, given[name]] for name in ("itemtype", "itemprop") if name in given]
    title = tree.css_first("title")
    tree.strip_tags(["script", "style", "template", "svg"])
    elements, blocks, links = [], [], []
    pieces, waiting, linked = [], [], 0

    def end_block(element, region):
        nonlocal linked
        if text := " ".join("".join(pieces).split()):
            blocks.append((text, element, linked, region))
        links.extend((*link, text[:200], region) for link in waiting)
        pieces.clear()
        waiting.clear()
        linked = 0

    def walk(node, parent, holder, region):
        nonlocal linked
        for child in node.iter(include_text=True):
            tag = child.tag
            if tag == "-text":
                pieces.append(child.text_content)
            elif tag != "-comment":
                given, number = child.attributes, len(elements)
                names = tag, given.get("class"), given.get("id")
                own = landmark(*names, given.get("role")) if region == "main" else region
                elements.append((*names, parent, own))
                if tag == "a" and given.get("href"):
                    waiting.append((given["href"], anchor := child.text()))
                    linked += len(anchor)
                if tag in ("pre", "code"):
                    pieces.append(child.text())
                elif tag in INLINE:
                    walk(child, number, holder, own)
                else:
                    end_block(holder, region)
                    walk(child, number, number, own)
                    end_block(number, own)

    if tree.body:
        walk(tree.body, -1, -1, "main")
        end_block(-1, "main")
    page = {
        "title": title.text() if title else "",
        "headings": " ".join(h.text() for h in tree.css(HEADINGS)),
        "text": " ".join(block[0] for block in blocks),
        "main_text": "\n".join(block[0] for block in blocks if block[-1] == "main"),
        "language": tree.root.attributes.get("lang") or "",
        "metadata": metadata,
    }
    return page, {"links": links, "elements": elements, "blocks": blocks}


def with_resiliparse(html):
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.html import HTMLTree

    tree = HTMLTree.parse(html)
    # A slice is a plain sequence. The collection itself is searched again for each item.
    links = [(a["href"], a.text) for a in tree.document.query_selector_all("a[href]")[:]]
    page = {"title": tree.title, "main_text": extract_plain_text(tree, main_content=True)}
    return page, {"links": links}


PARSERS = {
    "selectolax": with_selectolax,
    "markup": with_markup,
    "resiliparse": with_resiliparse,
}


def read_task(source, parse, items):
    """Each table that has a row, as Arrow."""
    pages, rows = [], defaultdict(list)
    for site, url, html in saved_pages(source, items):
        page, found = parse(html)
        pages.append({"url": url, "site": site, **page})
        for href, *words in found.pop("links"):
            try:
                rows["links"].append((url, join_url(url, href).partition("#")[0], *words))
            except ValueError:
                continue
        for name, own in found.items():
            rows[name] += [(url, *row) for row in own]
    tables = {name: pa.table(dict(zip(COLUMNS[name], zip(*own)))) for name, own in rows.items()}
    return tables | {"pages": pa.Table.from_pylist(pages)} if pages else {}


def read(source, workers):
    """The pages with their headings and the links with their contexts, as Arrow tables."""
    parse = partial(with_selectolax, everything=True)
    parts = list(workers.imap(partial(read_task, source, parse), tasks(source)))
    return [pa.concat_tables(p[name] for p in parts if name in p) for name in ("pages", "links")]


def write_task(source, parse, output, task):
    for name, table in read_task(source, parse, task[1]).items():
        pq.write_table(table, f"{output}/{name}-{task[0]:05d}.parquet")


def main(source, output, parser="selectolax"):
    os.makedirs(output, exist_ok=True)
    write = partial(write_task, source, PARSERS[parser], output)
    with pool() as workers:
        for _ in workers.imap_unordered(write, enumerate(tasks(source))):
            pass


if __name__ == "__main__":
    sys.setrecursionlimit(20_000)
    main(*sys.argv[1:])
