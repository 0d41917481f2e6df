"""The engine beside a naive model of what is true, over random histories."""

import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import WORDS
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from engrain import Engine, EngrainError

# The model counts days. The present is PRESENT plus the number of events so far.
PRESENT, FUTURE, NEVER = 1_000, 300_000, 10**9
ALWAYS = -1
TOOL, AGENT, USER, POLICY = 10, 20, 30, 90
READERS = [((), ()), (("draft",), ()), ((), ("hr",)), (("draft",), ("hr",))]


def when(day):
    return None if day is None else datetime(2000, 1, 1, tzinfo=UTC) + timedelta(day)


@dataclass(eq=False)
class Fact:
    id: str
    text: str
    key: str | None
    scope: str
    audience: tuple
    since: int
    at: int
    authority: int
    expires: int
    premises: set
    replaces: list
    endings: list = field(default_factory=list)  # from what day, and said by which event
    refused: bool = False
    forgotten: bool = False

    @property
    def line(self):
        return (self.scope, self.key) if self.key else self.id

    @property
    def wording(self):
        return self.text, self.key, self.scope, self.audience

    def is_gone(self, day, event=NEVER):
        return any(since <= day and said <= event for since, said in self.endings)


class Claim(NamedTuple):
    at: int
    event: int
    fact: Fact
    authority: int
    expires: int

    def beats(self, holder):
        if self.fact.is_gone(self.at, holder.event):
            return False
        vacant = holder.expires <= self.at or holder.fact.is_gone(self.at, self.event)
        return vacant or self.authority >= holder.authority


class Model:
    """It keeps no index and no state but the writes, and works each answer out from the start."""

    def __init__(self):
        self.facts, self.claims, self.events = [], [], 0

    @property
    def now(self):
        return PRESENT + self.events

    def holder(self, line, day):
        holder = None
        for claim in sorted(c for c in self.claims if c.fact.line == line and c.at <= day):
            holder = claim if holder is None or claim.beats(holder) else holder
        return holder

    def holds(self, fact, day):
        claim = self.holder(fact.line, day)
        return bool(claim) and claim.fact is fact and day < claim.expires and not fact.is_gone(day)

    def has_ended(self, fact, day):
        return fact.is_gone(ALWAYS) or (fact.since <= day and not self.holds(fact, day))

    def is_current(self, fact, day, shadowed=()):
        grounds = set(fact.premises)
        for _ in self.facts:
            grounds = grounds.union(*(premise.premises for premise in grounds))
        lost = any(premise in shadowed or self.has_ended(premise, day) for premise in grounds)
        return self.holds(fact, day) and fact not in shadowed and not lost

    def seen(self, day, scopes, roles):
        known = [
            fact
            for fact in self.facts
            if fact.scope in ("global", *scopes) and set(fact.audience) <= set(roles)
        ]
        keys = {f.key for f in known if f.key and f.scope != "global" and self.holds(f, day)}
        shadowed = [
            f for f in self.facts if f.scope == "global" and f.key in keys and self.holds(f, day)
        ]
        return {fact.id for fact in known if self.is_current(fact, day, shadowed)}

    def may_replace(self, olds, authority, at):
        day = min(at, self.now)
        return all(old.authority <= authority or self.has_ended(old, day) for old in olds)

    def claim(self, fact, olds):
        claim = Claim(fact.at, self.events, fact, fact.authority, fact.expires)
        fact.refused = True
        if self.may_replace(olds, fact.authority, fact.at):
            holder = self.holder(fact.line, fact.at)
            fact.refused = bool(holder) and not claim.beats(holder)
            self.claims.append(claim)
        for old in () if fact.refused else olds:
            old.endings.append((fact.at, self.events))

    def write(self, text, key, scope, audience, authority, at, expires, olds, premises):
        self.events += 1
        at, id = self.now if at is None else at, f"m{self.events}"
        new = Fact(id, text, key, scope, audience, at, at, authority, expires, set(premises), olds)
        same = [f for f in self.facts if f.wording == new.wording and self.is_current(f, self.now)]
        if same and at <= self.now and same[-1].at < expires:
            fact = same[-1]
            others = [old for old in olds if old is not fact]
            if self.may_replace(others, authority, max(fact.at, at)):
                fact.at = max(fact.at, at)
                if authority >= fact.authority:
                    fact.authority, fact.premises = authority, fact.premises | new.premises - {fact}
                    fact.expires = fact.expires if expires == NEVER else expires
                self.claim(fact, others)
                return fact
        self.facts.append(new)
        self.claim(new, olds)
        return new

    def withdraw(self, fact):
        self.events += 1
        if not fact.is_gone(ALWAYS) and fact.at > self.now:  # called off, it replaces nothing
            self.claims = [claim for claim in self.claims if claim.fact is not fact]
            for old in fact.replaces:
                old.endings = [end for end in old.endings if f"m{end[1]}" != fact.id]
        fact.endings.append((ALWAYS, self.events))

    def can_confirm(self, fact):
        return fact.at <= self.now < fact.expires and not fact.is_gone(self.now)

    def confirm(self, fact, authority):
        self.events += 1
        fact.at, fact.authority = self.now, max(fact.authority, authority)
        self.claim(fact, fact.replaces if fact.refused else [])


