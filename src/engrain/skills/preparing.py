"""Reading the code in a skill, and finding it in the project, before the log is held."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec.structs import replace

from engrain.base import checks
from engrain.base.procedures import MAX_TRIGGERS, Procedure
from engrain.code.codebase import Codebase
from engrain.memory.vantage import Vantage
from engrain.skills.checking import steps_in, texts_in
from engrain.skills.snippets import read_code
from engrain.skills.snippets.parts import PROSE, parts_of
from engrain.skills.writing import key_of
from engrain.ties.mentions import mentions_in
from engrain.ties.tying import Tying, tying_for_fact


def procedure_of(
    name: str, steps: object, description: str, triggers: object, tools: object
) -> Procedure:
    return Procedure(
        name=checks.name("name", name),
        description=description,
        steps=steps_in(steps),
        triggers=texts_in("triggers", triggers, MAX_TRIGGERS),
        tools=texts_in("tools", tools, MAX_TRIGGERS),
    )


def prepared(
    vantage: Vantage,
    codebase: Codebase | None,
    procedure: Procedure,
    about: Iterable[str],
    scope: str,
) -> tuple[Procedure, Tying]:
    code = read_code(procedure.steps)
    mentions = mentioned_in(procedure, code.mentions) if codebase else []
    tying = tying_for_fact(vantage, codebase, mentions, about, key_of(procedure.name), scope, ())
    return replace(procedure, symbols=tuple(code.symbols), essence=code.essence), tying


def mentioned_in(procedure: Procedure, in_code: Iterable[str] | None = None) -> list[str]:
    in_code = read_code(procedure.steps).mentions if in_code is None else in_code
    prose = (part.text for part in parts_of(procedure.steps) if part.language == PROSE)
    return [*in_code, *mentions_in("\n".join(prose))]
