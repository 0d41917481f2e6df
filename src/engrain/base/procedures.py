"""What a skill says. A stored format: only add to it."""

from __future__ import annotations

from msgspec import Struct

MAX_STEPS = 200
MAX_TRIGGERS = 200
"""Also the most tools, parameters, pitfalls and names in code."""

_GIST_CHARACTERS = 2_000


class Pitfall(Struct, frozen=True, kw_only=True):
    error: str
    fix: str


class Procedure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str = ""
    description: str = ""
    """What it does, and when to use it."""
    steps: tuple[str, ...] = ()
    """Markdown, without numbers. A step may have several lines, and fenced code."""
    triggers: tuple[str, ...] = ()
    """Phrases that should bring it to mind."""
    tools: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()
    pitfalls: tuple[Pitfall, ...] = ()
    symbols: tuple[str, ...] = ()
    """The names that its code defines and calls."""
    essence: str = ""
    """If it holds code, a hash of its steps that ignores layout, comments and local names."""
    signature: str = ""
    """If it was distilled, what its runs have in common, so that later ones join it."""


def gist_of(procedure: Procedure) -> str:
    """What it is for. This is what is embedded, as a task is seldom worded like its steps."""
    told = [procedure.name, procedure.description, *procedure.triggers, *procedure.steps]
    return "\n".join(filter(None, told))[:_GIST_CHARACTERS]


def heading_of(procedure: Procedure) -> str:
    name, description = procedure.name, procedure.description
    return (
        description if description.startswith(name) else f"{name}: {description}".removesuffix(": ")
    )


def written_out(procedure: Procedure) -> str:
    """A step's own lines are not indented, so that code in it stays as it was given."""
    is_list = len(procedure.steps) > 1
    lines = [heading_of(procedure)]
    for number, step in enumerate(procedure.steps, 1):
        gap = "\n" if step.lstrip().startswith(("```", "~~~")) else " "
        lines.append(f"{number}.{gap}{step}" if is_list else step)
    lines += [f"Pitfall: {own.error.rstrip('.')}. Fix: {own.fix}" for own in procedure.pitfalls]
    return "\n".join(lines)
