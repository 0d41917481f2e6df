"""A file of queries, optionally grouped in tracks: plain lines, JSON or CSV."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from engrain.base import checks
from engrain.base.errors import EngrainError, logger
from engrain.base.files import read_text
from engrain.base.text import one_line
from engrain.transfer import cells
from engrain.transfer.rows import (
    Columns,
    LineError,
    Row,
    at_line,
    entries,
    flattened,
    is_json,
    json_documents,
    table,
    unfenced,
)

MAX_BYTES = 100_000_000
DEFAULT_TRACK = "default"

_LISTS = ("focus", "scopes", "roles")
_TRACK = re.compile(r"\[([^\[\]]+)\]")


class Query(NamedTuple):
    line: int
    track: str
    text: str
    options: dict[str, Any]  # for `build_context`


def read_queries(path: str | os.PathLike[str]) -> list[Query]:
    text = unfenced(read_text(path, MAX_BYTES))
    names = dict.fromkeys(("budget", "session", *_LISTS), ())
    columns = Columns("query", {"query": ("question", "text"), "track": ("group",), **names})
    try:
        if is_json(text):
            rows = _from_json(json_documents(text), columns)
        elif Path(path).suffix.lower() not in (".csv", ".tsv"):
            rows = list(_from_lines(text))
        elif (found := table(text, columns)) is not None:
            rows = found
        else:
            raise LineError("line 1: expected a header with a column named query. Add one.")
        queries = [_query(row, columns) for row in rows]
    except LineError as error:
        raise EngrainError(f"{path}, {error}") from None
    if not queries:
        raise EngrainError(f"{path} holds no query. Write one on each line.")
    if columns.ignored:
        logger.warning("%s: not used: %s.", path, one_line(", ".join(columns.ignored)))
    return queries


def _from_lines(text: str) -> Iterator[Row]:
    track = DEFAULT_TRACK
    for number, line in enumerate(map(str.strip, text.rstrip("\x1a").split("\n")), 1):
        if heading := _TRACK.fullmatch(line):
            track = heading[1].strip()
        elif line and not line.startswith("# "):
            yield Row(number, {"query": line, "track": track})


def _from_json(documents: list[Row], columns: Columns) -> list[Row]:
    (line, first), *others = documents
    by_track = isinstance(first, dict) and all(isinstance(v, list) for v in first.values())
    if others or not by_track:
        return flattened(documents, columns)
    return [
        Row(own_line, {"track": track, **(entry if isinstance(entry, dict) else {"query": entry})})
        for track, values in first.items()
        for own_line, entry in entries(line, values)
    ]


def _query(row: Row, columns: Columns) -> Query:
    with at_line(row.line):
        record = columns.known({"query": row.value} if isinstance(row.value, str) else row.value)
        text = checks.query(cells.word("query", record.pop("query")))
        track = checks.name("track", cells.word("track", record.pop("track", DEFAULT_TRACK)))
        read = {"budget": cells.whole, "session": cells.word}
        options = {name: read.get(name, cells.several)(name, v) for name, v in record.items()}
        return Query(row.line, track, text, options)
