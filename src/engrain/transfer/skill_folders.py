"""Skills between a store and a folder of `SKILL.md` files."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import TYPE_CHECKING

from engrain.base.errors import EngrainError
from engrain.base.files import path_of
from engrain.base.procedures import Procedure
from engrain.base.progress import unreported
from engrain.code.codebase import Codebase
from engrain.memory.access import Reader
from engrain.memory.events import GLOBAL
from engrain.memory.results import Imported
from engrain.memory.search import searching
from engrain.memory.vantage import Vantage
from engrain.memory.writer import Writer
from engrain.skills.preparing import prepared
from engrain.skills.writing import named, write_skill
from engrain.ties.reading import ties_in
from engrain.transfer.ledger import Ledger, identity_of

if TYPE_CHECKING:
    from engrain.transfer.skill_files import SkillFile


def holds_skills(path: str | os.PathLike[str]) -> bool:
    found = path_of("path", path)
    return found.name.casefold() == "skill.md" or found.is_dir()


def import_skills(
    writing: Callable[[], AbstractContextManager[Writer]],
    vantage: Vantage,
    codebase: Codebase | None,
    path: str | os.PathLike[str],
) -> Imported:
    """A file that was imported before adds nothing, though its skill has since been revised."""
    skipped = Counter[str]()
    ready = [
        (file, *prepared(vantage, codebase, file.procedure, about, GLOBAL))
        for file, about in read_for_project(path, codebase, skipped)
    ]
    with writing() as writer:
        ledger = Ledger(writer, unreported)
        for file, procedure, tying in ready:
            identity = identity_of(file.procedure, file.about)
            if identity in ledger.positions and (
                row := _other_version(writer, file.source, procedure)
            ):
                identity = identity_of(file.procedure, file.about, row)
            write = partial(write_skill, source=file.source, identity=identity, tying=tying)
            try:
                ledger.once(identity, partial(write, writer, procedure))
            except EngrainError as error:
                raise EngrainError(f"{file.source}: {error} Nothing was imported.") from None
    return Imported(
        format="skills",
        added=ledger.added,
        known=ledger.known,
        skipped=dict(skipped),
        redacted=ledger.redacted,
    )


def read_for_project(
    path: str | os.PathLike[str], codebase: Codebase | None, skipped: Counter[str]
) -> Iterator[tuple[SkillFile, set[str]]]:
    """Each with those of its symbols that are here."""
    from engrain.transfer.skill_files import read_skill_files  # YAML is slow to import

    for file in read_skill_files(path):
        about = _found(file.about, codebase)
        skipped.update(file.notes)
        skipped.update(
            f"{file.source} is not tied to {own}, which is not here."
            for own in file.about
            if own not in about
        )
        yield file, about


def export_skills(
    vantage: Vantage, codebase: Codebase | None, folder: str | os.PathLike[str]
) -> None:
    """Only those that are for everyone, as a file has no scope or audience."""
    from engrain.transfer.skill_files import write_skill_files

    with searching(vantage, None, Reader(), vantage.now(None), seeds=0) as (found, *_):
        state, current = found.view.state, found.view.current
        skills = [
            (state.fact(row), tally.successes, tally.failures)
            for row, tally in state.tallies.items()
            if current[row]
        ]
    code = codebase.snapshot() if codebase and any(fact.about for fact, *_ in skills) else None
    rows = [
        (fact.procedure, tuple(tie.symbol for tie in ties_in(code, fact.about)), won, lost)
        for fact, won, lost in skills
        if fact.procedure
    ]
    write_skill_files(rows, folder)


def _other_version(writer: Writer, source: str, procedure: Procedure) -> int:
    """The current skill, if its steps are from another state of this file, since put back."""
    if row := named(writer, writer.clean(procedure.name), GLOBAL):
        fact, steps = writer.state.fact(row), tuple(map(writer.clean, procedure.steps))
        if fact.source == source and fact.procedure and fact.procedure.steps != steps:
            return row
    return 0


def _found(about: Sequence[str], codebase: Codebase | None) -> set[str]:
    """The file may be from another project."""
    if not (about and codebase):
        return set()
    codebase.refresh()
    lookup = codebase.view().required().lookup
    return {symbol for symbol in about if len(lookup.candidates(symbol)) == 1}
