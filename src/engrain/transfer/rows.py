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
_decoder = json.JSONDecoder(strict=False)


class Row(NamedTuple):
    line: int
    value: Any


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


def is_json(text: str) -> bool:
    return _JSON_START.match(text, _past_filler(text, 0)) is not None


def json_documents(text: str) -> Iterator[Row]:
    """Each top-level value. A list's value is a list of rows, so that its entries have lines."""
    line, counted_to = 1, 0

    def line_at(index: int) -> int:
        nonlocal line, counted_to
        line, counted_to = line + text.count("\n", counted_to, index), index
        return line

    def value_at(index: int) -> tuple[Row, int]:
        start = line_at(index)
        try:
            value, end = _decoder.raw_decode(text, index)
        except (ValueError, RecursionError) as error:
            fault = getattr(error, "msg", "it is nested too deep, or a number is too long")
            raise LineError(f"line {start}: this is not valid JSON ({fault}). Mend it.") from None
        return Row(start, value), _past_filler(text, end)

    index = _past_filler(text, 0)
    while index < len(text):
        if text[index] != "[":
            row, index = value_at(index)
            yield row
            continue
        first, entries, index = line_at(index), [], _past_filler(text, index + 1)
        while not text.startswith("]", index):
            row, index = value_at(index)
            entries.append(row)
        index = _past_filler(text, index + 1)
        yield Row(first, entries)


def flattened(documents: list[Row]) -> list[Row]:
    """The rows of JSON Lines, of a list, or of an object that only wraps a list of objects."""
    if len(documents) == 1 and isinstance(wrapper := documents[0].value, dict):
        lists = [
            v for v in wrapper.values() if v and isinstance(v, list) and isinstance(v[0], dict)
        ]
        if len(lists) == 1:
            return [Row(documents[0].line, value) for value in lists[0]]
    return [
        row for doc in documents for row in (doc.value if isinstance(doc.value, list) else [doc])
    ]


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
    headers = [
        (-number, len(set(fields) - {None}), delimiter == _ONE_COLUMN, delimiter)
        for number, line in enumerate(lines[:_TITLE_ROWS])
        for delimiter in (*_DELIMITERS, _ONE_COLUMN)
        if columns.required in (fields := list(map(columns.field, _cells(line, delimiter))))
    ]
    if not headers:
        return None
    number, _, _, delimiter = max(headers, key=lambda found: (found[1], found))
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    body = io.StringIO("\n".join(lines[-number:]))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    header, rows, line = _cells(lines[-number], delimiter), [], 1 - number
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
            line = reader.line_num + 1 - number
    except csv.Error as error:
        raise LineError(
            f'line {line}: {error}. Put a text that holds {delimiter!r} or a quote in "quotes", '
            "and double any quotes inside it."
        ) from None
    return rows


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
