"""Choosing what a `forget` erases."""

from __future__ import annotations

from collections.abc import Iterable

from engrain.base import checks, moments
from engrain.base.errors import EngrainError, ForbiddenError
from engrain.base.moments import When
from engrain.memory.enrichments import enrichment_id
from engrain.memory.events import Forgetting, memory_id
from engrain.memory.results import Forgotten
from engrain.memory.state import State
from engrain.memory.writer import Writer

_SEARCHED_FOR = 20  # how many texts are looked for in the memories that remain


def forget(
    writer: Writer,
    ids: str | Iterable[str] | None,
    key: str | None,
    session: str | None,
    before: When | None,
    everything: bool,
) -> Forgotten:
    state, access = writer.state, writer.access
    named, session = checks.names("id", ids), checks.optional_name("session", session)
    key, limit = checks.optional_name("key", key), moments.parse("before", before)
    is_filtered = (key, session, limit) != (None, None, None)
    if [bool(named), is_filtered, everything is True].count(True) != 1:
        raise EngrainError(
            "Say what to forget: an id; or a key, a session or a date (before); or everything."
        )
    enrichments = _enrichments(writer, named, everything)
    chosen = [access.position(state, n) for n in named if not state.enrichments.find(n)] or [
        row
        for row, entry in enumerate(() if named else state.entries)
        if entry is not None
        and access.knows(entry)
        and key in (None, getattr(entry, "key", None))
        and session in (None, getattr(entry, "session", None))
        and (limit is None or entry.at < limit)
    ]
    chosen = [row for row in chosen if state.entry(row).text]
    gone = with_derived(state, chosen)
    for row in (*chosen, *(row for row in gone if state.is_fact[row])):
        access.require_authority_over(state, row, "forget")
    texts = [state.entry(row).text for row in chosen[:_SEARCHED_FOR]] if named else []
    values: dict[str, None] = {}
    for row in chosen[:_SEARCHED_FOR] if named else ():
        history = writer.records.history(memory_id(row), state.entry(row).scope)
        values |= {memory.id: None for memory in history if memory.text}
    if gone or enrichments:
        writer.journal.append(Forgetting(gone, enrichments), writer.now)
    else:
        with writer.journal.shared.held() as log:
            log.erase(writer.journal.namespace, {})
    repeats = (
        row
        for row, entry in enumerate(state.entries if texts else ())
        if entry and any(text in entry.text for text in texts)
    )
    erased = tuple(map(memory_id, gone))
    return Forgotten(
        ids=(*erased, *map(enrichment_id, enrichments)),
        repeated_in=writer.records.ids(repeats),
        other_values=tuple(other for other in values if other not in erased),
    )


def _enrichments(writer: Writer, named: Iterable[str], everything: bool) -> tuple[int, ...]:
    held, ceiling = writer.state.enrichments, writer.access.ceiling
    chosen = held.with_replaced(held.records if everything else filter(None, map(held.find, named)))
    for position in chosen:
        if ceiling is not None and held.records[position].authority > ceiling:
            raise ForbiddenError(
                f"{enrichment_id(position)} has more authority than this engine, which cannot "
                "forget it. Ask whoever has that."
            )
    return chosen


def with_derived(state: State, memories: Iterable[int]) -> tuple[int, ...]:
    """The memories, and the summaries, extracted facts and rewordings made from any of them."""
    gone = set(memories)
    derived, waiting = set[int](), list(gone)
    while waiting:
        fresh = set(state.made.get(waiting.pop(), ())) - derived
        derived |= fresh
        waiting += fresh
    tallies = {id(state.tallies[row]) for row in gone if row in state.tallies}
    derived.update(row for row, tally in state.tallies.items() if id(tally) in tallies)
    return tuple(sorted(gone.union(row for row in derived if state.entry(row).text)))
