"""Storing what distillation found, so that each run counts once."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import count
from typing import Any

from msgspec.structs import replace

from engrain.base import checks
from engrain.base.procedures import Procedure
from engrain.base.progress import Progress
from engrain.memory.events import AUTHORITIES, Outcome
from engrain.memory.results import Distilled
from engrain.memory.state import RETRACTED, State
from engrain.memory.writer import Writer
from engrain.skills.drafts import Distillation, Evidence
from engrain.skills.writing import named, write_skill
from engrain.transfer.ledger import Ledger

MOST_TRIGGERS, MOST_PITFALLS = 24, 5


def distill(
    writing: Callable[[], AbstractContextManager[Writer]],
    source: str | os.PathLike[str] | Iterable[Mapping[str, Any]],
    scope: str,
    audience: Iterable[str],
    progress: Progress,
) -> Distilled:
    """The runs are read and grouped first, so that no writer waits for that."""
    from engrain.transfer.traces import distillation_of  # which few processes need

    scope, audience = checks.name("scope", scope), checks.names("audience", audience)
    found = distillation_of(source, progress)
    with writing() as writer:
        return learn(writer, found, scope, audience, progress)


def learn(
    writer: Writer, found: Distillation, scope: str, audience: tuple[str, ...], progress: Progress
) -> Distilled:
    ledger, state, changed = Ledger(writer, progress), writer.state, []
    ledger.skipped.update(found.skipped)
    authority = min(writer.access.level(None), AUTHORITIES["agent"])  # an agent did what it tells
    tried: dict[str, Iterator[int]] = defaultdict(partial(count, 1))
    holders = _by_signature(writer, scope, audience)
    for draft in found.drafts:
        runs = list({r.digest: r for r in draft.runs if r.digest not in ledger.positions}.values())
        ledger.known += len(draft.runs) - len(runs)
        row = holders.get(draft.procedure.signature, 0)
        if not runs:
            continue
        if row and not state.is_current(row, writer.now):
            ledger.skipped["runs of a skill that was withdrawn"] += len(runs)
            continue
        old = state.fact(row).procedure if row else None
        procedure = _taught(old or _named_apart(writer, draft.procedure, scope, tried), runs)
        if row and any(run.success for run in runs) and _is_unproven(state, row):
            kept = {name: getattr(procedure, name) for name in ("name", "triggers", "pitfalls")}
            procedure = replace(draft.procedure, **kept)
        if not row or (procedure != old and state.fact(row).authority <= authority):
            write_skill(writer, procedure, authority=authority, scope=scope, audience=audience)
            if state.entries[-1]:  # it is new, or a revision
                earlier, row = state.tallies[row].runs if row else [], state.frontier
                for outcome in earlier:  # they are runs of the same course
                    writer.journal.append(replace(outcome, skill=row), writer.now)
                writer.referred.append(row)
        for run in runs:
            outcome = Outcome(row, run.success, writer.clean(run.place.strip())[-checks.MAX_NAME :])
            ledger.positions[run.digest] = writer.journal.append(outcome, writer.now, run.digest)
        ledger.added += len(runs)
        changed.append(row)
    return Distilled(
        skills=tuple(map(writer.records.skill, changed)),
        added=ledger.added,
        known=ledger.known,
        skipped=dict(ledger.skipped),
    )


def _by_signature(writer: Writer, scope: str, audience: tuple[str, ...]) -> dict[str, int]:
    """The current skill of each, or else one that was retracted, so as not to bring it back."""
    state, retracted, current = writer.state, {}, {}
    for row in state.tallies:
        fact = state.fact(row)
        is_alike = (fact.scope, fact.audience) == (scope, audience) and writer.access.knows(fact)
        if fact.procedure and fact.procedure.signature and is_alike:
            if state.is_current(row, writer.now):
                current[fact.procedure.signature] = row
            elif state.until[row] == RETRACTED:
                retracted[fact.procedure.signature] = row
    return retracted | current


def _is_unproven(state: State, row: int) -> bool:
    """Whether it has never worked, and no one has put other steps in place of the distilled."""
    fact = state.fact(row)
    return not state.tallies[row].successes and (not fact.supersedes or fact.model is not None)


def _named_apart(
    writer: Writer, procedure: Procedure, scope: str, tried: Mapping[str, Iterator[int]]
) -> Procedure:
    """It must not revise another skill that happens to have its name."""
    names = (f"{procedure.name} ({n})" if n > 1 else procedure.name for n in tried[procedure.name])
    name = next(name for name in names if not named(writer, writer.clean(name), scope))
    return replace(procedure, name=name, triggers=(), pitfalls=())


def _taught(procedure: Procedure, runs: Sequence[Evidence]) -> Procedure:
    triggers = dict.fromkeys([*procedure.triggers, *(run.trigger for run in runs if run.trigger)])
    pitfalls = {own.error: own for own in procedure.pitfalls}
    for pitfall in (pitfall for run in runs for pitfall in run.pitfalls):
        pitfalls.setdefault(pitfall.error, pitfall)
    return replace(
        procedure,
        triggers=tuple(triggers)[: max(MOST_TRIGGERS, len(procedure.triggers))],
        pitfalls=tuple(pitfalls.values())[: max(MOST_PITFALLS, len(procedure.pitfalls))],
    )
