"""A seeded, made-up crawl of any size, as one WARC file with labels and a relation.

Each site has its own template, with a menu, a sidebar and a footer, and a folder and a layout for
each kind of page. A page's own text has a log-normal size around 5 kB, words drawn by Zipf's law,
and about 15 links: to popular pages, to pages of its own kind, and a few to other hosts.

usage: generate.py FOLDER PAGES [PAGES_PER_SITE [CLASSES]]
"""

import sys
from functools import cache
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from isal import isal_zlib

KINDS = ("article", "product", "person", "event", "list")
LABELLED_SITES = 4
_SYLLABLES = [
    c + v for c in "bcdfghklmnprstvw" for v in ("a", "e", "i", "o", "u", "an", "er", "is")
]
_WORDS = 200_000
_PAGES_PER_TASK = 2_000
_MENU = 5
_TEMPLATE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{title}} | {name}</title>
<meta name="description" content="{{description}}"><meta property="og:type" content="{{type}}">
<link rel="canonical" href="{{url}}"><link rel="stylesheet" href="/theme.css">
<script>window.dataLayer = window.dataLayer || []; dataLayer.push(["js", new Date()]);</script>
</head>
<body class="{theme}-page">
<header class="{theme}-header"><a class="logo" href="/"><img src="/logo.png" alt="{name}"></a>
<nav id="menu"><ul class="{theme}-menu">{menu}</ul></nav></header>
<div class="{theme}-columns">
<main><article class="{{layout}}">
<h1>{{title}}</h1>
{{content}}
</article></main>
<aside class="sidebar"><h2>{name}</h2><p>{about}</p></aside>
</div>
<footer><p>© 2026 {name}</p><ul>{legal}</ul></footer>
</body>
</html>"""
# What each kind of page opens with, and its `og:type`.
_OPENINGS = (
    ('<p class="byline">{1} {2} <time>{0} May 2026</time></p>', "article"),
    ('<img src="/{0}.jpg" alt="{1}"><p class="price">${0}.99</p><button>{2}</button>', "product"),
    ('<img class="portrait" src="/{0}.jpg" alt="{1}"><dl><dt>{1}<dd>{2}</dl>', "website"),
    ("<table><tr><th>{1}<td><time>2026-05-{0}</time><tr><th>{2}<td>{1}</table>", "website"),
    ("<h2>{1} {2}</h2>", "website"),
)


@cache
def vocabulary():
    """Common words are short, and some are capitalised, numbers or followed by a stop."""
    chance = np.random.default_rng(0)
    parts = chance.choice(_SYLLABLES, (_WORDS, 4)).tolist()
    words = ["".join(p[: 1 + (n > 60) + (n > 2000) + (n > 40_000)]) for n, p in enumerate(parts)]
    forms = (
        str.title,
        "{}.".format,
        "{},".format,
        lambda word: str(len(word) * ord(word[0])),
        *[str] * 16,
    )
    return np.array([forms[n % len(forms)](word) for n, word in enumerate(words)], object)


@cache
def own_word(site, number):
    """A rare word of the site's own, for a folder, a class or the like."""
    return vocabulary()[2_004 + 20 * ((site * 31 + number) % 1_500)]


def url(site, page):
    path = f"{own_word(site, kind_of(page))}/{page % 37}/page{page}.html" if page else ""
    return f"http://site{site}.example/{path}"


@cache
def template(site, pages):
    def items(numbers):
        links = (f'<a href="{url(site, n % pages)}">{vocabulary()[500 + n]}</a>' for n in numbers)
        return "".join(f'\n<li class="item">{link}</li>' for link in links)

    return _TEMPLATE.format(
        name=own_word(site, 10).title(),
        theme=own_word(site % 7, 11),
        menu=items(range(_MENU + site % 6)),
        about=" ".join(vocabulary()[100 + site % 100 :: 97][:20]),
        legal=items(range(20, 23)),
    )


def kind_of(page):
    return 4 if page % 50 == 0 else page % 4


def topic_of(site, page, classes):
    """What a page's telling words stand for: its kind, or else one of many classes."""
    return (page * 7919 + site * 104_729) % 1_000_003 % classes if classes else kind_of(page)


