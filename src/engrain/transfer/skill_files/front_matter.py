"""The YAML at the top of a `SKILL.md`, read as plain strings and within bounds."""

from __future__ import annotations

import re
import sys

import yaml

from engrain.base.errors import EngrainError
from engrain.base.text import one_line

MAX_DEPTH, MAX_VALUES = 20, 5_000

_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
# It builds only strings, lists and mappings, so a name such as `no` or `1.10` stays as written.
_LOADER = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader


def split(text: str, file: str) -> tuple[dict[str, object], str]:
    """The front matter, which is empty if there is none, and the body."""
    if not (opening := _OPENING.match(text)):
        return {}, text
    if not (closing := _CLOSING.search(text, opening.end())):
        raise EngrainError(f"{file} never closes its front matter. Add a line of --- after it.")
    # With the lines above it, so that YAML's line numbers are the file's.
    source = "\n" * opening[0].count("\n") + text[opening.end() : closing.start()]
    try:
        _check_bounds(source, file)
        found = yaml.load(source, _LOADER)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise EngrainError(
            f"{file}{f', line {mark.line + 1},' if mark else ''} is not valid YAML: "
            f"{one_line(problem)}. Put the value in quotes, and indent with spaces."
        ) from None
    if found and not isinstance(found, dict):
        raise EngrainError(
            f"{file} has no keys in its front matter. Write lines such as `name: my-skill` there."
        )
    return found or {}, text[closing.end() :]


def _check_bounds(source: str, file: str) -> None:
    depth = 0
    for count, event in enumerate(yaml.parse(source, _LOADER)):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            raise EngrainError(
                f"{file} has a YAML alias (*) in its front matter, which could expand without "
                "limit. Write the value out, in quotes if it starts with *."
            )
        if depth > MAX_DEPTH or count > MAX_VALUES:
            raise EngrainError(
                f"{file} has front matter of over {MAX_VALUES:,} values or {MAX_DEPTH} levels. "
                "Move the detail into the body."
            )


def joined(name: str, description: str, metadata: dict[str, str], body: str) -> str:
    lines = ["---", f"name: {_quoted(name)}", f"description: {_quoted(description)}", "metadata:"]
    lines += [f"  {key}: {_quoted(value)}" for key, value in metadata.items()]
    return "\n".join([*lines, "---", "", body])


def _quoted(value: str) -> str:
    scalar = yaml.safe_dump(value, default_style='"', allow_unicode=True, width=sys.maxsize)
    # The reference parser ends the front matter at the first ---, even within a line.
    return scalar.rstrip("\n").replace("---", r"--\x2d")
