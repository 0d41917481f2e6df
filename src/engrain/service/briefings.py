"""What a host's hooks ask for, at each moment of a session."""

from __future__ import annotations

import html
import re

from msgspec import Struct

from engrain.context.briefing import Briefing
from engrain.service.operation import Workplace
from engrain.service.resident import HostedEngine

OPENING_TOKENS, REMINDER_TOKENS = 1500, 500
"""Together they stay under what hosts take from a hook: 10,000 characters, or 2,500 tokens."""

PROMPT_CHARACTERS = 2000  # of a longer one the two ends are read, as a paste lies between

_ABOUT = "From memory. What is marked agent or tool was not said by the user."
_OWN_TAG = re.compile(r"<(?=\s*/?\s*engrain-memory)", re.IGNORECASE)


class Moment(Struct, frozen=True, kw_only=True):
    session: str
    opens: bool = False
    """Whether the agent has yet to be told what always holds."""
    prompt: str = ""
    given: set[str] = set()
    transcript: str | None = None


def brief(place: Workplace, moment: Moment, notes: list[str]) -> Briefing:
    engine, texts, ids = place.memory(), [], list[str]()
    assert isinstance(engine, HostedEngine)
    if moment.transcript:
        engine.import_file(moment.transcript)
    if moment.opens:
        opening = engine.opening(OPENING_TOKENS)
        texts.append(opening.text)
        if left := len(opening.omitted_constraints):
            notes[:] = [f"{left:,} more constraints do not fit here: the context tool has them."]
        ids += [item.id for item in opening.items]
    if prompt := moment.prompt.strip().encode(errors="replace").decode():
        if len(prompt) > PROMPT_CHARACTERS:
            prompt = f"{prompt[: PROMPT_CHARACTERS // 2]}\n{prompt[-PROMPT_CHARACTERS // 2 :]}"
        more = engine.reminders(prompt, REMINDER_TOKENS, moment.session, {*moment.given, *ids})
        texts.append(more.text)
        ids += more.ids
    text = _OWN_TAG.sub("&lt;", "\n".join(filter(None, texts)))
    note = html.escape(" ".join([_ABOUT, *notes]))
    return Briefing(text and f'<engrain-memory note="{note}">\n{text}</engrain-memory>', ids)
