"""Facts from rows of JSON or CSV."""

from __future__ import annotations

from collections import Counter
from functools import partial
from typing import Any

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.transfer import cells
from engrain.transfer.ledger import Ledger, identity_of
from engrain.transfer.rows import Columns, Row, at_line

_LINKS = ("supersedes", "depends_on")
_TIMES = ("at", "expires")


def fact_columns() -> Columns:
    plain = ("id", "kind", "key", "authority", "scope", "audience", "constraint", "source", *_LINKS)
    return Columns(
        "text",
        {
            "text": ("fact", "memory", "content"),
            "at": ("date", "time", "timestamp", "created_at"),
            "expires": ("expires_at", "expiry"),
            **dict.fromkeys(plain, ()),
        },
    )


def import_facts(ledger: Ledger, rows: list[Row], columns: Columns, day_first: bool | None) -> None:
    records = []
    for line, value in rows:
        with at_line(line):
            records.append(columns.known({"text": value} if isinstance(value, str) else value))
    dates = cells.Dates((record.get(name) for record in records for name in _TIMES), day_first)
    ids: dict[str, str] = {}  # the file's own names for its rows
    repeats: Counter[bytes] = Counter()
    for done, (row, record) in enumerate(zip(rows, records, strict=True)):
        ledger.progress(done, len(rows))
        with at_line(row.line):
            label, fact = record.pop("id", None), _arguments(record, dates)
            content = identity_of(sorted(fact.items()))
            repeats[content] += 1  # a value that comes back later in the file is a row of its own
            identity = identity_of(content, repeats[content])
            for link in _LINKS:
                fact[link] = [_resolved(name, ids, label) for name in fact.get(link, ())]
            written = ledger.once(identity, partial(ledger.writer.fact, **fact, identity=identity))
            if label is not None:
                ids[cells.word("id", label)] = written
    ledger.progress(len(rows), len(rows))
    ledger.skipped.update(f"column {name}" for name in columns.ignored)


def _arguments(record: dict[str, Any], dates: cells.Dates) -> dict[str, Any]:
    fact: dict[str, Any] = {}
    for name, value in record.items():
        if name in _TIMES:
            fact[name] = dates.read(name, value)
        elif name in ("audience", *_LINKS):
            fact[name] = checks.names(name, cells.several(name, value))
        elif name == "constraint":
            fact[name] = cells.flag(name, value)
        elif name == "authority" and str(value)[0].isdigit():
            fact[name] = cells.whole(name, value)
        else:
            text = checks.text(name, cells.word(name, value))
            fact[name] = text.casefold() if name in ("kind", "authority") else text
    return {name: value for name, value in fact.items() if value is not False}


def _resolved(name: str, ids: dict[str, str], label: object) -> str:
    if name not in ids and label is not None:  # else it could hit a namesake in the store
        raise EngrainError(f"it names {name!r}, and no earlier row has that id. Move that row up.")
    return ids.get(name, name)
