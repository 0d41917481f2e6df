"""Turning a caller's arguments into events, and saying what became of each write."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Protocol

from msgspec.structs import replace

from engrain.base import checks, moments
from engrain.base.anchors import About, Tie, unchecked
from engrain.base.errors import EngrainError
from engrain.base.moments import When
from engrain.base.procedures import Procedure
from engrain.memory import events
from engrain.memory.access import Access, Reader
from engrain.memory.events import GLOBAL, Fact, Referral, Restatement, Retraction, Turn, memory_id
from engrain.memory.journal import present
from engrain.memory.records import Records
from engrain.memory.redaction import redact
from engrain.memory.results import Retracted, Written
from engrain.memory.space import Space
from engrain.memory.state import RETRACTED, State


class Tying(Protocol):
    """Decides what one write is about. Memory stores anchors, and cannot read code."""

    warnings: list[str]

    def for_new(self, replaced: About) -> About: ...

    def for_restated(self, old: About) -> About: ...

    def for_confirmed(self, old: About) -> About: ...

    def ties(self, about: About) -> tuple[Tie, ...]: ...


class Writer:
    """One holder's writes within one transaction, at one moment."""

    def __init__(self, space: Space, state: State, access: Access, redacts: bool) -> None:
        self.journal, self.state, self.access = space.journal, state, access
        self._space, self._redacts = space, redacts
        self.now = present(state)
        self.records = Records(state, access, self.now)
        self.secrets: list[str] = []  # the kinds that were redacted since this was last cleared
        self.referred: list[int] = []  # what a language model could improve on

    def clean(self, text: str) -> str:
        if self._redacts:
            text, kinds = redact(text)
            self.secrets += kinds
        return text

    def clean_ties(self, about: About) -> About:
        """An id is made of names from a checkout, and is stored like any other text."""
        return tuple(
            tuple(replace(own, symbol=self.clean(checks.text("about", own.symbol))) for own in tie)
            for tie in about
        )

    def fact(
        self,
        text: str,
        kind: str = "fact",
        *,
        key: str | None = None,
        supersedes: Iterable[str] = (),
        depends_on: Iterable[str] = (),
        authority: int | str | None = None,
        scope: str = GLOBAL,
        audience: Iterable[str] = (),
        constraint: bool = False,
        at: When | None = None,
        expires: When | None = None,
        source: str | None = None,
        identity: bytes | None = None,
        tying: Tying | None = None,
        procedure: Procedure | None = None,
        model: str | None = None,
        made_from: Iterable[int] = (),
    ) -> Written:
        """With an `identity` the write is one row of an import, which wants no conflicts.

        With a `procedure`, which must be clean, it is a skill.
        """
        state, self.secrets = self.state, []
        start, end = moments.parse("at", at), moments.parse("expires", expires)
        if start is not None and end is not None and end <= start:
            raise EngrainError("expires is not later than at, so the fact would never hold.")
        fact = Fact(
            text=self._text(text),
            at=self.now if start is None else start,
            authority=self.access.level(authority),
            kind="skill" if procedure else checks.choice("kind", kind, events.FACT_KINDS),
            key=None if key is None else self._name("key", key),
            depends_on=self._positions("depends_on", depends_on),
            scope=checks.name("scope", scope),
            audience=checks.names("audience", audience),
            constraint=bool(constraint),
            expires=end,
            source=None if source is None else self._name("source", source),
            procedure=procedure,
            model=model,
            made_from=tuple(sorted(made_from)),
        )
        fact = self._linked(fact, self._positions("supersedes", supersedes))
        restatement = self._restatement(fact)
        if restatement and self._is_said_at_first_hand(fact, restatement.fact):
            fact = replace(fact, supersedes=tuple(sorted({*fact.supersedes, restatement.fact})))
            restatement = None
        rivals = self._rivals(fact)
        if tying and restatement:
            restatement = self._retied(restatement, fact.authority, tying)
        elif tying:
            olds = (state.fact(row) for row in (*rivals, *fact.shadows))
            replaced = tuple(tie for old in olds if self.access.knows(old) for tie in old.about)
            fact = replace(fact, about=self.clean_ties(tying.for_new(replaced)))
        position = self.journal.append(restatement or fact, self.now, identity)
        written = self._written(restatement.fact if restatement else position, rivals, tying)
        if restatement and written.status == "current":
            return replace(written, status="restated")
        written = replace(written, warnings=(*self._losses(fact, rivals), *written.warnings))
        if identity or procedure or model or written.status not in ("current", "scheduled"):
            return written
        if alike := self.conflicts(position):
            self.referred.append(position)
        return replace(written, conflicts=tuple(map(self.records.record, alike)))

    def conflicts(self, position: int) -> list[int]:
        state, fact = self.state, self.state.fact(position)
        # The writer is told only of facts that a reader of the new one could see as well.
        reader = Reader((fact.scope,), self.access.roles or fact.audience)

        def may_conflict(row: int) -> bool:
            old = state.fact(row)
            rivalled = fact.key is not None and old.key == fact.key
            seen = reader.sees(old.scope, old.audience) and self.access.knows(old)
            linked = row in (*fact.depends_on, *fact.supersedes, *fact.shadows)
            return seen and not rivalled and not linked and state.is_current(row, self.now)

        return self._space.resemblance(state).find(position, may_conflict)

    def turn(
        self,
        text: str,
        *,
        speaker: str,
        session: str,
        at: When | None = None,
        scope: str = GLOBAL,
        audience: Iterable[str] = (),
        identity: bytes | None = None,
        role: str | None = None,
    ) -> Written:
        """A `role` limits the authority of a speaker whose name does not tell it."""
        start, self.secrets, authority = moments.parse("at", at), [], self.access.level(None)
        turn = Turn(
            text=self._text(text),
            at=self.now if start is None else start,
            authority=events.in_role(role, authority) if role and role != speaker else authority,
            speaker=self._name("speaker", speaker),
            session=checks.name("session", session),
            scope=checks.name("scope", scope),
            audience=checks.names("audience", audience),
        )
        self.referred.append(self.journal.append(turn, self.now, identity))
        return self._written(self.referred[-1], [])

    def retract(self, identifier: str) -> Retracted:
        state, position = self.state, self.access.position(self.state, identifier)
        gone = position, *self._standing_in_for(position)
        for row in gone:
            self.access.require_authority_over(state, row, "retract")
        resting, waiting = set(gone), list(gone)
        while waiting:
            fresh = [row for row in state.dependents.get(waiting.pop(), ()) if row not in resting]
            resting.update(fresh)
            waiting += fresh
        withheld = [row for row in sorted(resting - {*gone}) if state.holds(row, self.now)]
        olds = {old for row in gone for old in state.kin.get(row, ())}
        olds.update(getattr(state.entry(position), "supersedes", ()))
        ended = [row for row in sorted(olds) if not state.holds(row, self.now)]
        if state.until[position] != RETRACTED:
            self.journal.append(Retraction(gone), self.now)
        return Retracted(
            id=memory_id(position),
            withheld=self.records.ids(withheld),
            revived=self.records.ids(row for row in ended if state.holds(row, self.now)),
        )

    def confirm(self, identifier: str, authority: int | str | None, tying: Tying) -> Written:
        state, position = self.state, self.access.position(self.state, identifier)
        self.access.require_authority_over(state, position, "confirm")
        fact, standing = state.entry(position), self.records.standing(position)
        if not isinstance(fact, Fact):
            raise EngrainError(
                f"{identifier} is a {events.kind_of(fact)}. Only facts are confirmed."
            )
        lapsed = fact.expires is not None and fact.expires <= self.now
        is_over = state.until[position] <= self.now and not state.was_judged_away(position)
        if is_over or lapsed or fact.at > self.now or not fact.text:
            reason = "not yet current" if fact.at > self.now else "expired" if lapsed else standing
            raise EngrainError(
                f"{identifier} is {reason} and cannot be confirmed. If it holds, write it again."
            )
        rivals = self._rivals(fact)
        lost = standing == "outranked"  # so what it was meant to replace may still stand
        grounds = set(map(self._successor, fact.depends_on)) - {0, position, *rivals}
        self.secrets = []
        about = self.clean_ties(tying.for_confirmed(fact.about))
        confirmation = Restatement(
            fact=position,
            at=self.now,
            authority=max(fact.authority, self.access.level(authority)),
            supersedes=fact.supersedes if lost else (),
            shadows=fact.shadows if lost else (),
            depends_on=tuple(sorted(grounds)),
            constraint=fact.constraint,
            expires=fact.expires,
            about=None if about == fact.about else about,
        )
        self.journal.append(confirmation, self.now)
        return self._written(position, rivals, tying)

    def slot_for(self, scope: str, key: str) -> int:
        """A key's slot. A writer who may not see into it gets another, as if it were not there."""
        state = self.state
        slots = state.slots.get((scope, key), ())
        held = (
            s for s in slots if self.access.knows(state.entries[state.holder(s, self.now) or 0])
        )
        seen = (s for s in slots if all(map(self.access.admits, state.slot_audiences[s])))
        return next(chain(held, seen), state.frontier + 1)

    def _standing_in_for(self, position: int) -> list[int]:
        """What a model put in its place, or in another's on its word, and no one has confirmed."""
        state = self.state
        if isinstance(state.entry(position), Turn):
            made = [row for row in state.made.get(position, ()) if state.is_fact[row]]
        else:
            heir = state.ended_by[position]
            is_reworded = heir in state.tallies or isinstance(state.entries[heir], events.Summary)
            made = [heir] * is_reworded
        return [
            row
            for row in made
            if row in state.judges
            and state.until[row] != RETRACTED
            and (row in state.tallies or row not in state.latest_claim)
        ]

    def _is_said_at_first_hand(self, fact: Fact, position: int) -> bool:
        """What a model inferred falls with its turn. The same words from a writer must not."""
        old = self.state.fact(position)
        is_inferred = bool(old.made_from) and not old.procedure
        return is_inferred and not fact.model and fact.authority >= old.authority

    def _name(self, what: str, value: str) -> str:
        return checks.name(what, self.clean(checks.name(what, value)))  # redaction may lengthen it

    def _text(self, text: str) -> str:
        return checks.text("text", self.clean(checks.text("text", text)))

    def _positions(self, what: str, identifiers: Iterable[str]) -> tuple[int, ...]:
        names = checks.names(what, identifiers)
        return tuple(sorted(self.access.position(self.state, name) for name in names))

    def _linked(self, fact: Fact, named: tuple[int, ...]) -> Fact:
        """The fact with its slot, and with what it replaces outright or within its scope."""
        state, olds = self.state, set(named)
        for old in named:
            if not isinstance(state.entries[old], Fact):
                raise EngrainError(
                    f"supersedes names {memory_id(old)}, which is a "
                    f"{events.kind_of(state.entry(old))}. Only a fact can be replaced."
                )
        for premise in fact.depends_on:
            if premise in named or self._share_a_key(fact, premise):
                raise EngrainError(
                    f"A fact cannot both replace {memory_id(premise)} and depend on it, as it "
                    "would be withheld at once. Drop the dependency."
                )
        slot = 0 if fact.key is None else self.slot_for(fact.scope, fact.key)
        slots = state.slots.get((fact.scope, fact.key or ""), [])
        if fact.model and fact.key:  # it ends what it was shown, and no other holder of the key
            slot, slots = state.fact(named[0]).slot, []
        for other in slots:
            holder = state.holder(other, fact.at) if other != slot else None
            if holder and self.access.knows(state.entries[holder]):
                olds.add(holder)
        outright = {old for old in olds if fact.scope in (GLOBAL, state.fact(old).scope)}
        return replace(
            fact,
            slot=slot,
            supersedes=tuple(sorted(outright)),
            shadows=tuple(sorted(olds - outright)),
        )

    def _share_a_key(self, fact: Fact, position: int) -> bool:
        other = self.state.entries[position]
        if fact.key is None or not isinstance(other, Fact):
            return False
        return (other.scope, other.key) == (fact.scope, fact.key)

    def _rivals(self, fact: Fact) -> list[int]:
        rivals = {*fact.supersedes, self.state.holder(fact.slot, self.now) or 0} - {0}
        return [old for old in sorted(rivals) if self.state.holds(old, self.now)]

    def _losses(self, fact: Fact, rivals: list[int]) -> Iterator[str]:
        """A replacement inherits nothing, which its writer may not have meant."""
        for row in rivals:
            old = self.state.fact(row)
            if self.state.holds(row, self.now) or not self.access.knows(old):
                continue
            if old.audience and not fact.audience:
                roles = " or ".join(old.audience)
                yield f"{memory_id(row)} was only for {roles}, and this fact is for everyone."
            if old.constraint and not fact.constraint:
                yield f"{memory_id(row)} was a constraint, and this fact is not."

    def _restatement(self, fact: Fact) -> Restatement | None:
        state = self.state
        position = state.restated_by(fact, self.now) if fact.at <= self.now else None
        if position is None or not self.access.knows(old := state.fact(position)):
            return None
        if fact.expires is not None and fact.expires <= old.at:
            return None  # it tells of an earlier spell, and must not end this one
        at, named = max(old.at, fact.at), {*fact.supersedes, *fact.shadows} - {position}
        if state.stronger(named, fact.authority, at, self.now):
            return None
        # An echo from below must not be a way to end what it may not replace.
        amends = fact if fact.authority >= old.authority else old
        return Restatement(
            fact=position,
            at=at,
            authority=amends.authority,
            supersedes=tuple(other for other in fact.supersedes if other != position),
            shadows=fact.shadows,
            depends_on=tuple(sorted({*old.depends_on, *amends.depends_on} - {position})),
            constraint=old.constraint or amends.constraint,
            expires=old.expires if amends.expires is None else amends.expires,
            procedure=None if amends.procedure == old.procedure else amends.procedure,
        )

    def _retied(self, restatement: Restatement, authority: int, tying: Tying) -> Restatement:
        old = self.state.fact(restatement.fact)
        about = self.clean_ties(tying.for_restated(old.about))
        if about == old.about:
            return restatement
        if authority < old.authority:  # or an echo could clear a mark that it may not confirm away
            name = memory_id(restatement.fact)
            tying.warnings.append(f"{name} has more authority, so its ties stay as they were.")
            return restatement
        return replace(restatement, about=about)

    def _successor(self, premise: int) -> int:
        """What a confirmed conclusion rests on in place of this premise, or 0."""
        state, seen = self.state, set()
        while premise and premise not in seen and state.has_ended(premise, self.now):
            seen.add(premise)
            premise = state.replacement(premise)
        return 0 if premise in seen or state.is_withheld(premise, self.now) else premise

    def _written(self, position: int, rivals: list[int], tying: Tying | None = None) -> Written:
        status, entry = self.records.standing(position), self.state.entry(position)
        about = entry.about if isinstance(entry, Fact) else ()
        return Written(
            id=memory_id(position),
            status=status,
            replaced=self.records.ids(old for old in rivals if not self.state.holds(old, self.now)),
            lost_to=None if status == "current" else self.records.record(position).replaced_by,
            redacted=tuple(dict.fromkeys(self.secrets)),
            about=tying.ties(about) if tying else unchecked(about),
            warnings=tuple(tying.warnings) if tying else (),
        )


@contextmanager
def writing(
    space: Space, access: Access, *, redacts: bool, refer: Callable[[Space], None] | None = None
) -> Iterator[Writer]:
    """`refer` is told once there is work for a language model. Without it none is noted."""
    access.require_writable()
    with space.journal.shared.held():
        with space.journal.writing() as state:
            yield (writer := Writer(space, state, access, redacts))
            if refer and writer.referred:
                space.journal.append(Referral(tuple(writer.referred)), writer.now)
            has_work = bool(state.waiting)
        space.keep_resemblance()
    if refer and has_work:
        refer(space)
