"""An item's two forms: an exact one for LangGraph, and a text to search and to show."""

from __future__ import annotations

import json
import zlib
from base64 import b32decode, b32encode
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, Literal

from langgraph.store.base import Item, get_text_at_path

from engrain.base.errors import EngrainError
from engrain.interfaces.langgraph.naming import Labels

Index = Literal[False] | list[str] | None

SEARCHED_CHARACTERS = 100_000


def as_json(value: object) -> dict[str, Any]:
    """A copy of the value, as it will come back."""
    if not isinstance(value, Mapping):
        raise EngrainError(f"A value must be a dict, not {type(value).__name__}. Put it in one.")
    try:
        copy: dict[str, Any] = json.loads(json.dumps(value, ensure_ascii=False, default=_as_dict))
    except (TypeError, ValueError, RecursionError) as error:
        raise EngrainError(
            f"The value is not JSON: {error}. Use only dicts, lists, strings, numbers and None."
        ) from None
    return copy


def pack(labels: Labels, key: str, value: dict[str, Any], created: datetime | None) -> str:
    """In base 32, where redaction finds nothing to change."""
    fields = labels, key, value, created and created.isoformat()
    data = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    return b32encode(zlib.compress(data.encode(errors="surrogatepass"))).decode()


def unpack(packed: str, written: datetime) -> Item:
    data = zlib.decompress(b32decode(packed)).decode(errors="surrogatepass")
    labels, key, value, created = json.loads(data)
    created = datetime.fromisoformat(created) if created else written
    return Item(namespace=labels, key=key, value=value, created_at=created, updated_at=written)


def searched_text(value: dict[str, Any], index: Index) -> str:
    """The indexed fields, one a line. It is empty if there are none."""
    if index is False:
        return ""
    if index is None or "$" in index:
        lines = list(_lines("", value))
    else:
        lines = [text for path in index for text in get_text_at_path(value, path)]
    return "\n".join(lines)[:SEARCHED_CHARACTERS].encode(errors="replace").decode().strip()


def _lines(path: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _lines(f"{path}.{name}" if path else name, inner)
    elif isinstance(value, list) and any(isinstance(inner, dict | list) for inner in value):
        for number, inner in enumerate(value):
            yield from _lines(f"{path}[{number}]", inner)
    elif words := ", ".join(map(_spelled, value if isinstance(value, list) else [value])):
        yield f"{path}: {words}"


def _spelled(scalar: object) -> str:
    return scalar if isinstance(scalar, str) else json.dumps(scalar)


def _as_dict(value: object) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"it holds a {type(value).__name__}")
    return dict(value)
