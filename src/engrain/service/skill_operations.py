"""Operations on skills."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import field
from msgspec.structs import asdict

from engrain.base.errors import EngrainError
from engrain.base.procedures import Procedure, heading_of, written_out
from engrain.base.text import counted, escaped, one_line
from engrain.memory.events import AUTHORITIES, authority_name
from engrain.memory.outcomes import told
from engrain.memory.results import Distilled, Imported, Skill, Written
from engrain.service.operation import Operation, Workplace, about, as_lines
from engrain.service.read_operations import Now, Roles, Scopes
from engrain.service.transfer_operations import MOST_LISTED, Export, Exported, Import
from engrain.service.write_operations import OUTCOMES, Authority, Source, Symbols, outcome_of

_RUNS_SHOWN = 3
_WRITTEN_OUT = "name", "description", "steps", "pitfalls"

Scope = Annotated[str, about("only readers who name this scope see it")]
Audience = Annotated[tuple[str, ...], about("a role that may see it", "ROLE")]


class AddSkill(Operation[Written], frozen=True, kw_only=True):
    """Store how to do something. Other steps under the same name make a revision."""

    name = "skills add"
    positional = ("name", "steps")
    uses = ("no_redact",)
    writes = True

    title: Annotated[str, about("a short name")] = field(name="name")
    steps: Annotated[tuple[str, ...], about("what to do, in order; code goes in a fence")]
    description: Annotated[str, about("what it does, and when to use it", "TEXT")] = ""
    triggers: Annotated[
        tuple[str, ...], about("a request or an error that calls for it", "TEXT")
    ] = ()
    tools: Annotated[tuple[str, ...], about("a tool that it uses", "TOOL")] = ()
    about: Symbols = ()
    authority: Authority = None
    scope: Scope = "global"
    audience: Audience = ()
    source: Source = None

    def run(self, place: Workplace) -> Written:
        engine, given = place.project() if self.about else place.memory_beside_code(), asdict(self)
        return engine.ingest_skill(given.pop("title"), **given)

    def show(self, result: Written) -> str:
        return outcome_of(result, OUTCOMES[result.status])


class FindSkills(Operation[list[Skill]], frozen=True, kw_only=True):
    """Find the skills that fit a task, with their steps."""

    name = "skills find"
    positional = ("task",)
    uses = ("include", "at")

    task: Annotated[str, about("what is to be done, or an error that came up")]
    k: Annotated[int, about("how many at most", "N")] = 3
    scopes: Scopes = ()
    roles: Roles = ()
    now: Now = None

    def run(self, place: Workplace) -> list[Skill]:
        if not (skills := place.memory_beside_code().find_skills(**asdict(self))):
            place.warn_if_empty()
        return skills

    def show(self, result: list[Skill]) -> str:
        return "\n".join(map(_in_full, result))

    def remark(self, result: list[Skill]) -> str:
        return "" if result else "No skill fits."


class ListSkills(Operation[list[Skill]], frozen=True, kw_only=True):
    """List the skills, the best record first."""

    name = "skills list"
    uses = ("include", "at")

    k: Annotated[int, about("how many at most", "N")] = MOST_LISTED
    scopes: Scopes = ()
    roles: Roles = ()
    now: Now = None

    def run(self, place: Workplace) -> list[Skill]:
        return place.memory_beside_code().find_skills(**asdict(self))

    def show(self, result: list[Skill]) -> str:
        return _in_brief(result)

    def remark(self, result: list[Skill]) -> str:
        return "" if result else "There are no skills yet. Use `skills add` or `distill`."


class ReportOutcome(Operation[Skill], frozen=True, kw_only=True):
    """Say whether following a skill worked."""

    name = "skills report"
    positional = ("id", "outcome")
    writes = True

    id: Annotated[str, about("a skill's id or name")]
    outcome: Annotated[Literal["success", "failure"], about("how following it went")]

    def run(self, place: Workplace) -> Skill:
        return place.memory().report_outcome(self.id, self.outcome == "success")

    def show(self, result: Skill) -> str:
        said = f"Noted for {result.id}, {one_line(result.name)}: {_record(result)}."
        if result.status != "current":
            return f"{said} That version is {result.status}.\n"
        advice = " It is demoted: add better steps under the same name, or retract it."
        return f"{said}{advice * result.is_failing}\n"


class ImportSkills(Operation[Imported], frozen=True, kw_only=True):
    """Add the skills of a SKILL.md, or of a folder that holds several."""

    name = "skills import"
    positional = ("path",)
    uses = ("no_redact",)
    is_local = True

    path: Annotated[str, about("a SKILL.md, its folder, or a folder of such folders")]

    def run(self, place: Workplace) -> Imported:
        from engrain.transfer.skill_folders import holds_skills

        if not holds_skills(self.path):
            raise EngrainError(f"{self.path} is not a SKILL.md or a folder. Check the path.")
        return Import(path=self.path).run(place)

    def show(self, result: Imported) -> str:
        return Import(path=self.path).show(result)


class ExportSkills(Operation[Exported], frozen=True, kw_only=True):
    """Write each skill as a SKILL.md in a folder of its own."""

    name = "skills export"
    positional = ("path",)
    uses = ("at",)

    path: Annotated[str, about("the folder, such as .claude/skills")]

    def run(self, place: Workplace) -> Exported:
        return Export(format="skills", path=self.path).run(place)

    def show(self, result: Exported) -> str:
        return Export(format="skills", path=self.path).show(result)


class Distill(Operation[Distilled], frozen=True, kw_only=True):
    """Learn skills from the logs of an agent's runs. A second time adds nothing."""

    name = "distill"
    positional = ("path",)
    uses = ("no_redact",)
    is_local = True

    path: Annotated[str, about("a log, or a folder of logs; - is standard input")]
    scope: Scope = "global"
    audience: Audience = ()

    def run(self, place: Workplace) -> Distilled:
        result = place.memory().distill(self.path, scope=self.scope, audience=self.audience)
        place.warn_of_waiting()
        return result

    def show(self, result: Distilled) -> str:
        known = f"; {result.known:,} already known" if result.known else ""
        skills = counted(len(result.skills), "skill")
        said = [f"Distilled {counted(result.added, 'run')} into {skills}{known}."]
        if result.skipped:
            left = ", ".join(f"{what} ({count:,})" for what, count in result.skipped.items())
            said.append(f"Left out: {one_line(left)}.")
        return _in_brief(result.skills) + as_lines(said)


