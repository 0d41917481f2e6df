"""Changing Engrain's table in Codex's config.toml, and no comment or other line."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from engrain.interfaces.hosts.entries import NAME
from engrain.interfaces.hosts.files import ContentError

SERVERS = "mcp_servers"
# Our table or one within it, from the blank line before it to its last value.
_TABLE = re.compile(
    rf"""(?:^\r?\n)?^[ \t]*\[ *{SERVERS} *\. *["']?{NAME}["']? *(?:\.[^\]\n]*)?\].*\n?"""
    r"(?:(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]*[^\s\[#].*\n?)*",
    re.MULTILINE,
)


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=lambda spelling: (spelling,))  # nan equals no nan
    except ValueError as error:
        raise ContentError(f"is not valid TOML: {error}. Mend it") from None


def rewritten(text: str, settings: dict[str, Any]) -> str:
    """TOML has many ways to write a table, so a result counts only if it reads back right."""
    with suppress(TOMLKitError):
        for attempt in _attempts(text, settings.get(SERVERS, {}).get(NAME)):
            with suppress(ContentError):
                if {SERVERS: {}, **parse(attempt)} == {SERVERS: {}, **settings}:
                    return attempt
    raise ContentError(
        f"has {SERVERS} in a form that cannot be edited safely. "
        f"Give each server a table of its own, like [{SERVERS}.{NAME}]"
    )


def _attempts(text: str, entry: dict[str, Any] | None) -> Iterator[str]:
    # To tomlkit a comment belongs to the table above it, though people mean the one below. It
    # would drop that comment with our table, or put our table after it. So the text is tried first.
    known = NAME in parse(text).get(SERVERS, {})
    if entry is None:
        yield _TABLE.sub("", text)
    elif not known:
        above = text.removesuffix("\n") + "\n\n" if text else ""
        yield above + tomlkit.dumps({SERVERS: {NAME: entry}})
    document = tomlkit.parse(text)
    servers: Any = document[SERVERS]
    if entry is None:
        del servers[NAME]
        if not servers:
            del document[SERVERS]
    elif known:
        for key in ("command", "args"):
            if servers[NAME].get(key) != entry[key]:
                servers[NAME][key] = entry[key]
    elif isinstance(servers, InlineTable):
        servers[NAME] = tomlkit.inline_table()
        servers[NAME].update(entry)
    yield tomlkit.dumps(document)
