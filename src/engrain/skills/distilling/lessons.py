"""What one run teaches besides its steps: a trigger, and its errors with what fixed them."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable

from engrain.base.procedures import Pitfall
from engrain.search.terms import located_words
from engrain.skills.distilling.courses import Course, Mishap
from engrain.skills.distilling.masking import GAP, Mask
from engrain.skills.distilling.moves import Kind, Move
from engrain.skills.drafts import Evidence

TRIGGER_LENGTH = 240
"""A request says what it wants early. More of it adds detail that other requests will not share."""
TRIGGER_WORDS = 2
"""The fewest telling words in a trigger. With fewer it is a greeting or a "yes"."""
OPENING_REQUESTS = 3
ERROR_LENGTH = 160
PITFALLS_A_RUN = 5
NO_FIX = "No fix is known."

_READ = 1_000  # characters that are masked; no more could be shown
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_WRAPPING = re.compile(r"</?tool_use_error>|^(?:Error: )?Exit code:? \d+|\x1b\[[\d;]*m", re.I)
_JSON_MESSAGE = re.compile(r'"(?:message|error|stderr|output)"\s*:\s*"((?:[^"\\]|\\.)+)"')
# The first that matches a line of the output picks it.
_ERROR_LINES = (
    re.compile(r"^\W*(?:E\s+)?[\w.]*(?:Error|Exception): "),
    re.compile(r"\b(?:error|fatal)\b\S*:|\[rejected\]", re.IGNORECASE),
    re.compile(r"error|fail|not found|denied|cannot|invalid|missing|no such", re.IGNORECASE),
    re.compile(r"\w"),
)


def evidence_of(course: Course) -> Evidence:
    run, mask = course.run, Mask(course)
    pitfalls = (_pitfall(course, mishap, mask) for mishap in course.mishaps)
    return Evidence(
        digest=run.digest,
        place=run.place,
        success=run.success,
        trigger=_trigger(run.requests, mask),
        pitfalls=tuple(dict.fromkeys(filter(None, pitfalls)))[:PITFALLS_A_RUN],
    )


def listing(parts: Iterable[str]) -> str:
    *others, last = parts
    return f"{', '.join(others)} and {last}" if others else last


def _trigger(requests: tuple[str, ...], mask: Mask) -> str:
    for request in requests[:OPENING_REQUESTS]:
        text = _shortened(mask(_FENCED.sub(" ", request)[:_READ]), TRIGGER_LENGTH)
        if sum(bool(terms) for _, _, terms in located_words(text)) >= TRIGGER_WORDS:
            return text
    return ""


def _shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    short = textwrap.shorten(text, length, placeholder=GAP)
    return text[:length] if short == GAP else short  # some scripts have no spaces to cut at


def _pitfall(course: Course, mishap: Mishap, mask: Mask) -> Pitfall | None:
    is_fatal = course.run.success is False and mishap.failure.deed in course.deeds
    if mishap.recovery is None and not is_fatal:
        return None  # the run did without it
    line = _error_line(course.run.calls[mishap.failure.turn].result)
    error = _shortened(mask(line[:_READ], is_error=True), ERROR_LENGTH).removeprefix("Error: ")
    said = f": {error}" if any(map(str.isalpha, error)) else ""
    return Pitfall(error=f"`{mishap.failure.action}` fails{said}", fix=_fix(mishap))


def _error_line(output: str) -> str:
    if output.lstrip().startswith("{") and (found := _JSON_MESSAGE.search(output)):
        output = found[1].replace("\\n", "\n").replace('\\"', '"')
    lines = [line[:_READ].strip() for line in _WRAPPING.sub("", output).splitlines()]
    telling = (line for pattern in _ERROR_LINES for line in lines if pattern.search(line))
    return next(telling, "").removeprefix("E ")


def _fix(mishap: Mishap) -> str:
    failure, recovery, repairs = mishap
    if recovery is None:
        return NO_FIX
    if repairs:
        done = listing(dict.fromkeys(map(_doing, repairs)))
        return f"{done[0].upper()}{done[1:]}, then try again."
    if (recovery.action, recovery.form) != (failure.action, failure.form):
        return f"Run `{recovery.form or recovery.action}` instead."
    old, new = failure.values, recovery.values
    changes = {
        "with a different": [name for name in new if name in old and old[name] != new[name]],
        "with": [name for name in new if name not in old],
        "without": [name for name in old if name not in new],
    }
    told = [
        f"{how} {listing(f'`{name}`' for name in sorted(names))}"
        for how, names in changes.items()
        if names
    ]
    return f"Try again {listing(told)}." if told else "The same call worked later."


def _doing(move: Move) -> str:
    if move.kind is Kind.EDIT:
        return "correct the files"
    return f"run `{move.form}`" if move.form else f"call `{move.action}`"
