"""The operations that a server offers, and running one for the holder of a token."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import msgspec

from engrain.base import checks
from engrain.base.errors import EngrainError, ForbiddenError
from engrain.memory.access import Access
from engrain.remote.wire import Address
from engrain.service import client_operations as client
from engrain.service.operation import Operation, Workplace
from engrain.service.receipts import once
from engrain.service.table import OPERATIONS
from engrain.service.tenants import Tenants
from engrain.service.tokens import Grant
from engrain.ties.relaying import Decision

MAX_BUDGET, MAX_INCLUDED, MAX_LIST = 200_000, 10, 10_000

_OF_MEMORY = (
    *("context", "remember", "turn", "recall", "get", "history", "memories"),
    *("retract", "confirm", "forget", "compact", "flush", "status"),
    *("skills add", "skills find", "skills list", "skills report"),
)
_FOR_THE_CLIENT: tuple[type[Operation[Any]], ...] = (
    client.Offers,
    client.Reminders,
    client.TiedFacts,
    client.Anchors,
    client.ShowFrontier,
    client.ImportContent,
    client.Learn,
)
SERVED = {name: OPERATIONS[name] for name in _OF_MEMORY} | {o.name: o for o in _FOR_THE_CLIENT}
"""None of them takes a path or a URL."""

NEED_CODE = frozenset({"about", "focus", "path", "content_root", "stale"})
TIES = "ties"
"""What the client sends in place of `about`."""


def operation_of(name: str, values: dict[str, Any]) -> tuple[Operation[Any], list[Decision] | None]:
    values, kind = dict(values), SERVED[name]
    ties = values.pop(TIES, None) if "about" in kind.__struct_fields__ else None
    if type(values.get("authority")) is int:
        values["authority"] = str(values["authority"])
    try:
        return msgspec.convert(values, kind), msgspec.convert(ties, list[Decision] | None)
    except msgspec.ValidationError as error:
        said, _, place = str(error).partition(" - at `$")
        where = re.sub(r"^\.|`$", "", place)[:100] or name
        raise EngrainError(f"{where}: {said[:200]}. /openapi.json has the arguments.") from None


def check(operation: Operation[Any], grant: Grant, address: Address) -> None:
    """All that can be refused before a namespace is loaded."""
    if operation.writes and not grant.writes:
        raise ForbiddenError("This token is read-only. Use one that may write.")
    if operation.writes and address.at is not None:
        raise ForbiddenError("A past view is read-only. Write to the present.")
    for name, value in msgspec.structs.asdict(operation).items():
        if name in NEED_CODE and value:
            raise EngrainError(
                f"{name} needs code, which a server does not have. Leave it out, or use "
                "Engrain in the checkout with this server as its store."
            )
        if name == "budget":
            checks.number(name, value, 1, MAX_BUDGET)
        elif isinstance(value, tuple):
            checks.number(f"The length of {name}", len(value), 0, MAX_LIST)


def access_for(grant: Grant, address: Address) -> tuple[str, tuple[str, ...], Access]:
    """The namespace, those included, and the access. The address can only narrow the grant."""
    given = grant.usual_namespace if address.namespace is None else address.namespace
    namespace, include = checks.name("namespace", given), checks.names("include", address.include)
    checks.number("The number of included namespaces", len(include), 0, MAX_INCLUDED)
    for name in (namespace, *include):
        grant.require(name)
    whole = grant.access
    roles = whole.roles if address.role is None else tuple(filter(None, address.role))
    if address.authority is None and address.role is None:
        return namespace, include, whole
    if address.authority is not None:
        return namespace, include, whole.narrowed(address.authority, roles)
    return namespace, include, replace(whole.narrowed(grant.authority, roles), usual=whole.usual)


@contextmanager
def place_for(
    tenants: Tenants, grant: Grant, address: Address, ties: Sequence[Decision] | None = None
) -> Iterator[Workplace]:
    namespace, include, access = access_for(grant, address)
    with tenants.engine(namespace, include) as engine:
        host = partial(engine.for_caller, access, ties)
        yield Workplace(namespace=namespace, include=include, at=address.at, host=host)


def answer(
    tenants: Tenants,
    grant: Grant,
    address: Address,
    name: str,
    values: dict[str, Any],
    key: str | None,
) -> bytes:
    """The result as JSON. A `key` makes a write idempotent."""
    operation, ties = operation_of(name, values)
    check(operation, grant, address)
    with place_for(tenants, grant, address, ties) as place:

        def run() -> bytes:
            return msgspec.json.encode(operation.run(place))

        if key is None or not operation.writes or name == "flush":  # which is safe to repeat
            return run()
        request = msgspec.json.encode([name, address, operation, ties])
        return once(place.memory(), grant.id, key, request, run)
