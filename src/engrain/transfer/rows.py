"""Rows from JSON, JSON Lines and CSV, however the file was saved, each with its line."""

from __future__ import annotations

import csv
import difflib
import io
import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from engrain.base.errors import EngrainError
from engrain.base.text import one_line

_DELIMITERS = ",;\t|"
_ONE_COLUMN = "\x1f"
_TITLE_ROWS = 30  # how far down a header is looked for
_FILLER = re.compile(r"(?:[\s,\ufeff\x1a\x1e]+|(?:#|//)[^\n]*)*+")
_JSON_START = re.compile(r'\{|\[\s*(?:[{\[\]"]|$)')
_FENCED = re.compile(r"(\s*)```\w*[ \t]*(\n.*\n)```\s*", re.DOTALL)
_decoder = json.JSONDecoder(strict=False)


class Row(NamedTuple):
    line: int
    value: Any


class _Entries(list[Any]):
    """A JSON list that knows the line on which each entry starts."""

    def __init__(self, rows: list[Row]) -> None:
        super().__init__(row.value for row in rows)
        self.rows = rows


class LineError(EngrainError):
    pass


@contextmanager
def at_line(line: int) -> Iterator[None]:
    try:
        yield
    except LineError:
        raise
    except EngrainError as error:
        raise LineError(f"line {line}: {error}") from None


def unfenced(text: str) -> str:
    """The text without the code fence that a chat assistant puts round a file."""
    found = _FENCED.fullmatch(text)
    return found[1] + found[2] if found else text


def is_json(text: str) -> bool:
    return _JSON_START.match(text, _past_filler(text, 0)) is not None


def json_documents(text: str) -> list[Row]:
    """Each top-level value."""
    return list(_Json(text).documents())


class _Json:
    """Decodes the outer lists an entry at a time, as the library does not say where one starts."""

    def __init__(self, text: str) -> None:
        self._text, self._index, self._line = text, 0, 1
        self._end = 0  # of the last value, before any filler
        self._pass(0)

    def documents(self) -> Iterator[Row]:
        while self._index < len(self._text):
            start, line = self._index, self._line
            row = self._list_or_value()
            if isinstance(row.value, dict) and self._text.find("\n", start, self._end) > 0:
                self._index, self._line = start, line
                row = Row(line, dict(self._members()))
            yield row

    def _members(self) -> Iterator[tuple[str, Any]]:
        """Of an object that is known to be valid."""
        self._pass(self._index + 1)
        while not self._closed_by("}"):
            name = self._value().value
            self._pass(self._index + len(":"))
            yield name, self._list_or_value().value

    def _list_or_value(self) -> Row:
        if not self._text.startswith("[", self._index):
            return self._value()
        line, rows = self._line, []
        self._pass(self._index + 1)
        while not self._closed_by("]"):
            rows.append(self._value())
        return Row(line, _Entries(rows))

    def _value(self) -> Row:
        line = self._line
        try:
            value, self._end = _decoder.raw_decode(self._text, self._index)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            fault = f"{error.msg.removesuffix(' at')} at {place}"
        except (ValueError, RecursionError):
            fault = "it is nested too deep, or a number is too long"
        else:
            self._pass(self._end)
            return Row(line, value)
        raise LineError(f"line {line}: this is not valid JSON ({fault}). Mend it.")

    def _closed_by(self, bracket: str) -> bool:
        if closed := self._text.startswith(bracket, self._index):
            self._pass(self._index + 1)
        return closed

    def _pass(self, end: int) -> None:
        end = _past_filler(self._text, end)
        self._line += self._text.count("\n", self._index, end)
        self._index = end


def entries(line: int, values: list[Any]) -> list[Row]:
    """The rows of a list that was found in the value at `line`."""
    return values.rows if isinstance(values, _Entries) else [Row(line, value) for value in values]


def listed(documents: list[Row]) -> list[Row]:
    """The rows of JSON Lines or of a list."""
    return [
        row
        for line, value in documents
        for row in entries(line, value if isinstance(value, list) else [value])
    ]