AUTHORITY = st.sampled_from([USER, USER, TOOL, AGENT, POLICY])
PICK = st.integers(0, 30)
PICKS = st.one_of(st.just([]), st.lists(PICK, max_size=2))
written = precondition(lambda self: self.model.facts)


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.model, self.fingerprints = Model(), {}
        self.engine = Engine(Path(self.folder.name, "memory.db"), config=WORDS)

    def teardown(self):
        try:
            self.reopen()
            for frontier, fingerprints in self.fingerprints.items():
                assert fingerprints_of(self.engine.fold_at(frontier)) == fingerprints
        finally:
            self.engine.close()
            self.folder.cleanup()

    def picked(self, numbers):
        facts = [fact for fact in self.model.facts if not fact.forgotten]
        return list(dict.fromkeys(facts[n % len(facts)] for n in numbers if facts))

    def acting(self, authority):
        return self.engine.acting_as(authority, ["hr"])

    @rule(
        text=st.sampled_from(["note ant", "note bee", "note cat"]),
        key=st.sampled_from(["one", "one", "two", None]),
        scope=st.sampled_from(["global", "global", "global", "draft"]),
        audience=st.sampled_from([(), (), (), ("hr",)]),
        authority=AUTHORITY,
        at=st.sampled_from([None, None, 1, 3, 5, FUTURE, FUTURE + 2]),
        expires=st.sampled_from([None, None, None, 4, FUTURE + 1]),
        olds=PICKS,
        premises=PICKS,
    )
    def write(self, text, key, scope, audience, authority, at, expires, olds, premises):
        expires = None if expires and at and expires <= at else expires
        olds = [old for old in self.picked(olds) if scope in ("global", old.scope)]
        premises = [p for p in self.picked(premises) if p not in olds and p.line != (scope, key)]
        result = self.acting(authority).ingest_fact(
            text,
            key=key,
            scope=scope,
            audience=audience,
            at=when(at),
            expires=when(expires),
            supersedes=[old.id for old in olds],
            depends_on=[premise.id for premise in premises],
        )
        fact = self.model.write(
            text, key, scope, audience, authority, at, expires or NEVER, olds, premises
        )
        assert result.id == fact.id
        current = self.model.is_current(fact, self.model.now)
        assert (result.status in ("current", "restated")) == current

    @written
    @rule(pick=PICK, authority=AUTHORITY, at=st.sampled_from([None, 1, 5]), premises=PICKS)
    def say_again(self, pick, authority, at, premises):
        for fact in self.picked([pick]):
            self.write(*fact.wording, authority, at, None, [], premises)

    @written
    @rule(pick=PICK, authority=AUTHORITY, verb=st.sampled_from(["retract", "retract", "forget"]))
    def withdraw(self, pick, authority, verb):
        for fact in self.picked([pick]):
            act = getattr(self.acting(authority), verb)
            if authority < fact.authority:
                with pytest.raises(EngrainError, match=f"cannot {verb}"):
                    act(fact.id)
                return
            act(fact.id)
            if verb == "forget" or not fact.is_gone(ALWAYS):
                self.model.withdraw(fact)
            if verb == "forget":  # the past loses it too
                fact.forgotten, first = True, int(fact.id[1:])
                self.fingerprints = {n: f for n, f in self.fingerprints.items() if n < first}

    @written
    @rule(pick=PICK, authority=AUTHORITY)
    def confirm(self, pick, authority):
        for fact in self.picked([pick]):
            if authority < fact.authority or not self.model.can_confirm(fact):
                with pytest.raises(EngrainError, match=r"cannot (be )?confirm"):
                    self.acting(authority).confirm(fact.id)
                return
            self.acting(authority).confirm(fact.id)
            self.model.confirm(fact, authority)
            # Which successors it rests on from now is the engine's choice, tested elsewhere.
            premises = self.engine.get(fact.id).depends_on
            fact.premises = {other for other in self.model.facts if other.id in premises}

    @written
    @rule()
    def reopen(self):
        before = fingerprints_of(self.engine), self.engine.memories(past=True)
        self.engine.close()
        self.engine = Engine(Path(self.folder.name, "memory.db"), config=WORDS)
        assert (fingerprints_of(self.engine), self.engine.memories(past=True)) == before

    @invariant()
    def each_reader_finds_what_is_true(self):
        model, engine = self.model, self.engine
        assert engine.frontier == model.events
        questions = [(None, reader) for reader in READERS]
        questions += [(day, READERS[-1]) for day in (2, 4, FUTURE, FUTURE + 2)]
        for day, (scopes, roles) in questions:
            hits = engine.acting_as(TOOL, roles).retrieve("note", 99, scopes=scopes, now=when(day))
            assert {hit.id for hit in hits} == model.seen(day or model.now, scopes, roles), day
        self.fingerprints[model.events] = fingerprints_of(engine)

    @invariant()
    def listings_and_counts_agree(self):
        model = self.model
        current = [fact for fact in model.facts if model.is_current(fact, model.now)]
        listed = [(memory.id, memory.authority) for memory in self.engine.memories()]
        assert listed == [(fact.id, fact.authority) for fact in current]
        assert self.engine.status().memory.facts == len(current)
        public = [f.id for f in model.facts if f.wording[2:] == ("global", ()) and not f.forgotten]
        assert [memory.id for memory in self.engine.acting_as().memories(past=True)] == public


def fingerprints_of(engine):
    return [
        engine.build_context(query, scopes=scopes, roles=roles).fingerprint
        for query, (scopes, roles) in (("ant", READERS[0]), ("note bee", READERS[-1]))
    ]


TestMachine = Machine.TestCase
# Shrinking a failure takes minutes, and a history of twenty steps can be read as it is.
TestMachine.settings = settings(max_examples=25, stateful_step_count=20, phases=[Phase.generate])
