"""Filling a JavaScript shell with the text that the crawler's browser saw."""

from html import escape
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.numeric import find_first
from hypertools.crawl import scratch
from hypertools.crawl.batches import reader_for
from hypertools.crawl.catalogue.entries import Entries
from hypertools.crawl.catalogue.routes import keys_without_routes
from hypertools.crawl.html.content import content_table
from hypertools.crawl.options import IngestOptions
from hypertools.crawl.records import Kind
from hypertools.crawl.symptoms import NEARLY_EMPTY, Symptom

# A page with some text of its own is a shell only if the browser saw this many times as much.
_GROWTH = 3
# The columns of the content that come from a page's head, and so from the shell.
_OF_THE_HEAD = ("base", "language", "metadata")


def fill_shells(entries: Entries, options: IngestOptions) -> None:
    texts = np.flatnonzero(entries.kind == Kind.RENDERED_TEXT)
    if not len(texts):
        return
    entries.skip(texts, "rendered text that no page needs")
    texts = ordered = texts[np.lexsort((-entries.text_bytes[texts], -entries.date[texts]))]
    captures = entries.latest_first(entries.kind == Kind.PAGE)

    # A route has no capture of its own, so its text becomes a capture of the shell.
    routes = texts[find_first(entries.key[captures], entries.key[texts]) < 0]
    shell = find_first(entries.key[captures], keys_without_routes(entries, routes))
    routes, shell = routes[shell >= 0], captures[shell[shell >= 0]]
    text = find_first(entries.key[texts], entries.key[captures])
    pages = np.concatenate([captures[text >= 0], routes])
    shells = np.concatenate([captures[text >= 0], shell])
    texts = np.concatenate([texts[text[text >= 0]], routes])

    # Only the page list has titles. Its entries have no date, and so come last.
    listed = ordered[::-1][find_first(entries.key[ordered[::-1]], entries.key[texts])]

    own = entries.text_bytes[shells]
    grew = (own <= NEARLY_EMPTY) | (entries.text_bytes[texts] >= _GROWTH * own)
    is_shell = (own == 0) | entries.show(Symptom.SCRIPTED)[shells] & grew
    pages, shells, texts, listed = (rows[is_shell] for rows in (pages, shells, texts, listed))
    batch: list[int] = []
    row: list[int] = []
    for tables in entries.contents(
        ["title", "text", "links", *_OF_THE_HEAD], shells, texts, listed
    ):
        name = f"rendered-{len(entries.batch_names)}"
        scratch.CONTENT.write(entries.build, _filled(options, *tables), name)
        batch += [len(entries.batch_names)] * len(tables[0])
        row += range(len(tables[0]))
        entries.batch_names.append(name)
    size, original = entries.size[shells] + entries.size[texts], entries.original[shells]
    entries.copy_content(pages, texts)
    entries.batch[pages], entries.row[pages] = batch, row
    entries.size[pages], entries.original[pages] = size, original
    entries.reason[texts] = "rendered text, which its page now has"
    entries.kind[pages], entries.reason[pages] = Kind.PAGE, ""


def _filled(
    options: IngestOptions, shells: pa.Table, texts: pa.Table, listed: pa.Table
) -> dict[str, Any]:
    """The content of pages that have the rendered text, and the shell's links without words."""
    read, pages = reader_for(options), []
    titles = pc.if_else(pc.equal(listed["title"], ""), shells["title"], listed["title"])
    for title, text, links in zip(
        *(c.to_pylist() for c in (titles, texts["text"], shells["links"]))
    ):
        images = "".join(f'<a href><img alt="{escape(link["anchor"])}"></a>' for link in links)
        pages.append(read(f"<title>{escape(title)}</title><p>{escape(text)}<p>{images}"))
        pages[-1].nodes.addresses[:] = [link["href"] for link in links]
    content = content_table(pages)
    return {n: (shells if n in _OF_THE_HEAD else content)[n] for n in content.column_names}
