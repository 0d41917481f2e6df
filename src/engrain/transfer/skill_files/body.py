"""The Markdown below the front matter: as Engrain lays it out, or as anyone wrote it."""

from __future__ import annotations

import re

from engrain.base.procedures import MAX_STEPS, Pitfall, Procedure
from engrain.base.text import escaped
from engrain.transfer.skill_files.blocks import Block, as_item, blocks_of, trimmed

_HEADINGS = {
    "triggers": "When to use",
    "tools": "Tools",
    "parameters": "Parameters",
    "steps": "Steps",
    "pitfalls": "Pitfalls",
}
FIELDS = ("name", *_HEADINGS)
"""Those of a procedure that the body shows."""

_BY_HEADING = {heading.casefold(): field for field, heading in _HEADINGS.items()}
_OVER_STEPS = ("steps", "instructions", "procedure", "workflow")
_FIX = "Fix:"


def rendered(procedure: Procedure) -> str:
    """Each entry is indented under its mark, so that none can open a section or another entry."""
    sections = [f"# {flat(procedure.name)}".rstrip()]
    for field, heading in _HEADINGS.items():
        entries = [
            _shown(f"{own.error}\n\n{_FIX} {own.fix}" if isinstance(own, Pitfall) else own)
            for own in getattr(procedure, field)
        ]
        items = [
            as_item(f"{number}." if field == "steps" else "-", entry)
            for number, entry in enumerate(entries, 1)
        ]
        gap = "\n\n" if any("\n" in item for item in items) else "\n"
        sections += [f"## {heading}", gap.join(items)] if items else []
    return "\n\n".join(sections) + "\n"


def flat(text: str) -> str:
    return escaped(" ".join(text.split()))


def _shown(text: str) -> str:
    return escaped(text.replace("\r\n", "\n"))


def parsed(body: str) -> Procedure:
    """An exported body, which may have been edited. What fits no other field joins the steps."""
    blocks, name = list(blocks_of(body)), ""
    if blocks and blocks[0].kind == "heading" and not blocks[0].source.startswith("##"):
        name = blocks.pop(0).content
    lists: dict[str, list[str]] = {field: [] for field in _HEADINGS}
    steps: list[list[str]] = []
    field, is_open = "", False
    for block in blocks:
        if block.kind == "heading":
            field, is_open = _BY_HEADING.get(block.content.casefold(), ""), False
            if field:
                continue
        if field not in ("", "steps") and block.kind in ("number", "bullet"):
            lists[field].append(block.content)
        elif field == "steps" and block.kind in ("number", "bullet"):
            steps.append([block.content, ""])
            is_open = True
        elif is_open:
            steps[-1].append(block.source)
        else:
            steps.append([block.source])
            is_open = True
    return Procedure(
        name=name,
        steps=_bounded([trimmed("\n".join(step)) for step in steps]),
        triggers=tuple(lists["triggers"]),
        tools=tuple(lists["tools"]),
        parameters=tuple(lists["parameters"]),
        pitfalls=tuple(map(_pitfall, lists["pitfalls"])),
    )


def _pitfall(text: str) -> Pitfall:
    error, *fix = re.split(rf"(?m)^{_FIX}", text, maxsplit=1)
    return Pitfall(error=error.strip(), fix="".join(fix).strip())


def free_steps(body: str, name: str) -> tuple[str, ...]:
    """The items of a body that is just a numbered list; else its sections, as they are written."""
    blocks = list(blocks_of(body))
    says_nothing = (_letters(name), *_OVER_STEPS)
    told = [b for b in blocks if b.kind != "heading" or _letters(b.content) not in says_nothing]
    if told and all(block.kind == "number" for block in told):
        return _bounded([block.content for block in told if block.content])
    sections: list[list[Block]] = []
    for block in blocks:
        if not sections or (block.kind == "heading" and sections[-1][-1].kind != "heading"):
            sections.append([])
        sections[-1].append(block)
    return _bounded([trimmed("\n".join(block.source for block in own)) for own in sections])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _bounded(steps: list[str]) -> tuple[str, ...]:
    if len(steps) <= MAX_STEPS:
        return tuple(steps)
    return *steps[: MAX_STEPS - 1], "\n\n".join(steps[MAX_STEPS - 1 :])
