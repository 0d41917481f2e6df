"""Runs from Claude Code's transcripts: each prompt, and the work done until the next."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from engrain.skills.distilling.moves import moves_of
from engrain.skills.distilling.runs import Run
from engrain.skills.distilling.verdicts import verdict
from engrain.transfer.rows import Row
from engrain.transfer.traces.calls import Log, Recorder, objects, text_in
from engrain.transfer.traces.messages import record_blocks
from engrain.transfer.transcripts import left_out, own_text

_SLASH_COMMAND = re.compile(r"<command-name>/?([\w:-]{1,100})</command-name>")
_COMMAND_ARGUMENTS = re.compile(r"<command-args>([^<]*)")
_REFUSED = "The user doesn't want to"


class _Work(Recorder):
    def __init__(self, place: str, mark: str) -> None:
        super().__init__(place)
        self.mark = mark
        self.reply = ""
        """What the agent ended on. Nothing, if it was in the middle of its work."""

    def ended(self) -> Run:
        # The prompt alone identifies it, so the digest is the same once the transcript has grown.
        run = self.run(None, "claude-code", self.mark, self.requests[:1])
        # A call that the user refused is no error of the tool's.
        calls = tuple(call for call in run.calls if not call.result.startswith(_REFUSED))
        # A reply that ends in a colon introduces a call that is not written yet.
        finished = bool(self.reply) and not self.reply.endswith(":")
        run = replace(run, calls=calls, finished=finished)
        return replace(run, success=verdict(run))

    def awaits_answer(self) -> bool:
        """Whether the agent asked the user something before it changed anything."""
        asked = self.reply.endswith("?")
        return asked and all(move.kind.looks for move in moves_of(self.run(None)))


def runs(rows: list[Row], log: Log) -> Iterator[Run]:
    sessions: dict[str, _Work] = {}
    session = ""
    for line, record in rows:
        if reason := left_out(record):
            log.skipped[reason] += 1
            continue
        session = str(record.get("sessionId") or session)
        work, content = sessions.get(session), record["message"]["content"]
        if work:
            record_blocks(content, work, log)
        if record["type"] == "assistant":
            if not work:
                log.skipped["records before any prompt"] += 1
            elif any(block.get("type") == "tool_use" for block in objects(content)):
                work.reply = ""
            elif record["message"].get("stop_reason") != "tool_use":
                work.reply = text_in(content).strip()
        elif prompt := _prompt(record):
            if not work or not work.awaits_answer():
                if work:
                    yield work.ended()
                mark = str(record.get("uuid") or record.get("timestamp"))
                work = sessions[session] = _Work(log.place(line), mark)
            work.hear(prompt)
            work.reply = ""
    for work in sessions.values():
        yield replace(work.ended(), finished=False) if work.awaits_answer() else work.ended()


def _prompt(record: dict[str, Any]) -> str:
    if prompt := own_text(record, Counter()):
        return prompt
    text = text_in(record["message"]["content"])
    if not text.lstrip().startswith("<command-") or not (command := _SLASH_COMMAND.search(text)):
        return ""
    arguments = _COMMAND_ARGUMENTS.search(text)
    return f"{command[1]} command {arguments[1] if arguments else ''}"
