"""The kinds of edge, and how much activation each carries."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple


class Relation(IntEnum):
    CONTAINS = 0
    CALLS = 1
    IMPORTS = 2
    INHERITS = 3
    SUPERSEDES = 4
    DEPENDS_ON = 5
    RELATED_TO = 6
    TEMPORAL_NEXT = 7
    IMPLEMENTS = 8
    OVERRIDES = 9
    REFERENCES = 10
    TRIGGERS = 11


class Confidence(IntEnum):
    EXTRACTED = 0  # follows from scopes, imports or declared types
    INFERRED = 1  # strong evidence, such as the latest of several assignments
    AMBIGUOUS = 2  # one of several candidates


class Step(NamedTuple):
    """Crossing an edge in one direction."""

    weight: float
    """The share of activation that gets across: reach, traded against drift from the question."""
    phrase: str
    """How the node that was reached stands to the one that reached it."""
    adds: bool = True
    """Whether it is evidence beside a node's own match. Likeness is not: like nodes match alike."""


# Each relation has two steps: along the edge, then against it.
_STEPS = {
    Relation.CONTAINS: (Step(0.3, "part of"), Step(0.1, "contains")),
    Relation.CALLS: (Step(0.3, "called by"), Step(0.3, "calls")),
    Relation.IMPORTS: (Step(0.1, "imported by"), Step(0.05, "imports")),
    Relation.INHERITS: (Step(0.25, "base of"), Step(0.2, "inherits from")),
    Relation.IMPLEMENTS: (Step(0.25, "implemented by"), Step(0.2, "implements")),
    Relation.OVERRIDES: (Step(0.2, "overridden by"), Step(0.2, "overrides")),
    Relation.REFERENCES: (Step(0.1, "used by"), Step(0.1, "uses")),
    Relation.SUPERSEDES: (Step(0.0, "replaced by"), Step(0.9, "replaces")),
    Relation.DEPENDS_ON: (Step(0.5, "premise of"), Step(0.4, "depends on")),
    Relation.RELATED_TO: (Step(0.5, "related to", adds=False),) * 2,
    Relation.TEMPORAL_NEXT: (Step(0.7, "follows"), Step(0.45, "precedes")),
    Relation.TRIGGERS: (Step(0.6, "triggered by"), Step(0.0, "triggers")),
}
STEPS = tuple(step for relation in Relation for step in _STEPS[relation])


def along(relation: Relation) -> int:
    return 2 * relation


def against(relation: Relation) -> int:
    return 2 * relation + 1