def html(site, page, pages, topic, chance):
    kind = kind_of(page)
    count = int(np.clip(chance.lognormal(6.33, 0.8), 40, 40_000))
    ranks = (_WORDS ** chance.random(count)).astype(int) - 1
    telling = chance.random(count) < 0.01
    ranks[telling] = 300 + 40 * topic + chance.integers(60, size=telling.sum())
    words = vocabulary()[ranks].tolist()
    if kind == 4:
        targets = page + 1 + page // 50 % 4 + 4 * np.arange(100)
    else:
        popular = (pages ** chance.random(chance.poisson(8))).astype(int)
        targets = np.append(popular, page + 4 * chance.integers(1, 30, 3))
    hrefs = [url(site, target).partition(".example")[2] for target in (targets % pages).tolist()]
    hrefs += [f"https://elsewhere{n}.example/{words[n]}" for n in range(chance.poisson(2))]
    title, description = " ".join(words[:5]), " ".join(words[10:25])
    links = [
        (place, f'<a href="{href}">{words[place % 10]} {words[9 - place % 7]}</a>')
        for href, place in zip(hrefs, chance.integers(10, count, len(hrefs)).tolist())
    ]
    opening, og_type = _OPENINGS[kind]
    content = opening.format(10 + page % 18, *words[5:7])
    if kind == 4:
        content += (
            "<ul>" + "".join(f'\n<li class="card">{link}</li>' for _, link in links) + "</ul>"
        )
    else:
        for place, link in links:
            words.insert(place, link)
    content += "".join(f"\n<p>{' '.join(words[n : n + 60])}</p>" for n in range(10, len(words), 60))
    own = {"title": title, "description": description, "type": og_type, "url": url(site, page)}
    layout = own_word(site, 5 + kind)
    return template(site, pages).format(**own, layout=layout, content=content).encode()


def records(task):
    first, stop, per_site, classes = task
    chance, packed = np.random.default_rng(first), []
    for number in range(first, stop):
        site, page = divmod(number, per_site)
        block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"
        block += html(site, page, per_site, topic_of(site, page, classes), chance)
        header = (
            f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url(site, page)}\r\n"
            f"WARC-Date: 2026-01-01T00:00:00Z\r\nWARC-Record-ID: <urn:page:{number}>\r\n"
            f"Content-Type: application/http; msgtype=response\r\n"
            f"Content-Length: {len(block)}\r\n\r\n"
        )
        packed.append(isal_zlib.compress(header.encode() + block + b"\r\n\r\n", 1, 31))
    return b"".join(packed)


def generate(folder, pages, per_site=500, classes=None):
    """Writes crawl.warc.gz, and labels.csv and relations.csv for the first few sites.

    With a number of `classes`, every page has one of those as its label, in place of its kind.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if (crawl := folder / "crawl.warc.gz").exists():
        return crawl
    count = pages if classes else min(pages, LABELLED_SITES * per_site)
    labelled = [divmod(n, per_site) for n in range(count)]
    names = [f"class{n}" for n in range(classes)] if classes else KINDS
    rows = (f"{url(*page)},{names[topic_of(*page, classes)]}\n" for page in labelled)
    (folder / "labels.csv").write_text("url,label\n" + "".join(rows))
    lists = [
        (site, page, page + 1 + page // 50 % 4) for site, page in labelled if kind_of(page) == 4
    ]
    rows = (
        f"lists,{url(s, page)},{url(s, (first + 4 * n) % per_site)}\n"
        for s, page, first in lists
        for n in range(100)
    )
    (folder / "relations.csv").write_text("relation,source,target\n" + "".join(rows))
    tasks = [
        (n, min(n + _PAGES_PER_TASK, pages), per_site, classes)
        for n in range(0, pages, _PAGES_PER_TASK)
    ]
    with Pool() as pool, open(partial := folder / "partial", "wb") as file:
        file.writelines(pool.imap(records, tasks))
    return partial.rename(crawl)


if __name__ == "__main__":
    generate(Path(sys.argv[1]), *map(int, sys.argv[2:]))
