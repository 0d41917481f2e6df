"""The OpenAPI document, made from the table of operations."""

from __future__ import annotations

from typing import Any, get_type_hints

import msgspec

from engrain.base import checks
from engrain.base.version import VERSION
from engrain.interfaces.http.guard import HEALTH, OPEN, READINESS
from engrain.remote import wire
from engrain.service import receipts, served
from engrain.ties.relaying import Decision

_REFUSALS = {
    "400": "An argument is wrong, or over its limit",
    "401": "The token is missing, wrong or revoked",
    "403": "The token does not grant this",
    "409": "The idempotency key was used before",
    "413": "The body is too large",
    "421": "The Host is not allowed",
    "429": "The token is over its rate",
    "503": "The store is unavailable",
}
_KEY = {
    "name": wire.IDEMPOTENCY_KEY,
    "in": "header",
    "description": "Within a day, a repeat with the same key gets the first reply",
    "schema": {"type": "string", "minLength": 1, "maxLength": receipts.MAX_KEY},
}
_LIMITS = {
    "budget": {"minimum": 1, "maximum": served.MAX_BUDGET},
    "text": {"minLength": 1, "maxLength": checks.MAX_TEXT},
}
_ABOUT_ITSELF = {
    HEALTH: "Whether the process is alive",
    READINESS: "Whether it can reach the store",
    "/metrics": "Prometheus metrics",
    "/openapi.json": "This document",
}


def document() -> dict[str, Any]:
    kinds = list(served.SERVED.values())
    results = [get_type_hints(kind.run)["return"] for kind in kinds]
    types = [wire.Address, wire.Refusal, list[Decision], *kinds, *results]
    (address, refusal, ties, *rest), schemas = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    refusals = {status: _content(refusal, text) for status, text in _REFUSALS.items()}
    query = [_parameter(*own) for own in schemas.pop(_name_in(address))["properties"].items()]
    paths: dict[str, Any] = {}
    for kind, body, result in zip(kinds, rest, rest[len(kinds) :], strict=False):
        _fit(schemas[_name_in(body)], ties)
        post = {
            "operationId": kind.name.replace(" ", "_"),
            "tags": ["client" if kind.name.startswith("client ") else "memory"],
            "summary": kind.__doc__,
            "parameters": [*query, _KEY] if kind.writes else query,
            "requestBody": _content(body, "Its arguments"),
            "responses": {"200": _content(result, "Its result"), **refusals},
        }
        paths[wire.route_of(kind.name)] = {"post": post}
    for route, summary in _ABOUT_ITSELF.items():
        responses = {"200": {"description": "OK"}, **refusals}
        get: dict[str, Any] = {"tags": ["server"], "summary": summary, "responses": responses}
        paths[route] = {"get": get | {"security": []} if route in OPEN else get}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Engrain", "version": VERSION},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _fit(schema: dict[str, Any], ties: dict[str, Any]) -> None:
    """To what a server takes."""
    fields = schema["properties"]
    if "about" in fields:
        fields[served.TIES] = ties | {"description": "Anchors in code, as Engrain's client sends"}
    for name in list(fields):
        fields[name] |= _LIMITS.get(name, {})
        if name in served.NEED_CODE:
            del fields[name]


def _parameter(name: str, field: dict[str, Any]) -> dict[str, Any]:
    """It may be left out, and is never null."""
    own = field.get("anyOf", [field])[0]
    schema = {key: own[key] for key in ("type", "items") if key in own}
    schema |= {"minLength": 1} if own["type"] == "string" else {}
    return {"name": name, "in": "query", "description": field["description"], "schema": schema}


def _content(schema: object, description: str) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _name_in(reference: dict[str, Any]) -> str:
    return str(reference["$ref"]).rpartition("/")[2]
