"""WebKB with a cookie banner, a menu of 100 links and a footer on every page of the test site.

The models are learned on the other sites as they are.
"""

import html
import random
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

import common
from hypertools import api
from hypertools.crossval.crossval import model_file
from quality_tables.bench import WORKERS

_MENU_LINKS = 100
_BANNER = (
    "<h2>Your privacy</h2><p>We and our partners store cookies on your device to measure visits"
    " and to improve this site. You can accept them all, refuse them, or change your mind later"
    " in the settings.</p><button>Accept all</button> <button>Settings</button>"
)
_FOOTER = (
    "<p>Department of Computer Science. Information for students, faculty and staff about our"
    " courses, research projects and events.</p><p>Copyright 2025. All rights reserved.</p>"
)
# What stands before a page's content, and after it.
_STYLES = {
    "With landmarks": (
        f"<div role=dialog id=cookie-consent>{_BANNER}</div><header><nav>{{}}</nav></header>",
        f"<footer>{_FOOTER}</footer>",
    ),
    "As bare `div`s": (f"<div>{_BANNER}</div><div>{{}}</div>", f"<div>{_FOOTER}</div>"),
}
# Where the content starts, the surest sign first.
_STARTS = (rb"(?i)<body[^>]*>", rb"(?i)</title>", rb"(?=<)", rb"\Z")


def _menu(web, site):
    pages = random.Random(0).sample(range(*web.site_offsets[site : site + 2]), _MENU_LINKS)
    links = (
        f'<li><a href="{html.escape(url)}">{html.escape(title[:40]) or "More"}</a>'
        for url, title in zip(web.url.take(pages).to_pylist(), web.title.take(pages).to_pylist())
    )
    return f"<ul>{''.join(links)}</ul>"


def _dressed(page, before, after):
    if re.search(rb"(?i)<frameset", page):  # it has no body to put them in
        return page
    start = next(found for sign in _STARTS if (found := re.search(sign, page))).end()
    return page[:start] + before + page[start:] + after


def _dressed_corpus(bench, style, folder):
    source = common.unpacked("webkb-data.gtar.gz", bench.corpus.index.parent)
    for site, name in enumerate(bench.web.site_names):
        parts = style[0].format(_menu(bench.web, site)), style[1]
        before, after = (part.encode("ascii", "xmlcharrefreplace") for part in parts)
        for file in source.glob(f"*/{name}/*"):
            copy = folder / file.relative_to(source.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(_dressed(file.read_bytes(), before, after))
    return replace(bench.corpus, index=common.prepared("menus", folder / "webkb", folder).index)


def _figures(corpus, models, sites):
    scores = (
        api.score(model_file(models, site), corpus.index, sites=api.Sites([site])) for site in sites
    )
    return corpus.figures(pa.concat_tables(scores))


def with_menus(bench):
    with tempfile.TemporaryDirectory() as scratch:
        corpora = {"Nothing added": bench.corpus}
        for number, (name, style) in enumerate(_STYLES.items()):
            corpora[name] = _dressed_corpus(bench, style, Path(scratch, str(number)))
        rows, models = {}, Path(scratch, "models")
        for note, without in (("", ()), (", `--without markup`", ["markup"])):
            bench.corpus.crossval(without=without, models=models, workers=WORKERS)
            for name, corpus in corpora.items():
                rows[name + note] = _figures(corpus, models, bench.web.site_names)
        return rows
