"""`SKILL.md` files to and from a server, through an engine's public methods."""

from __future__ import annotations

import os
from collections import Counter

from engrain.base.errors import EngrainError
from engrain.base.procedures import Procedure
from engrain.code.codebase import Codebase
from engrain.engine import Engine
from engrain.engine.reads import MAX_HITS
from engrain.memory.results import Imported
from engrain.transfer.skill_folders import read_for_project

_WRITTEN = "description", "triggers", "tools"
_EXPORTED = "name", "steps", "parameters", "pitfalls", *_WRITTEN


def import_skills(
    engine: Engine, codebase: Codebase | None, path: str | os.PathLike[str]
) -> Imported:
    """Each is a write of its own."""
    skipped, written = Counter[str](), []
    for file, about in read_for_project(path, codebase, skipped):
        own = file.procedure
        if own.pitfalls:
            skipped[f"{file.source} has pitfalls, which a server is not sent."] += 1
        fields = {name: getattr(own, name) for name in _WRITTEN}
        try:
            written.append(
                engine.ingest_skill(own.name, own.steps, about=about, source=file.source, **fields)
            )
        except EngrainError as error:
            raise EngrainError(f"{file.source}: {error} Those before it were imported.") from None
    known = sum(own.status == "restated" for own in written)
    return Imported(
        format="skills",
        added=len(written) - known,
        known=known,
        skipped=dict(skipped),
        redacted=sum(bool(own.redacted) for own in written),
    )


def export_skills(engine: Engine, folder: str | os.PathLike[str]) -> None:
    from engrain.transfer.skill_files import write_skill_files

    rows = (
        (
            Procedure(**{name: getattr(skill, name) for name in _EXPORTED}),
            tuple(tie.symbol for tie in skill.about),
            skill.successes,
            skill.failures,
        )
        for skill in engine.find_skills(k=MAX_HITS)
        if not engine.get(skill.id).audience
    )
    write_skill_files(rows, folder)
