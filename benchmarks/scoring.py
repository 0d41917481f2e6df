"""How much of a task's gold is in the context that is built from its query.

A function counts when the items span 80% of it and each line that they claim stands in the text,
with its relative indentation. A signature or a short excerpt earns nothing.
"""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mining.tasks import Gold, Task

from engrain import Config, Context, Engine
from engrain.base.errors import EngrainError
from engrain.base.progress import Progress
from engrain.base.text import decode, one_line
from engrain.code.checkout import Checkout
from engrain.code.discovery import discover
from engrain.config import estimate_tokens

SHOWN_SHARE = 0.8


class Method(NamedTuple):
    """A way to build a context. What it leaves out is as the engine has it by default."""

    label: str
    gather: str | None = None
    packing: str | None = None
    depth: int | None = None

    @property
    def options(self) -> dict[str, Any]:
        return {k: v for k, v in self._asdict().items() if k != "label" and v is not None}


class Outcome(NamedTuple):
    recall: float
    candidates: int
    candidate_tokens: int


Outcomes = dict[tuple[int, Method], list[Outcome]]
"""For each budget and method, an outcome for each task, in one order so that they pair up."""


def sources_of(root: Path, tasks: Sequence[Task]) -> dict[Gold, list[str]]:
    """The lines of all the gold. Those of another version would score without a sign of it."""
    indexed, found, misplaced = discover(Checkout(root)).sources, {}, []
    for gold in dict.fromkeys(gold for task in tasks for gold in task.gold):
        lines = decode((root / gold.path).read_bytes()).split("\n") if gold.path in indexed else []
        if not gold.start <= gold.end <= len(lines):
            raise _mismatch(gold)
        found[gold] = lines[gold.start - 1 : gold.end]
        if gold.name.rpartition(".")[2] not in "\n".join(found[gold]):
            misplaced.append(gold)
    if len(misplaced) > len(found) / 2:  # a few are not named in their text: operators, defaults
        raise _mismatch(misplaced[0])
    return found


def _mismatch(gold: Gold) -> EngrainError:
    return EngrainError(
        one_line(f"The tasks expect {gold.name} at {gold.path}:{gold.start}-{gold.end}, ")
        + "and it is not there. Name the folder and the version that they were mined from."
    )


def score(
    root: Path,
    tasks: Sequence[Task],
    budgets: Sequence[int],
    methods: Sequence[Method],
    anchored: bool,
    progress: Progress,
) -> Outcomes:
    """It indexes the root. If `anchored`, a task's first function is the focus, at no charge."""
    sources = sources_of(root, tasks)
    outcomes: Outcomes = {(budget, method): [] for budget in budgets for method in methods}
    config = Config(embedder=None, progress=progress)
    with Engine.for_project(root, store=":memory:", config=config) as engine:
        engine.update()
        for done, task in enumerate(tasks):
            progress("scoring", done, len(tasks))
            sought, focus, extra = task.gold, None, 0
            if anchored:
                first, sought = task.gold[0], task.gold[1:]
                focus = f"{first.path}:{first.start}"
                extra = estimate_tokens("\n".join(sources[first]))
            for (budget, method), own in outcomes.items():
                context = engine.build_context(
                    task.query, focus=focus, budget=budget + extra, **method.options
                )
                if estimate_tokens(context.text) > budget + extra:
                    raise EngrainError(f"The context of {task.id} is over its budget: a bug.")
                found = sum(is_shown(gold, sources[gold], context) for gold in sought)
                reach = context.reach
                own.append(Outcome(found / len(sought), reach.candidates, reach.candidate_tokens))
    return outcomes


def is_shown(gold: Gold, source: list[str], context: Context) -> bool:
    claimed = {
        number
        for item in context.items
        if item.path == gold.path and item.start_line and item.end_line
        for number in range(item.start_line, item.end_line + 1)
    }
    body = textwrap.dedent("\n".join(source)).split("\n")
    lines = {n: line.rstrip() for n, line in enumerate(body, gold.start) if line.strip()}
    present = [lines[number] in context.text for number in lines.keys() & claimed]
    return all(present) and len(present) >= SHOWN_SHARE * len(lines)
