"""The measures of a page's layout, which `preprocess` has counted in its content."""

from dataclasses import replace

import pyarrow.compute as pc

from hypertools.arrays.numeric import Array
from hypertools.features.measures import Measure
from hypertools.store.web import Web


def _stored(name: str, phrase: str, typical: float) -> Measure:
    def values(web: Web) -> Array:
        assert web.markup
        layout = web.markup.symbols["layout"]
        dense: Array = web.remember("layout", layout.amounts.toarray)
        return dense[:, pc.index(layout.terms, name).as_py()]

    return Measure(name, "markup", values, phrase, typical)


def _share(name: str, phrase: str, typical: float) -> Measure:
    return replace(_stored(name, phrase, typical), unit="%", many_and_few=("much", "little"))


def _list(name: str, of: str, typical: float) -> Measure:
    measure = _stored(name, f"a list or grid of {{}} {of}", typical)
    return replace(measure, below_two=f"no list or grid of {of}")


LAYOUT = (
    _stored("words", "{} word{s} outside its menus", 200),
    replace(_stored("blocks", "{} separate bit{s} of text", 20.5), plainness=0.3),
    _stored("passages", "{} long paragraph{s}", 3.5),
    _stored("words_in_the_longest_passage", "{} word{s} in its longest paragraph", 45.5),
    _stored("linked_headings", "{} heading{s} with a link", 0.5),
    _list("like_items", "items", 6.5),
    _list("like_items_with_links", "links", 3.5),
    _list("like_items_with_pictures", "pictures with links", 1.5),
    _stored("paragraphs", "{} paragraph{s}", 6.5),
    _stored("list_items", "{} list item{s}", 5.5),
    _stored("images", "{} picture{s}", 2.5),
    _stored("code_blocks", "{} block{s} of program code", 0.5),
    _stored("code_words", "{} snippet{s} of program code", 0.5),
    _stored("table_rows", "{} table row{s}", 0.5),
    _stored("forms", "{} form{s}", 0.5),
    _stored("buttons", "{} button{s}", 0.5),
    _stored("times", "{} time stamp{s}", 0.5),
    replace(
        _stored("articles", "{} section{s} that the site labels an article", 1.5), plainness=0.4
    ),
    _stored("quotations", "{} quotation{s}", 0.5),
    _stored("definitions", "{} defined term{s}", 0.5),
    _stored("links", "{} link{s} in its content", 12.5),
    _stored("headings", "{} heading{s}", 4.5),
    _stored("prices", "{} line{s} with a price", 0.5),
    _stored("dates", "{} line{s} with a date", 1.5),
)
SHARES = (
    _share("share_in_links", "{} of its text in links", 25),
    _share("share_in_passages", "{} of its text in long paragraphs", 50),
    replace(
        _share("share_in_one_place", "{} of its text in one kind of element", 60), plainness=0.2
    ),
    replace(_share("share_in_main_text", "{} of its text in its main body", 80), plainness=0.3),
)
