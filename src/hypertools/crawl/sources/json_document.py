"""A JSON document of any size, as parts that each fit in memory."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, BinaryIO

import ijson

from hypertools.crawl.sources import decompression
from hypertools.crawl.sources.json_mending import mended_blocks

# An inner array or object is given out item by item once it has this many characters.
_HELD = 8 << 20
_VALUE_OVERHEAD = 32
_NOT_JSON = "the rest is not valid JSON"


class Part(Enum):
    ITEM = auto()  # a whole value, which should be a row or hold rows
    REST = auto()  # what was around the items, or was complete when the document broke off


@dataclass
class _Open:
    """An array or object whose end is still to come."""

    value: Any
    key: str = ""
    size: int = 0
    is_streamed: bool = False
    gave_items: bool = False


class Document:
    """Where the rows lie is not known in advance, so the values are built from ijson's events."""

    def __init__(self, is_page: Callable[[dict[str, Any]], bool]) -> None:
        self._is_page = is_page
        self._open = [_Open([], is_streamed=True)]  # a file may hold several documents
        self._parts: list[tuple[Part, Any]] = []

    def parts(self, stream: BinaryIO) -> Iterator[tuple[Part, Any]]:
        """Raises `Damaged` after giving all that came before the damage."""
        events = ijson.sendable_list()
        parser = ijson.basic_parse_coro(events, multiple_values=True)
        damage = ""
        try:
            for block in mended_blocks(stream):
                damage = _NOT_JSON
                parser.send(block)
                yield from self._take(events)
            damage = decompression.CUT_SHORT
            parser.close()
            damage = ""
        except decompression.Damaged as error:
            damage = str(error)
        except (ijson.JSONError, ValueError) as error:
            if damage == _NOT_JSON:
                damage += _cause(error)
        yield from self._take(events)
        if damage:
            yield from self._complete_parts()
            raise decompression.Damaged(damage)

    def _take(self, events: list[tuple[str, Any]]) -> list[tuple[Part, Any]]:
        for event, value in events:
            if event == "map_key":
                self._open[-1].key = value
            elif event == "start_map":
                self._open.append(_Open({}))
            elif event == "start_array":
                self._open.append(_Open([], is_streamed=len(self._open) == 1))
            elif event in ("end_map", "end_array"):
                self._add(self._open.pop())
            else:
                size = len(value) if event == "string" else 0
                self._add(_Open(value, size=size))
        events.clear()
        parts, self._parts = self._parts, []
        return parts

    def _add(self, child: _Open) -> None:
        parent = self._open[-1]
        if not parent.is_streamed and parent.size > _HELD and self._lists_rows(parent, child):
            parent.is_streamed = True
            is_list = isinstance(parent.value, list)
            for value in parent.value if is_list else parent.value.values():
                self._parts.append((Part.ITEM if is_list else Part.REST, value))
            parent.value.clear()
            parent.size = 0
        parent.gave_items |= child.gave_items or child.is_streamed
        if parent.is_streamed:
            is_item = isinstance(parent.value, list) and not (child.gave_items or child.is_streamed)
            self._parts.append((Part.ITEM if is_item else Part.REST, child.value))
            return
        parent.size += child.size + _VALUE_OVERHEAD
        if isinstance(parent.value, list):
            parent.value.append(child.value)
        else:
            parent.value[parent.key] = child.value

    def _lists_rows(self, parent: _Open, child: _Open) -> bool:
        if not isinstance(child.value, dict):
            return False
        if any(
            isinstance(outer.value, dict) and self._is_page(outer.value) for outer in self._open
        ):
            return False
        return isinstance(parent.value, list) or self._is_page(child.value)

    def _complete_parts(self) -> Iterator[tuple[Part, Any]]:
        """A row that broke off is lost, since its status or final URL may be missing."""
        for outer in self._open:
            if isinstance(outer.value, dict) and self._is_page(outer.value):
                return
            yield Part.REST, outer.value


def _cause(error: Exception) -> str:
    found = re.search(r"error: ([\w ,:'{}\]-]+)", str(error))
    return f" ({found[1].strip()})" if found else ""
