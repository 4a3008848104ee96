"""No step replaces what it reads.

`files` and `folders` report here whatever they open or are about to write. Inside `guarding`,
the second report of one file is refused, in whichever order the two come and under any names.
"""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field

from hypertools.errors import UsageError
from hypertools.files.paths import STANDARD, PathLike, absolute, is_remote


def _identity(path: str) -> object:
    """What all names of a file or folder share. None if there is nothing to destroy."""
    if is_remote(path):
        return path
    with suppress(OSError, ValueError, AttributeError):  # standard input may be no file at all
        status = os.fstat(sys.stdin.fileno()) if path == STANDARD else os.stat(path)
        if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _upwards(name: str) -> list[str]:
    """A path and the folders that hold it: where its links lead, and where it is named."""
    if name == STANDARD:
        return [name]
    found = [absolute(name)]
    for path in {found[0]} if is_remote(name) else {found[0], os.path.abspath(name)}:
        while "/" in path.strip("/").removeprefix("s3://"):
            found.append(path := os.path.dirname(path))
    return found


class _Places:
    """Files and folders by identity, each with the name that the user gave for it."""

    def __init__(self) -> None:
        self._known: dict[object, tuple[str, str]] = {}

    def add(self, paths: Iterable[str], name: str) -> None:
        self._known.update((key, (path, name)) for path in paths if (key := _identity(path)))

    def find(self, paths: Iterable[str]) -> str | None:
        for key in map(_identity, paths) if self._known else ():
            # Once a file is gone, the system gives its number to another.
            if key in self._known and _identity(self._known[key][0]) == key:
                return self._known[key][1]
        return None


@dataclass(frozen=True)
class _Side:
    """`whole` has what is read or written with all that is in it; `holders` the folders above."""

    whole: _Places = field(default_factory=_Places)
    holders: _Places = field(default_factory=_Places)

    def add(self, paths: list[str], name: str, *, whole: bool) -> None:
        self.holders.add(paths, name)
        if whole:
            self.whole.add(paths[:1], name)

    def overlap(self, paths: list[str], *, whole: bool) -> str | None:
        return self.whole.find(paths) or (self.holders.find(paths[:1]) if whole else None)


_sides: ContextVar[tuple[_Side, _Side] | None] = ContextVar("sides", default=None)


@contextmanager
def guarding(*, apart: bool = False) -> Iterator[None]:
    """One command or library call, with any calls that it makes. Also a decorator.

    What is read `apart` is no input of the call around it: that is for a look at the old output.
    """
    token = _sides.set((not apart and _sides.get()) or (_Side(), _Side()))
    try:
        yield
    finally:
        _sides.reset(token)


def note_input(path: PathLike, *, whole: bool = True) -> None:
    """A folder that is not read as a `whole` may have the output inside it."""
    if sides := _sides.get():
        name = os.fspath(path)
        paths = _upwards(name)
        if output := sides[1].overlap(paths, whole=whole):
            raise _refusal(output, name)
        sides[0].add(paths, name, whole=whole)


def note_output(path: PathLike, *, exists: bool = True) -> None:
    if sides := _sides.get():
        name = os.fspath(path)
        paths = _upwards(name)
        if source := sides[0].overlap(paths, whole=True):
            raise _refusal(name, source)
        # What does not exist yet may be written and then read, as in a chain of steps.
        sides[1].add(paths if exists else paths[1:], name, whole=exists)


def _refusal(output: str, source: str) -> UsageError:
    if _identity(output) == _identity(source):
        cause = "is an input of this command"
    else:
        cause = f"overlaps {source}, which is an input of this command"
    return UsageError(f"{output}: {cause}; choose another output")
