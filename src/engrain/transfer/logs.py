"""A namespace's whole log as JSON Lines, and such a file merged into a log."""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from engrain.base import checks, moments
from engrain.base.errors import EngrainError
from engrain.base.text import one_line
from engrain.enrichment import fragments
from engrain.memory import events
from engrain.memory.enrichments import enrichment_id
from engrain.memory.events import (
    Enrichment,
    Entry,
    Event,
    Fact,
    Forgetting,
    Outcome,
    Restatement,
    Summary,
)
from engrain.memory.forgetting import with_derived
from engrain.skills.checking import cleaned
from engrain.store.log import FORMAT, Record
from engrain.transfer.ledger import Ledger
from engrain.transfer.rows import LineError, Row, at_line

MARK = "engrain_log"

_LINKS = ("supersedes", "shadows", "depends_on", "made_from", "memories")
_TIMES = range(moments.EARLIEST, moments.LATEST)


class _Line(msgspec.Struct):
    position: int
    uuid: uuid.UUID
    recorded_at: datetime
    body: Any


def lines(namespace: str, records: list[Record]) -> Iterator[bytes]:
    yield _encoded({MARK: FORMAT, "namespace": namespace, "events": len(records)})
    for position, identity, recorded_at, body, _ in records:
        when = moments.as_datetime(recorded_at)
        yield _encoded(_Line(position, uuid.UUID(bytes=identity), when, msgspec.Raw(body)))


def _encoded(value: object) -> bytes:
    return msgspec.json.encode(value) + b"\n"


def import_log(ledger: Ledger, rows: list[Row]) -> None:
    (first_line, header), *rest = rows
    if not isinstance(header[MARK], int) or header[MARK] < 1:
        raise LineError(
            f"line {first_line}: {MARK} is not a format's number. Export the log again."
        )
    if header[MARK] > FORMAT:
        raise LineError(f"line {first_line}: this log is in a newer format. Upgrade Engrain.")
    merge = Merge(ledger)
    for done, (number, value) in enumerate(rest):
        ledger.progress(done, len(rest))
        with at_line(number):
            try:
                line = msgspec.convert(value, _Line)
                event: Event = msgspec.convert(line.body, Event)
                events.encode(event)  # which a lone surrogate, in any field, does not survive
            except ValueError as error:
                raise EngrainError(f"{one_line(str(error))}. Export the log again.") from None
            recorded_at = moments.parse("recorded_at", line.recorded_at) or 0
            merge.add(line.position, line.uuid.bytes, recorded_at, event)
    ledger.progress(len(rest), len(rest))
    if header.get("events", len(rest)) != len(rest):
        raise LineError(
            f"line {first_line}: it promises {header['events']} events and {len(rest)} follow. "
            'Export the log again; or if lines were removed on purpose, remove "events".'
        )


def merge_records(ledger: Ledger, records: Iterable[Record]) -> None:
    merge = Merge(ledger)
    for position, identity, recorded_at, body, _ in records:
        merge.add(position, identity, recorded_at, events.decode(body))


