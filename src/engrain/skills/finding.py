"""The skills that a reader has, by their fit to a task or by their records."""

from __future__ import annotations

from msgspec.structs import replace

from engrain.base import checks
from engrain.memory.access import Reader
from engrain.memory.records import Records
from engrain.memory.results import Skill
from engrain.memory.search import searching
from engrain.memory.vantage import Vantage


def find_skills(
    vantage: Vantage, task: str | None, k: int, reader: Reader, now: int | None
) -> list[Skill]:
    task = None if task is None else checks.text("task", task, checks.MAX_QUERY)
    with searching(vantage, task, reader, now, seeds=0) as parts:
        ranked = []
        for number, found in enumerate(parts):
            tallies, current = found.view.state.tallies, found.view.current
            every = {row: tally.weight for row, tally in tallies.items() if current[row]}
            scores = found.skills if task else every
            ranked += [(-score, number, row) for row, score in scores.items()]
        skills = []
        for score, number, row in sorted(ranked)[:k]:
            found = parts[number]
            skill = Records(found.view.state, vantage.access, found.now, found.prefix).skill(row)
            why = found.match(row, matched=True) if task else ""
            skills.append(replace(skill, score=-score if task else 0, why=why))
        return skills
