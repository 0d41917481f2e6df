"""Answering a server's questions about the code that a write is tied to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from engrain.base.errors import EngrainError
from engrain.code.codebase import Codebase, Snapshot
from engrain.memory.results import Written
from engrain.ties.relaying import Question, UndecidedError, decided
from engrain.ties.tying import tying_for, tying_for_a_vouched

ROUNDS = 5


def written_with_ties(
    send: Callable[..., Written],
    confirms: bool,
    codebase: Codebase | None,
    mentions: Sequence[str],
    about: Iterable[str],
) -> tuple[Written, Snapshot | None]:
    """Most writes replace nothing that has ties, so the first guess at the question is right."""
    about = about if isinstance(about, str) else tuple(about or ())
    if codebase is None and not about:
        return send(), None
    question = Question("confirmed" if confirms else "new", ())
    for _ in range(ROUNDS):
        if confirms:
            tying = tying_for_a_vouched(codebase, about, is_tied=bool(question.old))
        else:
            inherits = question.step == "new" and any(not tie[0].from_text for tie in question.old)
            tying = tying_for(codebase, mentions, about, inherits=inherits)
        try:
            written = send(ties=[decided(tying, question)])
            return replace(written, warnings=(*written.warnings, *tying.warnings)), tying.code
        except UndecidedError as error:
            question = error.question
    raise EngrainError("Others keep changing that fact, so nothing was written. Try again.")