def flattened(documents: list[Row], columns: Columns) -> list[Row]:
    """The same, or those of an object that is no row itself and only wraps a list of objects."""
    if len(documents) == 1 and isinstance(wrapper := documents[0].value, dict):
        is_row = any(
            columns.field(name) == columns.required and isinstance(value, str)
            for name, value in wrapper.items()
        )
        lists = [
            v for v in wrapper.values() if v and isinstance(v, list) and isinstance(v[0], dict)
        ]
        if len(lists) == 1 and not is_row:
            return entries(documents[0].line, lists[0])
    return listed(documents)


class Columns:
    """The fields that a reader knows, under whatever names and spellings people give them."""

    def __init__(self, required: str, aliases: Mapping[str, Collection[str]]) -> None:
        self.required = required
        self._fields = {name: field for field, more in aliases.items() for name in (field, *more)}
        self._ignored: dict[str, None] = {}

    @property
    def ignored(self) -> list[str]:
        return list(self._ignored)

    def field(self, name: str) -> str | None:
        return self._fields.get(_plain(name))

    def known(self, record: object) -> dict[str, Any]:
        """A record's known fields that are not blank. A near miss is an error, not an extra."""
        if not isinstance(record, dict):
            raise EngrainError(f"expected an object with a {self.required!r}. Mend or remove it.")
        found: dict[str, Any] = {}
        for name, value in record.items():
            value = value.strip() if isinstance(value, str) else value
            if value is None or value == "" or value == []:
                continue
            if (field := self.field(name)) and (field not in found or _plain(name) == field):
                found[field] = value
            elif name not in self._ignored:
                near = (
                    None
                    if field
                    else difflib.get_close_matches(_plain(name), self._fields, 1, 0.85)
                )
                if near:
                    raise EngrainError(f"{one_line(name)!r} is not a field. Is it {near[0]!r}?")
                self._ignored[name] = None
        if self.required not in found:
            raise EngrainError(f"it has no {self.required}. Give it one, or remove it.")
        return found


def table(text: str, columns: Columns) -> list[Row] | None:
    """The rows under the header, as dictionaries; None if no line near the top is a header."""
    lines = text.rstrip("\x1a").split("\n")
    if (found := _header(lines[:_TITLE_ROWS], columns)) is None:
        return None
    above, delimiter = found
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    body = io.StringIO("\n".join(lines[above:]))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    header, rows, line = _cells(lines[above], delimiter), [], above + 1
    known = [field for name in header if (field := columns.field(name)) == _plain(name)]
    if len(set(known)) < len(known):
        raise LineError(f"line {line}: the header names a column twice. Rename one.")
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells[len(header) :]):
                raise csv.Error("it has more cells than the header")
            if any(cells) and cells != header:
                rows.append(Row(line, dict(zip(header, cells, strict=False))))
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise LineError(
            f'line {line}: {error}. Put a text that holds {delimiter!r} or a quote in "quotes", '
            "and double any quotes inside it."
        ) from None
    return rows


def _header(lines: list[str], columns: Columns) -> tuple[int, str] | None:
    """The index and the delimiter of the first line that names the most fields."""
    found = []
    for delimiter in (*_DELIMITERS, _ONE_COLUMN):
        widest = 0
        for index, line in enumerate(lines):
            cells = _cells(line, delimiter)
            fields, width = set(map(columns.field, cells)) - {None}, sum(map(bool, cells))
            # An alias such as "fact" is also a value: under a row as wide, it is not a heading.
            if columns.required in (fields if width > widest else map(_plain, cells)):
                rank = len(fields), -index, len(cells), delimiter == _ONE_COLUMN
                found.append((rank, index, delimiter))
            widest = max(widest, width)
    return max(found)[1:] if found else None


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]


def _plain(name: str) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return "_".join(re.findall(r"[^\W_]+", words.casefold()))


def _past_filler(text: str, index: int) -> int:
    found = _FILLER.match(text, index)
    return found.end() if found else index
