"""The mapping between a skill and the text of its `SKILL.md`.

What a reader sees is the truth. Where Markdown cannot hold a value exactly, the metadata has a
copy, which counts only while it would still be shown as the file now shows it.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engrain.base.errors import EngrainError
from engrain.base.procedures import MAX_TRIGGERS, Procedure
from engrain.base.text import one_line
from engrain.transfer.skill_files import body, front_matter
from engrain.transfer.skill_files.names import is_slug_of

FILE_NAME = "SKILL.md"
MAX_BYTES, MAX_LINES = 2_000_000, 50_000
FORMAT = "1"

_OURS = "engrain-"
_LONGEST_DESCRIPTION = 1_024
_TOOL = re.compile(r"[^\s,(]+(?:\([^()]*\))?")
Value = TypeVar("Value")


class SkillFile(Struct, frozen=True, kw_only=True):
    procedure: Procedure
    about: tuple[str, ...] = ()
    """Symbols' ids."""
    source: str = ""
    """Such as `deploy/SKILL.md`. Never an absolute path."""
    notes: tuple[str, ...] = ()
    """What was not imported, each as a sentence."""
    digest: str = ""
    """If Engrain wrote the file, the `digest_of` what it then said."""


def digest_of(procedure: Procedure, about: Sequence[str]) -> str:
    said = [getattr(procedure, field) for field in (*body.FIELDS, "description", "signature")]
    return blake2b(_json([said, list(about)]).encode(), digest_size=8).hexdigest()


def written(
    slug: str, procedure: Procedure, about: Sequence[str], successes: int, failures: int
) -> str:
    text, description = body.rendered(procedure), _description(procedure)
    seen = replace(body.parsed(text), description=description)
    exact = {
        field: getattr(procedure, field)
        for field in (*body.FIELDS, "description")
        if getattr(procedure, field) != getattr(seen, field)
    }
    kept = {"about": list(about), "signature": procedure.signature, "exact": exact}
    metadata = {
        "format": FORMAT,
        "name": slug,
        "digest": digest_of(procedure, about),
        "successes": str(successes),
        "failures": str(failures),
        **{key: _json(value) for key, value in kept.items() if value},
    }
    ours = {_OURS + key: value for key, value in metadata.items()}
    return front_matter.joined(slug, description, ours, text)


def _json(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value))


def _description(procedure: Procedure) -> str:
    """The format needs one, and it is all that an agent sees until it chooses the skill."""
    text = body.flat(procedure.description)
    if not text:
        uses = f". Use it for: {'; '.join(procedure.triggers)}" if procedure.triggers else ""
        text = body.flat(f"{procedure.name.strip() or 'A skill'}{uses}")
    return text if len(text) <= _LONGEST_DESCRIPTION else f"{text[: _LONGEST_DESCRIPTION - 1]}…"


def read(text: str, file: str, folder: str) -> SkillFile:
    """`file` is for errors, and `folder` names a skill that does not name itself."""
    if text.count("\n") > MAX_LINES:
        raise EngrainError(f"{file} is over the limit of {MAX_LINES:,} lines. Split it.")
    front, rest = front_matter.split(text, file)
    name, description = (_text(front, key, file) for key in ("name", "description"))
    given = front.get("metadata")
    metadata = given if isinstance(given, dict) else {}
    used = {"name", "description", *["metadata"] * isinstance(given, dict)}
    if _OURS + "format" in metadata:
        skill = _exported(name or folder, description, metadata, rest, file)
    else:
        used.add("allowed-tools")
        steps, tools = body.free_steps(rest, name or folder), _tools(front.get("allowed-tools"))
        if not steps:
            raise EngrainError(f"{file} has no instructions. Write them below its front matter.")
        told = Procedure(name=name or folder, description=description, steps=steps, tools=tools)
        skill = SkillFile(procedure=told)
    for field in ("triggers", "tools", "parameters", "pitfalls"):
        if len(getattr(skill.procedure, field)) > MAX_TRIGGERS:
            raise EngrainError(f"{file} lists over {MAX_TRIGGERS} {field}. Remove some.")
    unused = [key for key in front if key not in used]
    unused += [f"metadata.{key}" for key in metadata if not key.startswith(_OURS)]
    notes = [f"Front matter that was not imported: {listed(unused)}."] * bool(unused)
    return replace(skill, notes=(*skill.notes, *notes))


def _exported(
    slug: str, description: str, metadata: Mapping[str, object], text: str, file: str
) -> SkillFile:
    if metadata[_OURS + "format"] != FORMAT:
        raise EngrainError(f"{file} has an {_OURS}format that is not {FORMAT}. Upgrade Engrain.")
    exact = _stored(metadata, "exact", Procedure, Procedure(), file)
    seen, as_shown = body.parsed(text), body.parsed(body.rendered(exact))
    unedited = [own for own in body.FIELDS if getattr(as_shown, own) == getattr(seen, own)]
    procedure = replace(seen, **{field: getattr(exact, field) for field in unedited})
    is_unedited = description == _description(replace(procedure, description=exact.description))
    procedure = replace(
        procedure,
        description=exact.description if is_unedited else description,
        signature=_stored(metadata, "signature", str, "", file),
    )
    about = _stored(metadata, "about", tuple[str, ...], (), file)
    digest, first_slug = (str(metadata.get(_OURS + key, "")) for key in ("digest", "name"))
    # The title is the name, unless it was deleted, or only the front matter's name was edited.
    is_same_title = is_slug_of(first_slug, procedure.name)
    if (slug != first_slug) if is_same_title else not procedure.name:
        procedure = replace(procedure, name=slug)
    has_record = any(metadata.get(_OURS + key, "0") != "0" for key in ("successes", "failures"))
    notes = ("Its counts of successes and failures were not imported.",) * has_record
    return SkillFile(procedure=procedure, about=about, notes=notes, digest=digest)


def _stored(
    metadata: Mapping[str, object], key: str, kind: type[Value], default: Value, file: str
) -> Value:
    if _OURS + key not in metadata:
        return default
    try:
        return msgspec.convert(json.loads(str(metadata[_OURS + key])), kind)
    except (ValueError, RecursionError) as error:
        raise EngrainError(
            f"{file} has a damaged metadata.{_OURS}{key} ({one_line(str(error))}). "
            "Delete that line, or export the skill again."
        ) from None


def _text(front: Mapping[str, object], key: str, file: str) -> str:
    if not isinstance(value := front.get(key, ""), str):
        raise EngrainError(f"{file} has a {key} that is a list or a mapping. Put it in quotes.")
    return value.strip()


def _tools(given: object) -> tuple[str, ...]:
    names = (
        given if isinstance(given, list) else _TOOL.findall(given if isinstance(given, str) else "")
    )
    return tuple(dict.fromkeys(name for name in names if name and isinstance(name, str)))


def listed(names: Sequence[str], most: int = 10) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(one_line(name[:100]) for name in names[:most]) + more
