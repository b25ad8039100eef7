"""Reads JSON a value at a time, so that a large file never sits whole in memory. Numbers keep their text.

ijson would do much of this, but it refuses the NaN that Python writes for a missing number.
"""

import json
import os
import pickle
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any, TextIO

from evenhand.errors import ProblemError
from evenhand.ingest.problems import cell_too_long, duplicate_column
from evenhand.limits import Limits

_SPACE = re.compile(r"\s*")
# A number that ends this near the buffer's end may go on beyond it.
_MARGIN = 32
# A payload's rows lie at most this deep. Anything long below that is one cell.
DEEPEST_ROWS = 5
CHUNK_ITEMS = 256
_TOO_LONG = object()


class LongList:
    """A list whose items wait on disk."""

    def __init__(self, items: Iterable[Any], spool: IO[bytes]) -> None:
        self._descriptor, self._chunks, self._length = spool.fileno(), list[tuple[int, int]](), 0
        items = iter(items)
        while chunk := list(islice(items, CHUNK_ITEMS)):
            size = spool.write(pickle.dumps(chunk))
            self._chunks.append((size, spool.tell() - size))
            self._length += len(chunk)
        spool.flush()

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(pickle.loads(os.pread(self._descriptor, *chunk)) for chunk in self._chunks)


class LongObject:
    """An object whose members wait on disk."""

    def __init__(self, members: Iterable[tuple[str, Any]], spool: IO[bytes]) -> None:
        self._members = LongList(members, spool)

    def items(self) -> LongList:
        return self._members


def too_deep(limits: Limits) -> ProblemError:
    return limits.exceeded("max_nesting", "The JSON is nested too deeply", "Send flat rows of columns and values.")


def as_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for name, value in pairs:
            if members[name] != value:
                raise duplicate_column(name)
    return members


_decode = json.JSONDecoder(
    object_pairs_hook=as_object,
    parse_float=str,
    parse_int=str,
    parse_constant=lambda word: None if word == "NaN" else word,
).raw_decode


class Cursor:
    def __init__(self, text: TextIO, limits: Limits, spool: IO[bytes]) -> None:
        self._text, self._limits, self._spool = text, limits, spool
        self._longest = 4 * max(limits.max_cell_bytes, 2**20)
        self._buffer, self._at, self._lines_before, self._ended = "", 0, 0, False

    def documents(self) -> Iterator[Any]:
        """The file's values. A long list is an iterator, which the caller uses up before it asks for the next."""
        while self.peek():
            value = self._short_value()
            yield value if value is not _TOO_LONG else self._items(1) if self.peek() == "[" else self._long_value(0)

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._buffer) or self._ended:
                return self._buffer[self._at : self._at + 1]
            self._read_more()

    def _read_more(self) -> None:
        more = self._text.read(self._longest)
        self._lines_before += self._buffer.count("\n", 0, self._at)
        self._buffer, self._at, self._ended = self._buffer[self._at :] + more, 0, len(more) < self._longest

    def _short_value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decode(self._buffer, self._at)
                if self._ended or end + _MARGIN < len(self._buffer):
                    self._at = end
                    return value
            except RecursionError:
                raise too_deep(self._limits) from None
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos + _MARGIN >= len(self._buffer)
                if self._ended or not cut_short:
                    raise self._invalid(error.msg, error.pos) from None
            if len(self._buffer) - self._at >= self._longest:
                return _TOO_LONG
            self._read_more()

    def _long_value(self, depth: int) -> Any:
        if depth >= DEEPEST_ROWS or self.peek() not in "[{":
            raise cell_too_long(self._limits)
        if self.peek() == "[":
            return LongList(self._items(depth + 1), self._spool)
        members = self._members(depth + 1)
        first = list(islice(members, self._limits.max_columns + 1))
        return LongObject(chain(first, members), self._spool) if first[self._limits.max_columns :] else as_object(first)

    def _value(self, depth: int) -> Any:
        value = self._short_value()
        return self._long_value(depth) if value is _TOO_LONG else value

    def _items(self, depth: int) -> Iterator[Any]:
        for _ in self._within("[", "]"):
            yield self._value(depth)

    def _members(self, depth: int) -> Iterator[tuple[str, Any]]:
        for _ in self._within("{", "}"):
            if self.peek() != '"':
                raise self._invalid("expected a name in double quotes", self._at)
            name = self._value(depth)
            self._take(":")
            value = self._value(depth)
            # Each of an object's columns may be short enough to decode, while all of them would fill the memory.
            if isinstance(value, list) and len(value) > CHUNK_ITEMS:
                value = LongList(value, self._spool)
            elif isinstance(value, dict) and len(value) > CHUNK_ITEMS and next(iter(value)).isdigit():
                value = LongObject(value.items(), self._spool)
            yield name, value

    def _within(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() == closing:
            self._take(closing)
            return
        yield None
        while self._take("," + closing) == ",":
            yield None

    def _take(self, expected: str) -> str:
        found = self.peek()
        if not found or found not in expected:
            raise self._invalid(f"expected {' or '.join(expected)}", self._at)
        self._at += 1
        return found

    def _invalid(self, why: str, place: int) -> ProblemError:
        line = self._lines_before + self._buffer.count("\n", 0, place) + 1
        return ProblemError("invalid_json", f"The file is cut off or is not valid JSON at line {line}: {why}.")
