"""Views of a page's markup, whose terms are whole symbols and not stems."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from hypertools.arrays.arrow import strings
from hypertools.arrays.numeric import Floats
from hypertools.features.matrix import Features, tf_idf
from hypertools.features.source import TermSource
from hypertools.store.web import Web

_TAG_NAMES = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("ul", "dl", "menu"), "list"),
    **dict.fromkeys(("td", "th"), "table cell"),
    **dict.fromkeys(("table", "tbody", "thead"), "table"),
    **dict.fromkeys(("html", "body"), "page body"),
    "a": "link", "p": "paragraph", "div": "box", "span": "styled phrase", "li": "list item",
    "ol": "numbered list", "dt": "defined term", "dd": "definition", "tr": "table row",
    "img": "picture", "svg": "icon", "pre": "block of code", "code": "piece of code",
    "blockquote": "quotation", "hr": "dividing line", "time": "time stamp", "main": "main part",
    "figcaption": "caption", "input": "form field", "iframe": "embedded page", "nav": "menu",
    "center": "centred part",
    **{name: name for name in ("article", "section", "header", "footer", "figure", "form")},
    **{name: name for name in ("button", "label", "address")},
}  # fmt: skip
_SHORTENINGS = (
    (r'(a note for search engines about an? "[^"]*" and) a note for search engines about', r"\1"),
    (r"a part (that its HTML calls \S+) and a part that its HTML calls", r"parts \1 and"),
    (r'on a line of its own and ("[^"]*") on a line of its own', r"and \1 on lines of their own"),
)
# The index keeps schema.org's names in lower case. These words make up the common ones.
_TYPE_WORDS = re.compile(
    "about|action|address|aggregate|application|article|blog|breadcrumb|business|code|collection"
    "|comment|contact|counter|creative|date|discussion|entry|event|faq|forum|group|image|item"
    "|interaction|list|local|main|media|modified|news|object|offer|page|point|postal|posting"
    "|product|profile|published|rating|read|review|scholarly|search|site|social|software|source"
    "|tech|video|web|work"
)


@dataclass(frozen=True)
class MarkupSymbols(TermSource):
    """One kind of the index's symbols."""

    kind: str
    wording: Callable[[str], str]
    how_plain: float = 1

    def counts(self, web: Web) -> Features:
        assert web.markup
        if (symbols := web.markup.symbols.get(self.kind)) is None:
            return Features.of_singles(csr_array((len(web), 0), dtype=np.float32), strings([]))
        return Features.of_singles(symbols.amounts, symbols.terms)

    def features(self, web: Web) -> Features:
        return tf_idf(web, self.counts(web))

    def in_words(self, term: str, spelling: str | None) -> str:
        return self.wording(term)

    def plainness(self, terms: pa.Array) -> Floats:
        return np.full(len(terms), self.how_plain)

    def shortened(self, sentences: pa.Array) -> pa.Array:
        for pattern, replacement in _SHORTENINGS:
            sentences = pc.replace_substring_regex(sentences, pattern, replacement)
        return sentences

    def term_patterns(self) -> Iterator[tuple[str, str]]:
        yield "^[^ A-Z]+$", "this view's terms are in lower case, with _ for a space"


def _element(tag: str) -> str:
    name = _TAG_NAMES.get(tag, f'"{tag}" element')
    if name == "heading":
        name = "main heading" if tag == "h1" else f"level-{tag[1]} heading"
    return f"an {name}" if name.lstrip('"')[:1] in "aeiou" else f"a {name}"


def tag_pair_in_words(term: str) -> str:
    outer, _, inner = term.partition(">")
    return f"{_element(inner)} inside {_element(outer)}"


def text_tag_in_words(term: str) -> str:
    return f"text in {_element(term)}"


def class_word_in_words(term: str) -> str:
    return f'a part that its HTML calls "{term}"'


def short_text_in_words(term: str) -> str:
    """The index writes every number as 0."""
    if not term.strip("0_"):
        return "a line with only numbers, as a date or a price is"
    return '"{}" on a line of its own'.format(term.replace("_", " ").replace("0", "#"))


def declared_type_in_words(term: str) -> str:
    kind, _, name = term.rpartition(":")
    if not _TYPE_WORDS.sub("", name) and name != "website":
        name = " ".join(_TYPE_WORDS.findall(name))
    if kind == "itemprop":
        return f'a part that it marks as "{name}" for search engines'
    if kind == "twitter:card":
        return f'a "{name.replace("_", " ")}" card for social media'
    article = "an" if name[:1] in "aeiou" else "a"
    return f'a note for search engines about {article} "{name}"'
