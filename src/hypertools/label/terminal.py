"""Single keys and short lines from a terminal, and plain text to it."""

import codecs
import os
import select
import shutil
import sys
import termios
import textwrap
import tty
from contextlib import suppress
from typing import Self

from hypertools.errors import UsageError
from hypertools.messages import plain_text

BACKSPACES, ESCAPE, END_OF_INPUT, ENTER = "\b\x7f", "\x1b", "\x04", "\n"


def require_terminal() -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise UsageError(
            "label needs a terminal; in a script, use `hypertools suggest` and fill in its table"
        )


class Terminal:
    def __init__(self) -> None:
        self._input = sys.stdin.fileno()
        self._decoder = codecs.getincrementaldecoder(sys.stdin.encoding)("ignore")

    def __enter__(self) -> Self:
        self._mode = termios.tcgetattr(self._input)
        # Once for all questions, so that keys typed ahead are kept.
        tty.setcbreak(self._input, termios.TCSANOW)
        return self

    def __exit__(self, *_error: object) -> None:
        with suppress(termios.error):  # the terminal may have been closed
            termios.tcsetattr(self._input, termios.TCSANOW, self._mode)

    def show(self, text: str = "", *, indent: str = "", lines: int = 1) -> None:
        """The text is wrapped, and cut off after so many lines."""
        width = max(min(shutil.get_terminal_size().columns, 120) - 1, 40)
        text = plain_text(text)
        if lines == 1 and len(indent + text) > width:
            text = text[: width - len(indent) - 1] + "…"
        wrapped = textwrap.wrap(
            text,
            width,
            initial_indent=indent,
            subsequent_indent=indent,
            max_lines=lines,
            placeholder="…",
        )
        self.write("\n".join(line.replace("\xa0", " ") for line in wrapped) + "\n")

    def write(self, text: str) -> None:
        print(text, end="", file=sys.stderr, flush=True)

    def key(self) -> str:
        """One character. An arrow or function key, which sends several, counts as Escape."""
        key = ""
        while not key:
            key = self._decoder.decode(byte) if (byte := os.read(self._input, 1)) else END_OF_INPUT
        while key == ESCAPE and select.select([self._input], [], [], 0.02)[0]:
            last = os.read(self._input, 1)
            if last not in b"[O0123456789;" or not last:
                break
        return ENTER if key == "\r" else key

    def line(self, text: str) -> str:
        """The line that `text` has begun. Empty if Escape was pressed."""
        self.write(text)
        while (key := self.key()) not in (ENTER, ESCAPE, END_OF_INPUT):
            if key in BACKSPACES:
                self.write("\b \b" * bool(text))
                text = text[:-1]
            elif key.isprintable():
                self.write(key)
                text += key
        self.write("\n")
        return " ".join(text.split()) if key == ENTER else ""
