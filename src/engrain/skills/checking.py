"""From a caller's arguments to a procedure that may be stored."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set

from msgspec.structs import replace

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.procedures import MAX_STEPS, MAX_TRIGGERS, Pitfall, Procedure, written_out

MAX_PHRASE = 10_000


def texts_in(what: str, values: object, most: int, longest: int = MAX_PHRASE) -> tuple[str, ...]:
    """In their order. A bare string is one text, never a sequence of letters."""
    values = [values] if isinstance(values, str) else () if values is None else values
    if not isinstance(values, Iterable) or isinstance(values, Mapping | bytes):
        raise EngrainError(f"{what} must be a list of strings, not {type(values).__name__}.")
    found = [checks.text(f"An entry of {what}", value, longest) for value in values]
    if len(found) > most:
        raise EngrainError(
            f"{what} has {len(found):,} entries and the limit is {most}. Split the skill."
        )
    return tuple(sorted(found) if isinstance(values, Set) else found)


def steps_in(steps: object) -> tuple[str, ...]:
    if not (found := texts_in("steps", steps, MAX_STEPS, checks.MAX_TEXT)):
        raise EngrainError("A skill needs at least one step. Say what to do.")
    return tuple(step.replace("\r\n", "\n").strip("\n") for step in found)


def cleaned(procedure: Procedure, clean: Callable[[str], str]) -> Procedure:
    """Checked, and with its secrets taken out."""

    def phrases(what: str, values: object) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(clean, texts_in(what, values, MAX_TRIGGERS))))

    errors = texts_in("pitfalls", [own.error for own in procedure.pitfalls], MAX_TRIGGERS)
    fixes = texts_in("pitfalls", [own.fix for own in procedure.pitfalls], MAX_TRIGGERS)
    description = procedure.description and checks.text(
        "description", procedure.description, MAX_PHRASE
    )
    procedure = replace(
        procedure,
        name=clean(" ".join(checks.name("name", procedure.name).split())),
        description=clean(description or ""),
        steps=tuple(map(clean, steps_in(procedure.steps))),
        triggers=phrases("triggers", procedure.triggers),
        tools=phrases("tools", procedure.tools),
        parameters=phrases("parameters", procedure.parameters),
        symbols=phrases("symbols", procedure.symbols[:MAX_TRIGGERS]),
        pitfalls=tuple(
            Pitfall(error=clean(error), fix=clean(fix))
            for error, fix in zip(errors, fixes, strict=True)
        ),
    )
    checks.text("The skill", written_out(procedure))
    return procedure
