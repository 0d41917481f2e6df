"""Adding a skill, amending or revising one, and noting how it fared."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.procedures import MAX_TRIGGERS, Procedure, gist_of
from engrain.memory.events import GLOBAL, Outcome, kind_of, memory_id, position_in
from engrain.memory.results import Skill, Written
from engrain.memory.writer import Tying, Writer
from engrain.skills.checking import cleaned

Part = TypeVar("Part")

_KEY = "skill:"


def key_of(name: str) -> str:
    """Names that differ only in case, spaces, hyphens or underscores are one."""
    return (_KEY + re.sub(r"[\s_-]+", "-", name.casefold()).strip("-"))[: checks.MAX_NAME]


def write_skill(
    writer: Writer,
    procedure: Procedure,
    *,
    authority: int | str | None = None,
    scope: str = GLOBAL,
    audience: Iterable[str] = (),
    source: str | None = None,
    identity: bytes | None = None,
    tying: Tying | None = None,
) -> Written:
    """The same steps add to the skill that has them. Other steps revise the one of that name."""
    state, writer.secrets = writer.state, []
    procedure, scope = cleaned(cleaned(procedure, writer.clean), str), checks.name("scope", scope)
    secrets, audience = writer.secrets, checks.names("audience", audience)
    key, text = key_of(procedure.name), None
    if row := named(writer, procedure.name, scope) or _twin(writer, procedure, scope, audience):
        fact = state.fact(row)
        old, key = fact.procedure or Procedure(), fact.key or key
        is_same = old.steps == procedure.steps or "" != old.essence == procedure.essence
        is_wider = fact.audience and not (audience and {*audience} <= {*fact.audience})
        if is_same and not is_wider:
            text, procedure = fact.text, _amended(old, procedure)
        elif not is_wider:  # more readers must not inherit what was written for fewer
            procedure = _revised(old, procedure)
    written = writer.fact(
        text or gist_of(procedure),
        key=key,
        authority=authority,
        scope=scope,
        audience=audience,
        source=source,
        identity=identity,
        tying=tying,
        procedure=procedure,
    )
    warnings = written.warnings
    if row and written.status == "restated" and state.fact(row).procedure != procedure:
        warnings += (f"{written.id} has more authority, so nothing was added to it.",)
    return replace(written, redacted=tuple(dict.fromkeys(secrets)), warnings=warnings)


def report_outcome(writer: Writer, identifier: str, success: bool) -> Skill:
    """Whoever can see a skill may say how it went, whatever its authority."""
    if not isinstance(success, bool):
        raise EngrainError(f"success must be True or False, not {reprlib.repr(success)}.")
    state, identifier = writer.state, checks.name("id", identifier)
    if position_in(identifier):
        row = writer.access.position(state, identifier)
    elif not (row := named(writer, identifier, GLOBAL)):
        raise EngrainError(
            f"There is no skill named {reprlib.repr(identifier)}. Give its id, such as m12."
        )
    if row not in state.tallies or not state.entry(row).text:
        what = "forgotten" if row in state.tallies else f"a {kind_of(state.entry(row))}"
        raise EngrainError(f"{memory_id(row)} is {what}. Only a skill has outcomes.")
    writer.journal.append(Outcome(row, success), writer.now)
    return writer.records.skill(row)


def named(writer: Writer, name: str, scope: str) -> int:
    """The current skill of this name, or 0."""
    state = writer.state
    row = state.holder(writer.slot_for(scope, key_of(name)), writer.now) or 0
    return row if row in state.tallies else 0


def _twin(writer: Writer, procedure: Procedure, scope: str, audience: tuple[str, ...]) -> int:
    """The current skill that holds the same code for the same readers, or 0."""
    state = writer.state
    for row in state.tallies if procedure.essence else ():
        fact = state.fact(row)
        is_same = fact.procedure and fact.procedure.essence == procedure.essence
        is_alike = (fact.scope, fact.audience) == (scope, audience) and writer.access.knows(fact)
        if is_same and is_alike and state.is_current(row, writer.now):
            return row
    return 0


def _amended(old: Procedure, new: Procedure) -> Procedure:
    alias = [new.name] * (key_of(new.name) != key_of(old.name))
    return replace(
        old,
        description=new.description or old.description,
        triggers=_joined(old.triggers, (*alias, *new.triggers)),
        tools=_joined(old.tools, new.tools),
        pitfalls=_joined(old.pitfalls, new.pitfalls),
    )


def _revised(old: Procedure, new: Procedure) -> Procedure:
    """It is for what the old one was, unless it says otherwise."""
    told = "\n".join(new.steps)
    return replace(
        new,
        description=new.description or old.description,
        triggers=new.triggers or old.triggers,
        tools=new.tools or tuple(tool for tool in old.tools if tool in told),
        parameters=new.parameters or tuple(name for name in old.parameters if name in told),
        pitfalls=new.pitfalls or old.pitfalls,
        signature=new.signature or old.signature,
    )


def _joined(old: tuple[Part, ...], new: tuple[Part, ...]) -> tuple[Part, ...]:
    return tuple(dict.fromkeys((*old, *new)))[:MAX_TRIGGERS]
