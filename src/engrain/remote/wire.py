"""What a server and its clients agree on, beyond the operations' own arguments and results."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta, Struct

from engrain.base.anchors import About
from engrain.ties.relaying import Question

MAX_BODY_BYTES = 16_000_000
TOO_LARGE = f"The request is over the limit of {MAX_BODY_BYTES:,} bytes. Split it."

AnchorsById = dict[str, About]

IDEMPOTENCY_KEY, WARNINGS = "Idempotency-Key", "Engrain-Warnings"


class Address(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Where a request is to act, and as whom. It is given in the query."""

    namespace: Annotated[
        str | None, Meta(description='By default the token\'s only one, or else "default"')
    ] = None
    include: Annotated[tuple[str, ...], Meta(description="Namespaces to read as well")] = ()
    at: Annotated[str | None, Meta(description="Read the past, at this frontier or time")] = None
    authority: Annotated[str | None, Meta(description="Act with no more than this")] = None
    role: Annotated[
        tuple[str, ...] | None, Meta(description="Hold only these roles; an empty one for none")
    ] = None


class Refusal(Struct, frozen=True, omit_defaults=True):
    """What was wrong, and what to do."""

    error: str
    question: Question | None = None


class Frontier(Struct, frozen=True):
    frontier: int
    moment: str | None
    """The time of a past view."""


def route_of(name: str) -> str:
    return f"/v1/{name.replace(' ', '/')}"
