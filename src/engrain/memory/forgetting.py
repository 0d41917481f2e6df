"""Choosing what a `forget` erases."""

from __future__ import annotations

from collections.abc import Iterable

from engrain.base import checks, moments
from engrain.base.errors import EngrainError
from engrain.base.moments import When
from engrain.memory.events import Forgetting, Summary, memory_id
from engrain.memory.results import Forgotten
from engrain.memory.state import State
from engrain.memory.writer import Writer

_SEARCHED_FOR = 20  # how many texts are looked for in the memories that remain


def forget(
    writer: Writer,
    ids: str | Iterable[str] | None,
    session: str | None,
    before: When | None,
    everything: bool,
) -> Forgotten:
    state, access = writer.state, writer.access
    named, session = checks.names("id", ids), checks.optional_name("session", session)
    limit = moments.parse("before", before)
    if [bool(named), session is not None or limit is not None, everything is True].count(True) != 1:
        raise EngrainError(
            "Say what to forget: an id; or a session, a date (before) or both; or everything."
        )
    chosen = [access.position(state, name) for name in named] or [
        row
        for row, entry in enumerate(state.entries)
        if entry is not None
        and access.knows(entry)
        and session in (None, getattr(entry, "session", None))
        and (limit is None or entry.at < limit)
    ]
    chosen = [row for row in chosen if state.entry(row).text]
    for row in chosen:
        access.require_authority_over(state, row, "forget")
    texts = [state.entry(row).text for row in chosen[:_SEARCHED_FOR]] if named else []
    gone = with_derived(state, chosen)
    if gone:
        writer.journal.append(Forgetting(gone), writer.now)
    else:
        with writer.journal.shared.held() as log:
            log.erase(writer.journal.namespace, {})
    repeats = (
        row
        for row, entry in enumerate(state.entries if texts else ())
        if entry and any(text in entry.text for text in texts)
    )
    return Forgotten(ids=tuple(map(memory_id, gone)), repeated_in=writer.records.ids(repeats))


def with_derived(state: State, memories: Iterable[int]) -> tuple[int, ...]:
    """The memories, and the summaries that were made from any of them."""
    gone = set(memories)
    made = (other for row in gone for other in state.dependents.get(row, ()))
    summaries = [row for row in made if isinstance(e := state.entries[row], Summary) and e.text]
    return tuple(sorted(gone.union(summaries)))
