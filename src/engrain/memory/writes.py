"""Turning a caller's arguments into events, and saying what became of each write."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable

from engrain.base import checks, moments
from engrain.base.errors import EngrainError
from engrain.base.moments import When
from engrain.memory import events
from engrain.memory.events import Fact, Restatement, Turn, memory_id
from engrain.memory.journal import Journal, present
from engrain.memory.results import WriteStatus, Written
from engrain.memory.state import State


def write_fact(
    journal: Journal,
    text: str,
    kind: str,
    *,
    key: str | None,
    supersedes: Iterable[str],
    depends_on: Iterable[str],
    authority: int | str,
    scope: str,
    audience: Iterable[str],
    constraint: bool,
    at: When | None,
    expires: When | None,
    source: str | None,
) -> Written:
    text, fact_kind = checks.text("text", text), checks.choice("kind", kind, events.FACT_KINDS)
    start, end = moments.parse("at", at), moments.parse("expires", expires)
    if start is not None and end is not None and end <= start:
        raise EngrainError("expires is not later than at, so the fact would never hold.")
    with journal.writing() as state:
        now = present(state)
        fact = Fact(
            text=text,
            at=now if start is None else start,
            authority=events.authority_level(authority),
            kind=fact_kind,
            key=checks.optional_name("key", key),
            supersedes=_positions(state, "supersedes", supersedes),
            depends_on=_positions(state, "depends_on", depends_on),
            scope=checks.name("scope", scope),
            audience=checks.names("audience", audience),
            constraint=bool(constraint),
            expires=end,
            source=checks.optional_name("source", source),
        )
        _check_links(state, fact)
        rivals = [old for old in _rivals(state, fact, now) if state.holds(old, now)]
        if restatement := _restatement(state, fact, now):
            journal.append(restatement, now)
            position = restatement.fact
        else:
            position = journal.append(fact, now)
        status, winner = _outcome(state, position, now)
        return Written(
            id=memory_id(position),
            status="restated" if restatement and status == "current" else status,
            replaced=tuple(memory_id(old) for old in rivals if not state.holds(old, now)),
            lost_to=memory_id(winner) if winner else None,
        )


def write_turn(
    journal: Journal,
    text: str,
    *,
    speaker: str,
    session: str,
    at: When | None,
    scope: str,
    audience: Iterable[str],
) -> Written:
    text, start = checks.text("text", text), moments.parse("at", at)
    with journal.writing() as state:
        now = present(state)
        turn = Turn(
            text=text,
            at=now if start is None else start,
            speaker=checks.name("speaker", speaker),
            session=checks.name("session", session),
            scope=checks.name("scope", scope),
            audience=checks.names("audience", audience),
        )
        position = journal.append(turn, now)
    return Written(id=memory_id(position), status="scheduled" if turn.at > now else "current")


def _positions(state: State, what: str, identifiers: Iterable[str]) -> tuple[int, ...]:
    found = []
    for identifier in checks.names(what, identifiers):
        position = events.position_in(identifier)
        if position is None or position > state.frontier or state.entries[position] is None:
            raise EngrainError(
                f"{what} names {reprlib.repr(identifier)}, and no memory in this namespace has "
                "that id. Ids look like m12; writes and recall return them."
            )
        found.append(position)
    return tuple(sorted(found))


def _check_links(state: State, fact: Fact) -> None:
    for old in fact.supersedes:
        if not isinstance(state.entries[old], Fact):
            raise EngrainError(
                f"supersedes names {memory_id(old)}, which is a turn. Only a fact can be replaced."
            )
        if old in fact.depends_on:
            raise EngrainError(
                f"A fact cannot both replace {memory_id(old)} and depend on it. Drop one link."
            )


def _rivals(state: State, fact: Fact, now: int) -> list[int]:
    timeline = state.timelines.get((fact.scope, fact.key)) if fact.key else None
    holder = timeline.holder_at(now) if timeline else None
    return sorted({*fact.supersedes, *([holder.fact] if holder else [])})


def _restatement(state: State, fact: Fact, now: int) -> Restatement | None:
    position = state.restated_by(fact, now) if fact.at <= now else None
    if position is None or state.stronger(fact.supersedes, fact.authority):
        return None
    old = state.fact(position)
    may_amend = fact.authority >= old.authority  # else an echo could end what it may not replace
    amends = fact if may_amend else old
    premises = {position, *state.premises.get(position, ())}
    return Restatement(
        fact=position,
        at=max(old.at, fact.at),
        authority=max(old.authority, fact.authority),
        supersedes=tuple(other for other in fact.supersedes if other != position),
        depends_on=tuple(other for other in amends.depends_on if other not in premises),
        constraint=old.constraint or amends.constraint,
        expires=old.expires if amends.expires is None else amends.expires,
    )


def _outcome(state: State, position: int, now: int) -> tuple[WriteStatus, int | None]:
    if state.holds(position, now):
        return "withheld" if state.is_withheld(position, now) else "current", None
    if position in state.outranked:
        return "outranked", state.outranked[position]
    fact = state.fact(position)
    if fact.at > now:
        return "scheduled", None
    if fact.expires is not None and fact.expires <= now:
        return "expired", None
    rivals = _rivals(state, fact, now)
    return "superseded", next((other for other in rivals if state.holds(other, now)), None)
