"""Taking in a fragment: all of it, or none."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import msgspec
from msgspec.structs import replace

from engrain.base.errors import EngrainError
from engrain.base.files import read_text
from engrain.base.text import counted, one_line
from engrain.code.codebase import Snapshot
from engrain.enrichment.citations import Spot, file_at, files_with
from engrain.enrichment.fragments import Entry, cleaned, record_of
from engrain.enrichment.results import Enriched
from engrain.enrichment.standings import Standings
from engrain.memory.enrichments import enrichment_id
from engrain.memory.events import Enrichment
from engrain.memory.writer import Writer

MAX_BYTES, MAX_UNITS = 20_000_000, 5_000
_NAMED, _REASON_CHARACTERS = 10, 300

Fragment = str | os.PathLike[str] | Mapping[str, Any]
Writing = Callable[[], AbstractContextManager[Writer]]


def ingest(writing: Writing, code: Snapshot, fragment: Fragment) -> Enriched:
    records, faults = dict[Spot, Enrichment](), list[tuple[str, Spot | None, str]]()
    for number, value in enumerate(_entries(fragment), 1):
        given = value if isinstance(value, Mapping) else {}
        name = path if isinstance(path := given.get("path"), str) else f"unit {number}"
        unit = _unit(code, name, given.get("content"))
        try:
            entry = msgspec.convert(value, Entry)
            if unit is None:
                is_there = file_at(code, code.lookup.from_root(entry.path))
                cause = "Its text has another hash now" if is_there else "It is not indexed"
                raise EngrainError(f"{cause}. Take the path and the hash from a new plan.")
            if unit in records:
                raise EngrainError("It is in the fragment twice. Keep one.")
            records[unit] = cleaned(record_of(code, unit, entry), str)
        except (EngrainError, ValueError) as error:
            faults.append((name, None if unit in records else unit, reason_of(error)))
        if len(faults) > _NAMED:  # suggesting names is slow, and no more would be shown
            break
    if not faults:
        return store(writing, code, records)
    store(writing, code, {unit: failure(unit, why) for _, unit, why in faults if unit})
    listed = "".join(f"\n  {one_line(name[:200])}: {why}" for name, _, why in faults[:_NAMED])
    more = "\n  and more" * (len(faults) > _NAMED)
    raise EngrainError(
        f"The fragment was rejected whole. Mend it, and ingest it again:{listed}{more}"
    )


def store(writing: Writing, code: Snapshot, records: Mapping[Spot, Enrichment]) -> Enriched:
    """A record that would change nothing is not logged."""
    written, redacted = dict[str, str](), 0
    with writing() as writer:
        standings = Standings(code, writer.state.enrichments)
        for unit, given in records.items():
            writer.secrets = []
            record = cleaned(replace(given, authority=writer.access.level(None)), writer.clean)
            if not _is_idle(standings, unit, record):
                valid = standings.valid(unit)
                record = replace(record, replaces=valid.position if valid else 0)
                written[unit.path] = enrichment_id(writer.journal.append(record, writer.now))
                redacted += bool(writer.secrets)
    return Enriched(written=written, known=len(records) - len(written), redacted=redacted)


def failure(unit: Spot, reason: str) -> Enrichment:
    return Enrichment(content=unit.content, path=unit.path, failure=reason)


def reason_of(error: Exception) -> str:
    return one_line(" ".join(str(error).split()))[:_REASON_CHARACTERS]


def _is_idle(standings: Standings, unit: Spot, record: Enrichment) -> bool:
    if valid := standings.valid(unit):
        is_same = replace(valid.record, path=record.path, replaces=0) == record
        return bool(record.failure) or is_same or valid.record.authority > record.authority
    return standings.standing(unit) == ("failed", record.failure)


def _unit(code: Snapshot, path: str, content: object) -> Spot | None:
    """It may have been renamed since the plan was made."""
    units = list(files_with(code, content)) if isinstance(content, str) else []
    named = file_at(code, path) or file_at(code, code.lookup.from_root(path))
    return next((unit for unit in units if named in (unit, None)), None)


def _entries(fragment: Fragment) -> Sequence[Any]:
    value: object = fragment
    if isinstance(fragment, str | os.PathLike):
        if isinstance(fragment, str) and fragment.lstrip().startswith("{"):
            raise EngrainError("That is JSON, not a path. Name its file, or pass it as a mapping.")
        text = read_text(fragment, MAX_BYTES).strip()
        if text.startswith("```"):  # as a model's reply is saved
            text = text.partition("\n")[2].removesuffix("```")
        try:
            value = msgspec.json.decode(text)
        except (ValueError, RecursionError) as error:
            raise EngrainError(f"{fragment} is not JSON: {reason_of(error)}. Mend it.") from None
    units = value.get("units") if isinstance(value, Mapping) and len(value) == 1 else None
    if not isinstance(units, list | tuple) or not units:
        raise EngrainError(
            'A fragment is {"units": [...]}, with a unit for each file. '
            "`engrain enrich plan` shows how to write one."
        )
    if len(units) > MAX_UNITS:
        size = counted(len(units), "unit")
        raise EngrainError(f"The fragment has {size} and the limit is {MAX_UNITS:,}. Split it.")
    return units
