"""The view of a URL's depth, ending and shape."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode_sorted, strings, to_numpy
from hypertools.arrays.numeric import Floats
from hypertools.arrays.sparse import tally
from hypertools.features.matrix import Features, tf_idf
from hypertools.features.source import TermSource
from hypertools.messages import counted
from hypertools.store.web import Web

_URL_SHAPES = bytes.maketrans(
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ",
    b"a" * 26 + b"A" * 26 + b"0" * 10 + b"_",
)
_REPEATS = re.compile(rb"(?<=a)a+|(?<=A)A+|(?<=0)0+")

_RUNS = {"a": "word", "Aa": "Word", "A": "WORD", "0": "123"}
_ENDINGS = {
    "?": "an address with a query",
    "/": "an address that ends in a slash",
    "": "an address with no file ending",
}


class UrlShape(TermSource):
    """`/people/~ann/cv2.html` has `depth:2`, `ending:html`, `name:a0.a` and `path:a/~a/a0.a`."""

    def features(self, web: Web) -> Features:
        paths = [url.split("/", 3)[-1] for url in web.url.to_pylist()]
        shapes = _REPEATS.sub(b"", "\n".join(paths).encode().translate(_URL_SHAPES)).decode()
        terms = [term for both in zip(paths, shapes.split("\n")) for term in _terms(*both)]
        code, names = dictionary_encode_sorted(strings(terms))
        counts = tally(np.arange(len(code)) // 4, code, (len(web), len(names)))
        return tf_idf(web, Features.of_singles(counts, names))

    def in_words(self, term: str, spelling: str | None) -> str:
        part, _, shape = term.partition(":")
        if term == "depth:0":
            return "an address at the top level of its site"
        if part == "depth":
            return f"an address {counted(int(shape), 'folder')} deep" if shape.isdecimal() else term
        if part == "ending":
            return _ENDINGS.get(shape, f'an address that ends in ".{shape}"')
        if not shape:
            return "the address of a home page"
        pattern = re.sub("Aa|[Aa0]", lambda run: _RUNS[run[0]], shape)
        return f'an address {"of the form" if part == "path" else "that ends like"} "{pattern}"'

    def plainness(self, terms: pa.Array) -> Floats:
        return np.where(to_numpy(pc.match_substring_regex(terms, "^(depth|ending):")), 0.4, 0.2)

    def term_patterns(self) -> Iterator[tuple[str, str]]:
        yield (
            "^(depth:[0-9]+$|ending:|(name|path):[^b-zB-Z1-9]*$)",
            "a term is like 'depth:2', 'ending:html' or 'name:a0.a'",
        )


def _terms(path: str, shape: str) -> list[str]:
    folders, _, name = path.partition("?")[0].rpartition("/")
    if "?" in path:
        ending = "?"
    elif "." in name:
        ending = name.rpartition(".")[2][:8]
    else:
        ending = "" if name else "/"
    depth = folders.count("/") + bool(folders)
    last = shape.rstrip("/").rpartition("/")[2]
    return [f"depth:{depth}", f"ending:{ending}", f"name:{last[:24]}", f"path:{shape[:40]}"]
