"""Bearer tokens: what each grants, and how a store keeps them."""

from __future__ import annotations

import hmac
import re
import secrets
from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engrain.base import checks, moments
from engrain.base.errors import EngrainError, ForbiddenError
from engrain.base.text import one_line
from engrain.memory.access import Access
from engrain.memory.events import AUTHORITIES, authority_level
from engrain.store.log import Log

ALL_ROLES = "*"

_NOTE = "token "
_ID = r"[0-9a-f]{12}"
_TOKEN = re.compile(rf"engrain_({_ID})_[0-9a-f]{{64}}")


class Grant(Struct, frozen=True, kw_only=True):
    """A stored format: only add to it."""

    id: str
    label: str
    namespaces: tuple[str, ...]
    prefixes: tuple[str, ...]
    roles: tuple[str, ...]
    authority: int
    writes: bool
    created: datetime
    revoked: bool = False

    @property
    def access(self) -> Access:
        usual = min(self.authority, AUTHORITIES["user"])
        has_all = ALL_ROLES in self.roles
        return Access(
            self.authority, () if has_all else self.roles, not self.writes, usual, has_all
        )

    @property
    def usual_namespace(self) -> str:
        return self.namespaces[0] if len(self.namespaces) == 1 else "default"

    def require(self, namespace: str) -> None:
        if namespace not in self.namespaces and not namespace.startswith(self.prefixes):
            raise ForbiddenError(
                f"This token is not for {namespace[:100]!r}. Name one of: {self.reach}."
            )

    @property
    def reach(self) -> str:
        return one_line(", ".join([*self.namespaces, *(f"{own}*" for own in self.prefixes)]))


class _Kept(Struct, frozen=True):
    hash: str
    """A token is 256 random bits, so a slow hash would add nothing."""
    grant: Grant


def create(
    log: Log,
    label: str,
    patterns: Iterable[str],
    roles: Iterable[str],
    authority: int | str,
    *,
    writes: bool,
) -> tuple[str, Grant]:
    """A pattern that ends in `*` is a prefix."""
    patterns = checks.names("namespaces", patterns)
    grant = Grant(
        id=secrets.token_hex(6),
        label=label and checks.name("label", label),
        namespaces=tuple(own for own in patterns if not own.endswith("*")),
        prefixes=tuple(own[:-1] for own in patterns if own.endswith("*")),
        roles=checks.names("roles", roles),
        authority=authority_level(authority),
        writes=writes,
        created=moments.as_datetime(moments.clock()),
    )
    token = f"engrain_{grant.id}_{secrets.token_hex(32)}"
    _keep(log, _Kept(_hash(token), grant))
    return token, grant


def grant_of(log: Log, token: str) -> Grant | None:
    """It is read each time, so that a revocation holds at once on every server."""
    if spelled := _TOKEN.fullmatch(token):
        for kept in _kept(log, spelled[1]):
            if hmac.compare_digest(kept.hash, _hash(token)) and not kept.grant.revoked:
                return kept.grant
    return None


def grants(log: Log) -> list[Grant]:
    return sorted((own.grant for own in _kept(log, "")), key=lambda own: own.created)


def revoke(log: Log, id_or_token: str) -> Grant:
    name = spelled[1] if (spelled := _TOKEN.fullmatch(id_or_token)) else id_or_token
    for kept in _kept(log, name) if re.fullmatch(_ID, name) else ():
        _keep(log, revoked := replace(kept, grant=replace(kept.grant, revoked=True)))
        return revoked.grant
    raise EngrainError("This store has no such token. `engrain tokens list` shows their ids.")


def _kept(log: Log, start: str) -> list[_Kept]:
    return [msgspec.json.decode(own, type=_Kept) for own in log.notes(_NOTE + start).values()]


def _keep(log: Log, kept: _Kept) -> None:
    log.keep_note(_NOTE + kept.grant.id, msgspec.json.encode(kept).decode())


def _hash(token: str) -> str:
    return sha256(token.encode()).hexdigest()