class Merge:
    """Appends another log's events, giving those that name each other their positions here."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._writer, self._state = ledger, ledger.writer, ledger.writer.state
        self._positions: dict[int, int] = {}
        self._slots: dict[int, int] = {}
        self._slots_taken: set[int] = set()

    def add(self, position: int, identity: bytes, recorded_at: int, event: Event) -> None:
        ledger = self._ledger
        if here := ledger.positions.get(identity):
            ledger.known += 1
        else:
            self._writer.secrets = []
            moved = self._cleaned(self._moved(event))
            # A time from the future would hold back the clock of every later write.
            here = self._writer.journal.append(moved, min(recorded_at, self._writer.now), identity)
            ledger.positions[identity] = here
            ledger.added += 1
            ledger.redacted += bool(self._writer.secrets)
        self._positions[position] = here
        if isinstance(event, Fact) and isinstance(fact := self._state.entries[here], Fact):
            self._slots[event.slot] = fact.slot
            self._slots_taken.add(fact.slot)

    def _moved(self, event: Event) -> Event:
        if isinstance(event, Enrichment):
            return replace(event, replaces=event.replaces and self._enrichment_here(event.replaces))
        kind = Summary if isinstance(event, Summary) else Fact
        kinds = {"supersedes": kind, "shadows": kind}
        links: dict[str, Any] = {
            name: tuple(self._here(old, kinds.get(name)) for old in value)
            for name, value in asdict(event).items()
            if name in _LINKS
        }
        if isinstance(event, Restatement):
            links["fact"] = self._here(event.fact, Fact)
        elif isinstance(event, Outcome):
            links["skill"] = self._here(event.skill, Fact)
            if links["skill"] not in self._state.tallies:
                raise EngrainError("the outcome is not of a skill. Export the log again.")
        elif isinstance(event, Fact):
            links["slot"] = self._slot(event)
        elif isinstance(event, Forgetting) and (event.memories or event.enrichments):
            links["memories"] = with_derived(self._state, links["memories"])
            links["enrichments"] = tuple(map(self._enrichment_here, event.enrichments))
        elif not links.get("memories", links.get("depends_on", True)):
            raise EngrainError("the event names no memory. Export the log again.")
        return self._without_the_forgotten(replace(event, **links))

    def _without_the_forgotten(self, event: Event) -> Event:
        """What was forgotten here does not come back in something that was made from it."""

        def is_whole(*rows: int) -> bool:
            return all(self._state.entry(row).text for row in rows)

        if isinstance(event, Restatement | Outcome):
            subject = event.fact if isinstance(event, Restatement) else event.skill
            return event if is_whole(subject) else events.without_words(event)
        if isinstance(event, Summary | Fact) and not is_whole(*events.origins_of(event)):
            return events.tombstone(event)
        return event

    def _here(self, position: int, kind: type[Entry] | None) -> int:
        here = self._positions.get(position, 0)
        if not isinstance(self._state.entries[here], kind or Entry):
            raise EngrainError(
                f"the event names position {position}, and no earlier line holds such a memory. "
                "Export the log again."
            )
        return here

    def _enrichment_here(self, position: int) -> int:
        if here := self._state.enrichments.find(enrichment_id(self._positions.get(position, 0))):
            return here
        raise EngrainError(
            f"no earlier line holds an enrichment at {position}. Export the log again."
        )

    def _slot(self, fact: Fact) -> int:
        if not fact.slot and fact.key is None:
            return 0
        if fact.slot and fact.slot in self._slots:
            return self._slots[fact.slot]
        own = self._state.slots.get((fact.scope, self._writer.clean(fact.key or "")), ())
        return next(
            (slot for slot in own if slot not in self._slots_taken), self._state.frontier + 1
        )

    def _cleaned(self, event: Event) -> Event:
        """Checked and redacted, as a write would be."""
        if isinstance(event, Enrichment):
            events.authority_level(event.authority)
            return fragments.cleaned(event, self._writer.clean) if event.content else Enrichment()
        if isinstance(event, Entry) and not event.text:
            event = events.tombstone(event)
        fields = asdict(event)
        erased = "" in (fields.get("text"), fields.get("run"))
        if (
            isinstance(event, Fact)
            and not erased
            and (event.kind == "skill") != bool(event.procedure and event.key)
        ):
            raise EngrainError("a skill needs a key and a procedure. Export the log again.")
        for name, value in fields.items():
            if name in ("at", "expires") and value is not None and value not in _TIMES:
                raise EngrainError(f"{name} is not a time between the years 1 and 9999. Mend it.")
            if name == "authority":
                events.authority_level(value)
            elif name == "audience":
                fields[name] = checks.names(name, value)
            elif name == "procedure" and value:
                fields[name] = cleaned(value, self._writer.clean)
            elif name == "about" and value:
                fields[name] = self._writer.clean_ties(value)
            elif isinstance(value, str) and not erased:
                value = checks.text(name, value) if name == "text" else checks.name(name, value)
                fields[name] = value if name in ("scope", "session") else self._writer.clean(value)
        return replace(event, **fields)