def _record(skill: Skill) -> str:
    return told(skill.successes, skill.failures, is_failing=skill.is_failing)


def _in_brief(skills: Sequence[Skill]) -> str:
    width, lines = max((len(one_line(skill.id)) for skill in skills), default=0) + 2, []
    for skill in skills:
        marks = [f"about {tie}" for tie in skill.about if tie.is_stale]
        notes = "; ".join([counted(len(skill.steps), "step"), _record(skill), *marks])
        lines.append(one_line(f"{skill.id:{width}}{skill.name} ({notes})"))
    return as_lines(lines)


def _in_full(skill: Skill) -> str:
    procedure = Procedure(**{name: getattr(skill, name) for name in _WRITTEN_OUT})
    body = written_out(procedure).removeprefix(heading_of(procedure) + "\n")
    lines = [one_line(f"{skill.id}  {heading_of(procedure)}")]
    lines += [f"| {line}".rstrip() for line in escaped(body).split("\n")]
    lines += [one_line(f"about {tie}") for tie in skill.about]
    if skill.runs:
        places = ", ".join(run.place for run in skill.runs[:_RUNS_SHOWN])
        more = " and others" * (len(skill.runs) > _RUNS_SHOWN)
        lines.append(one_line(f"from {counted(len(skill.runs), 'run')}: {places}{more}"))
    notes = [f"score {skill.score:.2f}", skill.why, skill.model and f"worded by {skill.model}"]
    if skill.authority < AUTHORITIES["user"]:
        notes.append(f"authority {authority_name(skill.authority)}")
    return as_lines([*lines, one_line(f"({'; '.join(filter(None, notes))})")])
