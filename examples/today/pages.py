"""What the two made-up sites share: their texts, their dates and the head of a page."""

import json
import random
import re
import tomllib
from datetime import date, timedelta
from pathlib import Path


def slug(title):
    return "-".join(re.findall("[a-z0-9]+", title.lower().replace("'", "")))


def prose(text):
    blocks = text.split("\n\n")
    return "".join(f"<h2>{b[2:]}</h2>" if b[0] == "#" else f"<p>{b}</p>" for b in blocks)


def opening(text, words=9):
    return " ".join(text.split()[:words]).rstrip(",.") + "…"


def items(texts):
    return f"<ul>{''.join(f'<li>{text}' for text in texts)}</ul>"


def link(path, text):
    return f"<a href={path}>{text}</a>"


def time(day):
    return f"<time datetime={day}>{day.day} {day:%B %Y}</time>"


class Site:
    """A subclass gives the `host`, the `name`, the file of `words`, `body` and `build`."""

    def __init__(self):
        self.texts = tomllib.loads(Path(__file__).with_name(self.words).read_text("utf-8"))
        self.chance = random.Random(self.host)
        self.pages, self.labels = {}, {}

    def days(self, count):
        """Dates a few weeks apart, the latest first."""
        day = date(2025, 10, 20)
        return [day := day - timedelta(self.chance.randint(9, 40)) for _ in range(count)]

    def add(self, path, label, title, main, *, trail=(), og_type="website", about="", data=None):
        """`trail` has the links between the home page and this one, and `data` is JSON-LD."""
        head = (
            f"<meta name=viewport content=width=device-width><title>{title} – {self.name}</title>"
            f'<meta property=og:title content="{title}"><meta property=og:type content={og_type}>'
        )
        if about:
            head += f'<meta name=description content="{opening(about)}">'
        if data:
            data = json.dumps({"@context": "https://schema.org", **data}, separators=(",", ":"))
            head += f"<script type=application/ld+json>{data}</script>"
        crumbs = " / ".join([link("/", "Home"), *trail]) if trail else ""
        self.labels[path] = label
        self.pages[path] = (
            f"<!doctype html><html lang=en><meta charset=utf-8>{head}\n{self.body(crumbs, main)}\n"
        )
        return link(path, title)
