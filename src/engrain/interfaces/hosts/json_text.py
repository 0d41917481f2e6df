"""Changing JSON in its text, so that what did not change keeps its spelling and its layout."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from engrain.interfaces.hosts.files import ContentError

_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r"\n([ \t]+)\S")
_decoder = json.JSONDecoder()


class _Member(NamedTuple):
    gap: str  # since the bracket or the member before
    label: str  # the key and its colon, as written
    key: str | None
    value: Any
    source: str


def parse(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text, object_pairs_hook=_distinct) if text.strip() else {}
    except json.JSONDecodeError as error:
        if text.startswith(("//", "/*", "#"), error.pos):
            raise ContentError(
                f"has a comment on line {error.lineno}, which JSON does not allow. Take it out"
            ) from None
        place = f"line {error.lineno}, column {error.colno}"
        raise ContentError(
            f"is not valid JSON ({error.msg.removesuffix(' at')} at {place}). Mend it"
        ) from None
    except ValueError:
        raise ContentError("has a number that is too long. Mend it") from None
    if not isinstance(value, dict):
        raise ContentError("has the wrong shape: it must hold one object. Mend it")
    return value


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for key, value in pairs:
        if key in found:
            raise ContentError(f"has the key {key!r} twice in one object. Merge the two")
        found[key] = value
    return found


def rewritten(text: str, settings: dict[str, Any]) -> str:
    text = text if text.strip() else "{}\n"
    source, indent = text.strip(), _INDENT.search(text)
    new = _patched(source, parse(text), settings, indent[1] if indent else "  ", "\n")
    return text.replace(source, new, 1)


def _patched(source: str, old: Any, new: Any, unit: str, margin: str) -> str:
    """`margin` starts a line at this depth. It is empty in a container that is on one line."""
    if old == new:
        return source
    if not (old and new and type(old) is type(new) and isinstance(old, dict | list)):
        return _fresh(new, unit, margin)
    members, closing = _members(source)
    opening = members[0].gap
    between = members[-1].gap if len(members) > 1 else f",{opening or ' '}"
    _, broken, indent = between.rpartition("\n")
    inner = broken and f"\n{indent.replace(',', ' ')}"
    parts: list[str] = []
    for key, value, member in _paired(members, new):
        gap = member.gap if member and member is not members[0] else between
        if member:
            body = member.label + _patched(member.source, member.value, value, unit, inner)
        else:
            body = ("" if key is None else f"{json.dumps(key)}: ") + _fresh(value, unit, inner)
        parts.append((gap if parts else opening) + body)
    return source[0] + "".join(parts) + closing


def _fresh(value: Any, unit: str, margin: str) -> str:
    text = json.dumps(value, indent=unit if margin else None, ensure_ascii=False)
    return text.replace("\n", margin)


def _members(source: str) -> tuple[list[_Member], str]:
    """Of a valid object or list, and what follows the last."""
    members, end = [], 1
    while (start := _past_gap(source, end)) < len(source) - 1:
        gap, key, at = source[end:start], None, start
        if source[0] == "{":
            key, at = _decoder.raw_decode(source, start)
            at = _past_gap(source, at)
        value, end = _decoder.raw_decode(source, at)
        members.append(_Member(gap, source[start:at], key, value, source[at:end]))
    return members, source[end:]


def _paired(members: list[_Member], new: Any) -> list[tuple[str | None, Any, _Member | None]]:
    """Each new key and value, with the member that it was before."""
    if isinstance(new, dict):
        by_key = {member.key: member for member in members}
        return [(key, value, by_key.get(key)) for key, value in new.items()]
    unused, paired = list(members), []
    for value in new:
        same = (member for member in unused if member.value == value)
        changed = (member for member in unused if member.value not in new)
        if member := next(same, None) or next(changed, None):
            unused.remove(member)
        paired.append((value, member))
    return [(None, value, member) for value, member in paired]


def _past_gap(source: str, index: int) -> int:
    found = _GAP.match(source, index)
    return found.end() if found else index
