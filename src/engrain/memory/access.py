"""Who may see and change what. Every path in or out asks here."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from engrain.base import checks
from engrain.base.errors import EngrainError, ForbiddenError
from engrain.memory import events
from engrain.memory.events import AUTHORITIES, GLOBAL, Entry, authority_level, memory_id
from engrain.memory.state import State


class Reader(NamedTuple):
    """The scopes and roles of one question."""

    scopes: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()

    def sees(self, scope: str, audience: tuple[str, ...]) -> bool:
        return (scope == GLOBAL or scope in self.scopes) and _admits(audience, self.roles)


@dataclass(frozen=True)
class Access:
    """What an engine's holder may do. With no ceiling, the holder is the store's owner."""

    ceiling: int | None = None
    roles: tuple[str, ...] = ()
    read_only: bool = False
    usual: int = AUTHORITIES["user"]
    """The authority of a write that names none."""
    has_all_roles: bool = False
    """Whether it sees all that the owner does. Like the owner, it names roles for a search."""

    @property
    def is_owner(self) -> bool:
        return self.ceiling is None

    @property
    def sees_all(self) -> bool:
        return self.is_owner or self.has_all_roles

    def narrowed(self, authority: int | str, roles: Iterable[str]) -> Access:
        level = self.level(authority)
        return replace(
            self, ceiling=level, usual=level, roles=self._held(roles), has_all_roles=False
        )

    def reader(self, scopes: Iterable[str], roles: Iterable[str]) -> Reader:
        return Reader(checks.names("scopes", scopes), self._held(roles) or self.roles)

    def level(self, authority: int | str | None) -> int:
        """The authority of a write: the one asked for, or else the holder's own."""
        if authority is None:
            return self.usual
        level = authority_level(authority)
        if self.ceiling is not None and level > self.ceiling:
            raise ForbiddenError(
                f"This engine acts with authority {self.ceiling} and cannot use {level}. "
                "Leave authority out."
            )
        return level

    def admits(self, audience: tuple[str, ...]) -> bool:
        return self.sees_all or _admits(audience, self.roles)

    def knows(self, entry: Entry | None) -> bool:
        """Whether the memory exists for the holder, who can name any scope."""
        if entry is None:
            return False
        return self.sees_all or (bool(entry.text) and self.admits(entry.audience))

    def lists(self, entry: Entry | None, scopes: tuple[str, ...]) -> bool:
        """Whether a listing or a count takes it in. The owner's take in every scope."""
        if entry is None or not self.knows(entry):
            return False
        return self.sees_all or entry.scope == GLOBAL or entry.scope in scopes

    def find(self, state: State, identifier: str) -> int | None:
        position = events.position_in(identifier)
        known = position and position <= state.frontier and self.knows(state.entries[position])
        return position if known else None

    def position(self, state: State, identifier: str) -> int:
        """A hidden memory gets the very error that a missing one does."""
        if position := self.find(state, checks.name("id", identifier)):
            return position
        raise EngrainError(
            f"There is no memory with the id {reprlib.repr(identifier)} in this namespace. "
            "Ids look like m12; writes and recall return them."
        )

    def told(self, failure: str | None, model: str) -> str | None:
        """A model's own words may quote a memory."""
        return failure if self.is_owner or not failure else f"{model} failed"

    def require_writable(self) -> None:
        if self.read_only:
            raise ForbiddenError("A past view is read-only. Write to the engine that it came from.")

    def require_owner(self, action: str) -> None:
        if not self.is_owner:
            raise ForbiddenError(f"Only the store's owner can {action}. Use a plain engine.")

    def require_authority_over(self, state: State, position: int, action: str) -> None:
        if self.ceiling is not None and state.entry(position).authority > self.ceiling:
            raise ForbiddenError(
                f"{memory_id(position)} has authority {state.entry(position).authority}, so an "
                f"engine acting with {self.ceiling} cannot {action} it. Ask whoever has that."
            )

    def _held(self, roles: Iterable[str]) -> tuple[str, ...]:
        asked = checks.names("roles", roles)
        if not self.sees_all and (lacking := [role for role in asked if role not in self.roles]):
            raise ForbiddenError(
                f"This engine does not hold the role {lacking[0]!r}. Leave it out."
            )
        return asked


def _admits(audience: tuple[str, ...], roles: tuple[str, ...]) -> bool:
    return not audience or any(role in roles for role in audience)
