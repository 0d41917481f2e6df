"""What a skill says. A stored format: only add to it."""

from __future__ import annotations

from msgspec import Struct

MAX_STEPS = 200
MAX_TRIGGERS = 200
"""Also the most tools, parameters, pitfalls and names in code."""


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
    continues: bool = False
    """Whether it only rewords or adds to the skill that it replaces, and so shares its record."""
