"""Memories as a caller sees them: one by one, as a history, or a page at a time."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from itertools import islice

from engrain.base import checks, moments
from engrain.base.anchors import unchecked
from engrain.base.errors import EngrainError
from engrain.base.moments import When
from engrain.memory import events
from engrain.memory.access import Access
from engrain.memory.events import Entry, Fact, Turn, kind_of, memory_id, model_of, text_of
from engrain.memory.results import Citation, Memory, Page, Skill, Standing
from engrain.memory.state import RETRACTED, State

MAX_PAGE = 10_000


class Records:
    """One holder's reading of one state, at one moment."""

    def __init__(self, state: State, access: Access, now: int, prefix: str = "") -> None:
        self.state, self._access, self.now, self._prefix = state, access, now, prefix

    def get(self, identifier: str) -> Memory:
        return self.record(self._access.position(self.state, identifier))

    def history(self, name: str, scope: str) -> list[Memory]:
        state, name = self.state, checks.name("The id or key", name)
        slots = state.slots.get((checks.name("scope", scope), name), [])
        waiting = [row for slot in slots for row in state.members[slot]]
        if not any(self._access.knows(state.entries[row]) for row in waiting):
            waiting = [self._access.position(state, name)] if events.position_in(name) else []
        elif position := self._access.find(state, name):
            waiting = [position]
        scopes = (scope, *(state.entry(row).scope for row in waiting))
        found, opened = set(), set()
        while waiting:
            if (row := waiting.pop()) not in found:
                found.add(row)
                waiting += state.kin.get(row, ())
                if isinstance(fact := state.entries[row], Fact) and fact.slot not in opened:
                    opened.add(fact.slot)
                    waiting += state.members.get(fact.slot, ())
        known = [row for row in found if self._access.lists(state.entries[row], scopes)]
        return [self.record(row) for row in sorted(known, key=lambda r: (state.entry(r).at, r))]

    def page(
        self,
        kind: str | None,
        fields: Mapping[str, str | None],
        since: When | None,
        before: When | None,
        past: bool,
        scopes: Iterable[str],
        after: str | None,
        limit: int,
    ) -> Page:
        state, limit = self.state, checks.number("limit", limit, 1, MAX_PAGE)
        kind = None if kind is None else checks.choice("kind", kind, events.KINDS)
        wanted = {name: checks.name(name, v) for name, v in fields.items() if v is not None}
        first, last = moments.parse("since", since), moments.parse("before", before)
        named = checks.names("scopes", scopes)
        start = 0 if after is None else events.position_in(checks.name("after", after))
        if start is None:
            raise EngrainError("after must be the `next` of the page before, such as m50.")

        def matches(row: int) -> bool:
            entry = state.entries[row]
            return (
                entry is not None
                and self._access.lists(entry, named)
                and kind in (None, kind_of(entry))
                and all(_has(entry, name, value) for name, value in wanted.items())
                and (first is None or entry.at >= first)
                and (last is None or entry.at < last)
                and (past or self.standing(row) == "current")
            )

        rows: Iterable[int] = range(start + 1, state.frontier + 1)
        if key := wanted.get("key"):
            slots = {
                slot for scope, _ in state.labels for slot in state.slots.get((scope, key), ())
            }
            rows = sorted(row for slot in slots for row in state.members[slot] if row > start)
        return self._page(filter(matches, rows), limit)

    def latest(
        self, kinds: Container[str], standings: Container[str], after: str | None, limit: int
    ) -> Page:
        """The last written first."""
        state, limit = self.state, checks.number("limit", limit, 1, MAX_PAGE)
        start = state.frontier + 1 if after is None else self._access.position(state, after)
        matching = (
            row
            for row in range(start - 1, 0, -1)
            if (entry := state.entries[row]) is not None
            and kind_of(entry) in kinds
            and self._access.lists(entry, ())
            and self.standing(row) in standings
        )
        return self._page(matching, limit)

    def dependents(self, identifier: str) -> list[Memory]:
        """All that rests on a memory, the nearest first."""
        state = self.state
        found = [self._access.position(state, identifier)]
        seen = set(found)
        for row in found:
            fresh = sorted(set(state.dependents.get(row, ())) - seen)
            found += fresh
            seen.update(fresh)
        return [self.record(row) for row in found[1:] if self._access.knows(state.entries[row])]

    def _page(self, matching: Iterable[int], limit: int) -> Page:
        rows = list(islice(matching, limit + 1))
        following = memory_id(rows[limit - 1]) if len(rows) > limit else None
        return Page(items=tuple(map(self.record, rows[:limit])), next=following)

    def record(self, position: int) -> Memory:
        state, entry = self.state, self.state.entry(position)
        fact = entry if isinstance(entry, Fact) else None
        standing, expires = self.standing(position), fact.expires if fact else None
        rival = state.replacement(position) if standing in ("superseded", "outranked") else 0
        tally = state.tallies.get(position)
        return Memory(
            id=self._prefix + memory_id(position),
            kind=kind_of(entry),
            text=text_of(entry),
            status=standing,
            at=moments.as_datetime(entry.at),
            recorded_at=moments.as_datetime(state.recorded[position]),
            authority=entry.authority,
            scope=entry.scope,
            audience=entry.audience,
            key=fact.key if fact else None,
            constraint=bool(fact and fact.constraint),
            expires=None if expires is None else moments.as_datetime(expires),
            source=fact.source if fact else None,
            speaker=entry.speaker if isinstance(entry, Turn) else None,
            session=None if isinstance(entry, Fact) else entry.session,
            depends_on=self.ids(state.premises.get(position, ())),
            replaced_by=next(iter(self.ids([rival])), None),
            about=unchecked(fact.about) if fact else (),
            model=model_of(entry),
            judged_by=state.judges.get(state.ended_by[position]) if rival else None,
            successes=tally.successes if tally else None,
            failures=tally.failures if tally else None,
        )

    def skill(self, position: int) -> Skill:
        fact, tally = self.state.fact(position), self.state.tallies[position]
        procedure = fact.procedure
        assert procedure
        return Skill(
            id=self._prefix + memory_id(position),
            name=procedure.name,
            description=procedure.description,
            steps=procedure.steps,
            tools=procedure.tools,
            parameters=procedure.parameters,
            triggers=procedure.triggers,
            pitfalls=procedure.pitfalls,
            successes=tally.successes,
            failures=tally.failures,
            confidence=tally.confidence,
            is_failing=tally.is_failing,
            runs=tuple(Citation(place=own.run or "", success=own.success) for own in tally.runs),
            status=self.standing(position),
            authority=fact.authority,
            about=unchecked(fact.about),
            model=fact.model,
        )

    def ids(self, positions: Iterable[int]) -> tuple[str, ...]:
        known = (row for row in positions if self._access.knows(self.state.entries[row]))
        return tuple(self._prefix + memory_id(row) for row in known)

    def standing(self, position: int) -> Standing:
        state, now, entry = self.state, self.now, self.state.entry(position)
        if not entry.text:
            return "forgotten"
        if state.until[position] == RETRACTED:
            return "retracted"
        if state.holds(position, now):
            return "withheld" if state.is_withheld(position, now) else "current"
        claim = state.latest_claim.get(position, position)
        if claim in state.outranked and state.end[claim] <= state.start[claim]:
            return "outranked"
        if state.start[position] > now:
            return "scheduled"
        end = min(state.end[claim], state.until[position])
        expired = isinstance(entry, Fact) and entry.expires is not None and entry.expires <= end
        return "expired" if expired else "superseded"


def _has(entry: Entry, name: str, value: str) -> bool:
    return getattr(entry, name, None) == value or (name == "source" and model_of(entry) == value)
