"""Reading a request's query."""

from __future__ import annotations

from typing import Any
from urllib.parse import parse_qs

from starlette.requests import Request

from engrain.base.errors import EngrainError
from engrain.remote.wire import Address

_REPEATED = ("include", "role")


def address_of(request: Request) -> Address:
    """A misspelt or doubled `namespace` must not lead to another."""
    try:
        given = parse_qs(request.scope["query_string"].decode(), True, errors="strict")
    except ValueError:
        raise EngrainError("The query is not in UTF-8. Encode it so.") from None
    values: dict[str, Any] = {}
    for name, each in given.items():
        if name not in Address.__struct_fields__:
            known = ", ".join(Address.__struct_fields__)
            raise EngrainError(f"The query may have {known}, but not {name[:50]!r}. Remove it.")
        if name not in _REPEATED and len(each) > 1:
            raise EngrainError(f"The query has {name} twice. Keep one.")
        values[name] = tuple(each) if name in _REPEATED else each[0]
    return Address(**values)
