"""Operations on a store's tokens, which only its owner's command line offers."""

from __future__ import annotations

from contextlib import closing
from typing import Annotated

from msgspec import Struct

from engrain.base.text import one_line
from engrain.memory.events import AUTHORITIES
from engrain.service import tokens
from engrain.service.operation import Operation, Workplace, about, as_lines
from engrain.service.tokens import Grant


class Created(Struct, frozen=True):
    token: str
    grant: Grant


class CreateToken(Operation[Created], frozen=True, kw_only=True):
    """Make a token for `engrain serve`. It is printed once, and stored only as a hash."""

    name = "tokens create"
    positional = ("namespaces",)
    is_local = True

    namespaces: Annotated[
        tuple[str, ...], about("names, or prefixes such as 'user-*' (default: --namespace)")
    ] = ()
    label: Annotated[str, about("whom it is for", "TEXT")] = ""
    roles: Annotated[tuple[str, ...], about("a role that it holds, or '*' for all", "ROLE")] = ()
    authority: Annotated[str, about("the highest that it may use", "WHO")] = "user"
    read_only: Annotated[bool, about("it may not write")] = False

    def run(self, place: Workplace) -> Created:
        names, writes = self.namespaces or (place.namespace,), not self.read_only
        with closing(place.log()) as log:
            made = tokens.create(log, self.label, names, self.roles, self.authority, writes=writes)
        return Created(*made)

    def show(self, result: Created) -> str:
        return f"{result.token}\n"

    def remark(self, result: Created) -> str:
        return f"{_described(result.grant)}. Keep the token: it cannot be shown again."


class ListTokens(Operation[list[Grant]], frozen=True, kw_only=True):
    """List what each token grants."""

    name = "tokens list"
    is_local = True

    def run(self, place: Workplace) -> list[Grant]:
        with closing(place.log()) as log:
            return tokens.grants(log)

    def show(self, result: list[Grant]) -> str:
        return as_lines(list(map(_described, result)))

    def remark(self, result: list[Grant]) -> str:
        return "" if result else "There are no tokens yet. Use `engrain tokens create`."


class RevokeToken(Operation[Grant], frozen=True, kw_only=True):
    """End a token, at once and on every server."""

    name = "tokens revoke"
    positional = ("id",)
    is_local = True

    id: Annotated[str, about("its id, or the token itself")]

    def run(self, place: Workplace) -> Grant:
        with closing(place.log()) as log:
            return tokens.revoke(log, self.id)

    def show(self, result: Grant) -> str:
        return f"Revoked {result.id}.\n"


def _described(grant: Grant) -> str:
    names = {level: name for name, level in AUTHORITIES.items()}
    notes = [
        f"{'reads and writes' if grant.writes else 'reads'} {grant.reach}",
        f"authority {names.get(grant.authority, grant.authority)}",
        grant.roles and f"roles {', '.join(grant.roles)}",
        f"made {grant.created.date()}",
        grant.revoked and "revoked",
    ]
    said = "; ".join(note for note in notes if isinstance(note, str))
    return one_line(" ".join(filter(None, [grant.id, grant.label, f"({said})"])))
