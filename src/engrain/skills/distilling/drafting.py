"""Grouping runs by what they did, and making a draft of each group."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable

from engrain.base.procedures import MAX_TRIGGERS, Procedure
from engrain.base.progress import Progress, unreported
from engrain.search.terms import key_terms
from engrain.skills.distilling.conventions import words_of
from engrain.skills.distilling.courses import Course, course_of
from engrain.skills.distilling.lessons import evidence_of, listing
from engrain.skills.distilling.masking import GAP
from engrain.skills.distilling.moves import Kind, Move
from engrain.skills.distilling.origins import needed
from engrain.skills.distilling.runs import Run, digest_of
from engrain.skills.distilling.steps import Step, steps_of
from engrain.skills.drafts import Distillation, Draft, Evidence

MAX_NAME = 64
MAX_DESCRIPTION = 1_000
MAX_DEEDS = 20
"""A run that did more different things than this is a day's work, which no one will repeat."""
EXEMPLARS = 100
"""The runs that vote on a group's steps. More would steady the vote a little, and cost time."""
ALWAYS_FAILED = "Take care: it was learned from runs that all failed."

_STANDING = {True: 0, None: 1, False: 2}


def distilled(
    runs: list[Run], skipped: Counter[str], progress: Progress = unreported
) -> Distillation:
    """The order of the runs makes no difference. `skipped` is what their reader left out."""
    skipped = skipped.copy()
    groups: dict[tuple[str, ...], list[tuple[Course, Evidence]]] = {}
    seen: set[bytes] = set()
    ordered = sorted(runs, key=_fullest_first)
    for number, run in enumerate(ordered):
        progress("Distilling", number, len(runs))
        course = course_of(run)
        if reason := "copies of a run" if run.digest in seen else _unfit(course):
            skipped[reason] += 1
        else:
            groups.setdefault(course.deeds, []).append((course, evidence_of(course)))
        seen.add(run.digest)
    largest_first = sorted(groups, key=lambda deeds: (-len(groups[deeds]), deeds))
    drafts = tuple(_draft(groups[deeds]) for deeds in largest_first)
    progress("Distilling", len(runs), len(runs))
    return Distillation(drafts=drafts, runs=len(runs), skipped=dict(sorted((+skipped).items())))


def _fullest_first(run: Run) -> tuple[bytes, int, bool, bool, str]:
    """Of two copies of a run, the one that got further counts."""
    return run.digest, -len(run.calls), not run.finished, run.success is None, run.place


def _unfit(course: Course) -> str:
    if not course.run.calls:
        return "runs with no tool call"
    if not course.run.finished:  # half a procedure would be taught as a whole one
        return "runs that were stopped or are under way"
    if not course.deeds:
        return "runs in which no step worked" if course.mishaps else "runs that only looked around"
    if _is_one_look_up(course):
        return "runs that only looked around"
    return "runs that did too much to be one skill" if len(course.deeds) > MAX_DEEDS else ""


def _is_one_look_up(course: Course) -> bool:
    """A skill of that would say no more than the tool's own description does."""
    if course.mishaps or not all(move.kind.looks and not move.form for move in course.moves):
        return False
    return len({traced.move.action for traced in needed(course)}) == 1


def _draft(group: list[tuple[Course, Evidence]]) -> Draft:
    best = min(_STANDING[own.success] for _, own in group)
    courses = [course for course, own in group if _STANDING[own.success] == best]
    steps, deeds = steps_of(courses[:EXEMPLARS]), courses[0].deeds
    runs = _most_telling_first([own for _, own in group])
    main = list({step.move.deed: step.move for step in steps if step.move.deed in deeds}.values())
    procedure = Procedure(
        name=_name(main),
        description=_description(steps, main, runs[0]),
        steps=tuple(step.text for step in steps),
        tools=tuple(dict.fromkeys(step.move.action for step in steps)),
        parameters=_parameters(steps),
        signature=digest_of(*deeds).hex(),
    )
    return Draft(procedure=procedure, runs=runs)


def _most_telling_first(runs: list[Evidence]) -> tuple[Evidence, ...]:
    """Successes, then unknowns, then failures; in each, first those that say something new."""
    terms = {trigger: key_terms(trigger).keys() for trigger in {run.trigger for run in runs}}
    usage = Counter(term for run in runs for term in terms[run.trigger])

    def typicality(run: Evidence) -> float:
        own = terms[run.trigger]
        return sum(usage[term] for term in own) / (len(own) + 1)

    said: set[object] = set()
    ranked = []
    for run in sorted(runs, key=lambda run: (_STANDING[run.success], -typicality(run), run.digest)):
        says = {*terms[run.trigger], *run.pitfalls}
        ranked.append((_STANDING[run.success], says <= said, run))
        said |= says
    return tuple(run for *_, run in sorted(ranked, key=lambda own: own[:2]))


def _parameters(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for step in steps for name in step.parameters))[:MAX_TRIGGERS]


def _phrases(moves: list[Move]) -> list[str]:
    """Words that a phrase shares with the one before are said once: "git commit, tag and push"."""
    phrases: list[str] = []
    stem: list[str] = []
    running = False
    for move in moves:
        is_tool = not move.form and move.kind is not Kind.EDIT
        words = list(words_of(move.action) if is_tool else ()) or move.deed.split()
        phrase = words[-1] if stem and words[:-1] == stem else " ".join(words)
        is_command = bool(move.form) and move.kind is not Kind.EDIT
        phrases.append(f"run {phrase}" if is_command and not running else phrase)
        stem, running = words[:-1], is_command
    return [phrases[0][0].upper() + phrases[0][1:], *phrases[1:]]


def _name(moves: list[Move]) -> str:
    """If all will not fit, the last deeds, since the earlier ones lead up to them."""
    for dropped in range(len(moves)):
        name = listing(_phrases(moves[dropped:]))
        name += f", after {dropped} more" if dropped else ""
        if len(name) <= MAX_NAME:
            return name
    return _phrases(moves[-1:])[0][:MAX_NAME].strip()


def _description(steps: list[Step], main: list[Move], best: Evidence) -> str:
    """It quotes no request: one would be an arbitrary pick, and outweigh all the other triggers."""
    told = [f"{listing(_phrases(main))}.", *[ALWAYS_FAILED] * (best.success is False)]
    if parameters := _parameters(steps):
        told.append(f"It needs {listing(f'`{name}`' for name in parameters)}.")
    return textwrap.shorten(" ".join(told), MAX_DESCRIPTION, placeholder=GAP)
