"""The part of Prolog's syntax that rules files use: reading terms, and writing atoms."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hypertools.arrays.arrow import dictionary_encode, strings, to_numpy

PLAIN_ATOM = r"[a-z][A-Za-z0-9_]*"
NUMBER = r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?(?:[eE][-+]?[0-9]{1,2})?"
_QUOTED = r"'(?:[^'\\\n]++|''|\\x[0-9a-fA-F]++\\|\\.)*+'"
_TOKEN = re.compile(
    rf"\s*+(?:(?P<number>{NUMBER})(?!\w)|(?P<word>[^\W\d]\w*+)|(?P<quoted>{_QUOTED})"
    r"|(?P<symbol>:-|\\\+|\\==?|[(),\[\]]|\.(?!\w))|(?P<comment>%.*)|(?P<other>\S{1,20}))"
)
_BLOCK_COMMENT = re.compile(rf"{_QUOTED}|%[^\n]*+|(/\*(?s:.*?)(\*/|\Z))")
_ESCAPE = re.compile(r"''|\\x([0-9a-fA-F]+)\\|\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"', "`": "`"}
# Unquoted, these would be read as operators.
_OPERATORS = (
    *("as", "discontiguous", "div", "divmod", "dynamic", "initialization", "is", "meta_predicate"),
    *("mod", "module_transparent", "multifile", "public", "rdiv", "rem", "table", "tdiv"),
    *("thread_initialization", "thread_local", "tnot", "volatile", "xor"),
)
_DEEPEST = 4


class PrologError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"line {line}: {message}")


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Compound:
    name: str
    arguments: tuple["Term", ...]


Term: TypeAlias = "str | float | Variable | Compound | list[Term]"


@dataclass(frozen=True)
class Sentence:
    """A fact or a clause. A directive has the head `:-`."""

    line: int
    head: Term
    body: tuple[Term, ...] = ()


def atom(text: str) -> str:
    if re.fullmatch(PLAIN_ATOM, text) and text not in _OPERATORS:
        return text
    escaped = (
        f"\\{c}" if c in "\\'" else c if c.isprintable() else f"\\x{ord(c):x}\\" for c in text
    )
    return f"'{''.join(escaped)}'"


def atoms(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    """`atom` of every text."""
    code, values = dictionary_encode(texts)
    plain = pc.match_substring_regex(values, f"^{PLAIN_ATOM}$")
    special = ~to_numpy(pc.and_not(plain, pc.is_in(values, strings(_OPERATORS))))
    quoted = strings([*map(atom, values.filter(special).to_pylist())])
    return pc.replace_with_mask(values, special, quoted).take(code)


def number(value: float) -> str:
    return np.format_float_positional(value, trim="-")


def without_block_comments(text: str) -> str:
    """The text with the same line numbers."""

    def blank(found: re.Match[str]) -> str:
        if found[1] and not found[2]:
            raise PrologError(text.count("\n", 0, found.start()) + 1, "this comment never ends")
        return " " + "\n" * found[1].count("\n") if found[1] else found[0]

    return _BLOCK_COMMENT.sub(blank, text) if "/*" in text else text


def _unquote(quoted: str, line: int) -> str:
    def character(found: re.Match[str]) -> str:
        if found[1] and (code := int(found[1][-9:], 16)) < 0x110000 and not 0xD800 <= code < 0xE000:
            return chr(code)
        if found[0] != "''" and found[2] not in _ESCAPED:
            raise PrologError(line, f"{found[0][:20]} is not a known escape")
        return _ESCAPED.get(found[2], "'")

    return _ESCAPE.sub(character, quoted[1:-1])


class _Parser:
    def __init__(self, lines: Iterable[tuple[int, str]]) -> None:
        self._tokens = (
            (line, str(token.lastgroup), token[str(token.lastgroup)])
            for line, text in lines
            for token in _TOKEN.finditer(text.rstrip())
            if token.lastgroup != "comment"
        )
        self.line, self.kind, self.text = 1, "", ""
        self._advance()

    def _advance(self) -> None:
        self._previous_line = self.line
        self.line, self.kind, self.text = next(self._tokens, (self.line, "end", ""))

    def _take(self, *symbols: str) -> bool:
        if found := self.kind == "symbol" and self.text in symbols:
            self._advance()
        return found

    def _unexpected(self, wanted: str, line: int) -> PrologError:
        found = "the end of the file" if self.kind == "end" else repr(self.text[:40])
        return PrologError(line, f"expected {wanted}, but found {found}")

    def _expect(self, symbol: str, wanted: str) -> None:
        if not self._take(symbol):
            raise self._unexpected(wanted, self._previous_line)

    def sentence(self) -> Sentence:
        line = self.line
        head = ":-" if self.text == ":-" else self._term(0)
        body = []
        if self._take(":-"):
            body.append(self._goal())
            while self._take(","):
                body.append(self._goal())
        self._expect(".", "a comma or a full stop" if body else "a full stop")
        return Sentence(line, head, tuple(body))

    def _goal(self) -> Term:
        if self._take("\\+"):
            if not self._take("("):
                return Compound("\\+", (self._term(0),))
            return Compound("\\+", tuple(self._terms(")", 0)))
        left = self._term(0)
        return Compound("\\==", (left, self._term(0))) if self._take("\\==", "\\=") else left

    def _terms(self, closing: str, depth: int) -> list[Term]:
        if depth >= _DEEPEST:
            raise PrologError(self.line, f"terms are nested more than {_DEEPEST} deep")
        terms = [self._term(depth + 1)]
        while self._take(","):
            terms.append(self._term(depth + 1))
        self._expect(closing, f"a comma or {closing}")
        return terms

    def _term(self, depth: int) -> Term:
        line, kind, text = self.line, self.kind, self.text
        if self._take("["):
            return [] if self._take("]") else self._terms("]", depth)
        if kind not in ("number", "word", "quoted"):
            raise self._unexpected("a name, a number or a variable", line)
        self._advance()
        if kind == "number":
            return float(text)
        if kind == "word" and (text[0] == "_" or text[0].isupper()):
            return Variable(text)
        name = _unquote(text, line) if kind == "quoted" else text
        return Compound(name, tuple(self._terms(")", depth))) if self._take("(") else name


def read_sentences(lines: Iterable[tuple[int, str]]) -> Iterator[Sentence]:
    """Parse numbered lines that hold no block comments."""
    parser = _Parser(lines)
    while parser.kind != "end":
        yield parser.sentence()
